// Handles and lifetimes.
#include "scenario.h"

#define STRAY ((void *)0x5a5a5a5a50)

FAULT(stray_platform, "invalid-handle",
      "needs a platform.*0x5a5a5a5a50.*there (is|are) [0-9]+ platforms?:.*\\[0\\] [[:alpha:]]") {
    clGetDeviceIDs(PICK(STRAY, platform), CL_DEVICE_TYPE_ALL, 1, &device, NULL);
}

FAULT(stray_device, "invalid-handle", "needs a device.*it has [0-9]+ devices?:.*\\[0\\] .*CL_DEVICE_TYPE_") {
    char name[256];
    clGetDeviceInfo(PICK(STRAY, device), CL_DEVICE_NAME, sizeof name, name, NULL);
}

FAULT(wrong_kind, "invalid-handle",
      "clFinish needs a command queue for queue, but got context#1.*CL_INVALID_COMMAND_QUEUE") {
    clFinish(PICK((cl_command_queue)context, queue));
}

FAULT(image_for_buffer, "invalid-handle", "needs a buffer for buffer, but got image#1") {
    static int values[COUNT];
    WRITE(PICK(new_image(0, 16, 16, values), ramp_buffer(COUNT)), BYTES, values);
}

FAULT(address_of_handle, "invalid-handle", "stack variable buffer.*holds the handle of buffer#1") {
    cl_mem buffer = ramp_buffer(COUNT);
    clRetainMemObject(PICK((cl_mem)&buffer, buffer));
}

FAULT(null_after_failed_search, "invalid-handle", "got NULL.*clCreateContextFromType failed with CL_DEVICE_NOT_FOUND") {
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    clCreateContextFromType(properties, CL_DEVICE_TYPE_ACCELERATOR, NULL, NULL, NULL);
    clCreateUserEvent(PICK(NULL, context), NULL);
}

FAULT(stray_buffer_under_image, "invalid-handle", "desc->mem_object") {
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = COUNT, .buffer = PICK(STRAY, ramp_buffer(COUNT))};
    skip_unless(clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &shape, NULL, NULL) ||
                !IS_FIXED);
}

FAULT(released_event_in_wait_list, "released-handle",
      "event#1 as its wait_list\\[0\\].*created at handles.c.*last released at handles.c.*CL_INVALID_EVENT_WAIT_LIST") {
    cl_event event;
    clEnqueueMarkerWithWaitList(queue, 0, NULL, &event);
    PICK(clReleaseEvent, clRetainEvent)(event);
    clEnqueueBarrierWithWaitList(queue, 1, &event, NULL);
}

FAULT(release_of_anothers_reference, "over-release", "program#1, to which the program has no reference left") {
    cl_program program = sample_program(NULL);
    cl_kernel kernel = clCreateKernel(program, "add_one", NULL);
    clReleaseProgram(program);
    PICK(clReleaseProgram(program), (void)0);
    EXPECT(clReleaseKernel(kernel) == CL_SUCCESS);
}

FAULT(event_of_other_context, "wrong-context", "mixes queue#1 of context#1 with event#1 of context#2") {
    cl_event event = clCreateUserEvent(PICK(clCreateContext(NULL, 1, &device, NULL, NULL, NULL), context), NULL);
    clSetUserEventStatus(event, CL_COMPLETE);
    clEnqueueFillBuffer(queue, ramp_buffer(COUNT), "abcd", 4, 0, BYTES, 1, &event, NULL);
}

FAULT(failures_fold_into_their_cause, "buffer-size", "asks for 0 bytes") {
    int values[COUNT] = {0};
    cl_event event = STRAY;
    cl_mem buffer = clCreateBuffer(context, 0, PICK(0, BYTES), NULL, NULL);
    WRITE_LATER(buffer, BYTES, values, &event);
    clWaitForEvents(1, &event);
    clReleaseEvent(event);
    clReleaseMemObject(buffer);
}

FAULT(buffers_leaked, "leak", "150 buffers, 153600 bytes in all, created here were never released") {
    for (int i = 0; i < 150; i++) {
        cl_mem buffer = clCreateBuffer(context, 0, BYTES, NULL, NULL);
        PICK(clRetainMemObject, clReleaseMemObject)(buffer);
    }
}

SCENARIO(objects_live_on_through_their_children) {
    cl_context own = clCreateContext(NULL, 1, &device, NULL, NULL, NULL), asked;
    cl_mem parent = clCreateBuffer(own, 0, BYTES, NULL, NULL), child = sub_buffer(parent, 0, 4), of_child;
    clReleaseMemObject(parent);
    clReleaseContext(own);
    clGetMemObjectInfo(child, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &of_child, NULL);
    clGetMemObjectInfo(of_child, CL_MEM_CONTEXT, sizeof(cl_context), &asked, NULL);
    EXPECT(clRetainContext(asked) == CL_SUCCESS && clReleaseMemObject(child) == CL_SUCCESS &&
           clReleaseContext(asked) == CL_SUCCESS);
}

SCENARIO(handles_are_reused_after_release) {
    for (int i = 0; i < 10000; i++) {
        cl_event event = clCreateUserEvent(context, NULL);
        EXPECT(clSetUserEventStatus(event, CL_COMPLETE) == CL_SUCCESS && clReleaseEvent(event) == CL_SUCCESS);
    }
}

SCENARIO(sub_devices_and_root_devices_are_counted) {
    cl_device_id parts[256];
    cl_uint count = 0;
    const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    EXPECT(clReleaseDevice(device) == CL_SUCCESS && clReleaseDevice(device) == CL_SUCCESS);
    skip_unless(clCreateSubDevices(device, equally, 0, NULL, &count) == CL_SUCCESS && count <= 256);
    require(clCreateSubDevices(device, equally, count, parts, NULL));
    cl_context own = clCreateContext(NULL, 1, parts, NULL, NULL, NULL);
    EXPECT(clFinish(clCreateCommandQueue(own, parts[0], 0, NULL)) == CL_SUCCESS);
    EXPECT(clReleaseDevice(parts[count - 1]) == CL_SUCCESS);
}

SCENARIO(failed_queries_are_no_findings) {
    char byte;
    printf("%d\n", clGetDeviceInfo(device, 0x7777, 1, &byte, NULL));
    printf("%d\n", clGetDeviceInfo(device, CL_DEVICE_NAME, 1, &byte, NULL));
    printf("%d\n", clGetDeviceInfo(NULL, CL_DEVICE_NAME, 1, &byte, NULL));
    printf("%d\n", clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &device, NULL));
}
