#include "model/images.h"

static size_t channel_count(cl_channel_order order) {
    switch (order) {
    case CL_R:
    case CL_A:
    case CL_INTENSITY:
    case CL_LUMINANCE:
    case CL_DEPTH:
    case CL_Rx:
        return 1;
    case CL_RG:
    case CL_RA:
    case CL_RGx:
        return 2;
    case CL_RGB:
    case CL_sRGB:
    case CL_RGBx:
    case CL_sRGBx:
        return 3;
    case CL_RGBA:
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR:
    case CL_sRGBA:
    case CL_sBGRA:
        return 4;
    default:
        return 0;
    }
}

size_t image_pixel_size(const cl_image_format *format) {
    size_t channels = channel_count(format->image_channel_order);
    switch (format->image_channel_data_type) {
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8:
        return channels;
    case CL_SNORM_INT16:
    case CL_UNORM_INT16:
    case CL_SIGNED_INT16:
    case CL_UNSIGNED_INT16:
    case CL_HALF_FLOAT:
        return 2 * channels;
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
    case CL_FLOAT:
        return 4 * channels;
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555:
        return 2;
    case CL_UNORM_INT_101010:
    case CL_UNORM_INT_101010_2:
        return 4;
    default:
        return 0;
    }
}

cl_image_desc image_requested(const struct call *call, const cl_image_format **format) {
    *format = CALL_POINTER(call, "format");
    if (call->function == FN_clCreateImage2D) {
        const __auto_type args = &call->args.clCreateImage2D;
        return (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D,
                               .image_width = args->width,
                               .image_height = args->height,
                               .image_row_pitch = args->row_pitch};
    }
    if (call->function == FN_clCreateImage3D) {
        const __auto_type args = &call->args.clCreateImage3D;
        return (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE3D,
                               .image_width = args->width,
                               .image_height = args->height,
                               .image_depth = args->depth,
                               .image_row_pitch = args->row_pitch,
                               .image_slice_pitch = args->slice_pitch};
    }
    const cl_image_desc *description = CALL_POINTER(call, "desc");
    return description ? *description : (cl_image_desc){0};
}

struct image image_shape(const cl_image_desc *description, size_t pixel_size) {
    size_t width = description->image_width, height = description->image_height;
    switch (description->image_type) {
    case CL_MEM_OBJECT_IMAGE1D:
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
        return (struct image){.pixel_size = pixel_size, .extent = {width, 1, 1}};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
        return (struct image){.pixel_size = pixel_size, .extent = {width, description->image_array_size, 1}};
    case CL_MEM_OBJECT_IMAGE2D:
        return (struct image){.pixel_size = pixel_size, .extent = {width, height, 1}};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
        return (struct image){.pixel_size = pixel_size, .extent = {width, height, description->image_array_size}};
    case CL_MEM_OBJECT_IMAGE3D:
        return (struct image){.pixel_size = pixel_size, .extent = {width, height, description->image_depth}};
    default:
        return (struct image){.pixel_size = pixel_size};
    }
}
