// A four-channel image is filled from a block that holds three bytes a pixel.
// rules: host-overflow
// expect: clCreateImage
// expect: \b19200\b
// expect: \b14400\b
#include "case.h"

int main(void) {
    size_t width = 80, height = 60, bytes = width * height * FAULTY_OR_FIXED(3, 4);
    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
    setup();
    unsigned char *pixels = memset(malloc(bytes), 200, bytes);
    cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, NULL); // <- here
    size_t corner[3] = {width - 1, height - 1, 0}, one_pixel[3] = {1, 1, 1};
    unsigned char last[4] = {0};
    clEnqueueReadImage(queue, image, CL_TRUE, corner, one_pixel, 0, 0, last, 0, NULL, NULL);
    clReleaseMemObject(image);
    free(pixels);
    return teardown(last[0] == 200 && last[3] == 200);
}
