// The shapes and pixel sizes of images.
#pragma once

#include "model/calls.h"

// 0 for a format that clsan does not know.
size_t image_pixel_size(const cl_image_format *format);
// What a call to create an image asks for, whichever function it is.
cl_image_desc image_requested(const struct call *call, const cl_image_format **format);
struct image image_shape(const cl_image_desc *description, size_t pixel_size);
