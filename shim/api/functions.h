// The API as data. A row of core.def or extensions.def reads
//
//     FUNCTION(return type, name, function kind, (type, name, role)...)
//
// and gives the function its wrappers, its forwarder, its uniform checks and its trace record.
// The roles are the ROLE_OF_ macros in functions.c; a number in one is the distance to the parameter with the count.
#pragma once

#include "api/kinds.h"
#include "api/names.h"
#include "api/opencl.h"
#include "base/common.h"

enum { MAX_PARAMETERS = 14, NO_PARAMETER = -1 };

// Runs of parameters that many rows share.
// clang-format off
#define P_CONTEXT (cl_context, context, HANDLE)
#define P_QUEUE (cl_command_queue, queue, HANDLE)
#define P_PROGRAM (cl_program, program, HANDLE)
#define P_KERNEL (cl_kernel, kernel, HANDLE)
#define P_BLOCKS (cl_bool, blocking, BLOCKING)
#define P_ERRCODE (cl_int *, errcode_ret, STATUS_OUT)
#define P_MEM_FLAGS (cl_mem_flags, flags, NAMED(MEM_FLAGS))
#define P_MAP_FLAGS (cl_map_flags, flags, NAMED(MAP_FLAGS))
#define P_IMAGE_FORMAT (const cl_image_format *, format, INPUT)
#define P_INTEL_PROPERTIES (const cl_mem_properties_intel *, properties, PROPERTIES)
#define P_TRIPLE(name) (const size_t *, name, FIXED_SIZES(3))
#define P_CALLBACK(type) (type, callback, CALLBACK), (void *, user_data, ADDRESS)
#define P_DEVICES (cl_uint, num_devices, NUMBER), (const cl_device_id *, devices, HANDLES(-1))
#define P_MEMORY_LIST (cl_uint, num_objects, NUMBER), (const cl_mem *, objects, HANDLES(-1))
#define P_PATTERN (const void *, pattern, INPUTS(+1)), (size_t, pattern_size, NUMBER)
#define P_GL_TEXTURE (cl_GLenum, target, NUMBER), (cl_GLint, miplevel, NUMBER), (cl_GLuint, texture, NUMBER)
#define P_EVENTS (cl_uint, num_waits, NUMBER), (const cl_event *, wait_list, WAIT_LIST), (cl_event *, event, EVENT_OUT)
#define P_ANSWER (size_t, param_value_size, NUMBER), (void *, param_value, OUTPUTS(-1)), \
    (size_t *, param_value_size_ret, OUTPUT)
#define P_INFO(type) (type, param_name, NAMED(CONSTANT)), P_ANSWER
#define P_SUB_GROUP_INFO (cl_device_id, device, OPTIONAL_HANDLE), (cl_kernel_sub_group_info, param_name, NAMED(CONSTANT)), \
    (size_t, input_value_size, NUMBER), (const void *, input_value, INPUTS(-1)), P_ANSWER
#define P_HOST_RECTANGLE P_TRIPLE(buffer_origin), P_TRIPLE(host_origin), P_TRIPLE(region), \
    (size_t, buffer_row_pitch, NUMBER), (size_t, buffer_slice_pitch, NUMBER), (size_t, host_row_pitch, NUMBER), \
    (size_t, host_slice_pitch, NUMBER)

// MAP_LIST(macro, separator, parameters...) calls macro(index, type, name, role) for every parameter.
#define COMMA() ,
#define NOTHING()
#define UNPACK(...) __VA_ARGS__
#define APPLY(m, ...) m(__VA_ARGS__)
#define MAP_LIST(m, s, ...) __VA_OPT__(EACH_1(m, s, __VA_ARGS__))
#define EACH_1(m, s, p, ...) APPLY(m, 0, UNPACK p) __VA_OPT__(s() EACH_2(m, s, __VA_ARGS__))
#define EACH_2(m, s, p, ...) APPLY(m, 1, UNPACK p) __VA_OPT__(s() EACH_3(m, s, __VA_ARGS__))
#define EACH_3(m, s, p, ...) APPLY(m, 2, UNPACK p) __VA_OPT__(s() EACH_4(m, s, __VA_ARGS__))
#define EACH_4(m, s, p, ...) APPLY(m, 3, UNPACK p) __VA_OPT__(s() EACH_5(m, s, __VA_ARGS__))
#define EACH_5(m, s, p, ...) APPLY(m, 4, UNPACK p) __VA_OPT__(s() EACH_6(m, s, __VA_ARGS__))
#define EACH_6(m, s, p, ...) APPLY(m, 5, UNPACK p) __VA_OPT__(s() EACH_7(m, s, __VA_ARGS__))
#define EACH_7(m, s, p, ...) APPLY(m, 6, UNPACK p) __VA_OPT__(s() EACH_8(m, s, __VA_ARGS__))
#define EACH_8(m, s, p, ...) APPLY(m, 7, UNPACK p) __VA_OPT__(s() EACH_9(m, s, __VA_ARGS__))
#define EACH_9(m, s, p, ...) APPLY(m, 8, UNPACK p) __VA_OPT__(s() EACH_10(m, s, __VA_ARGS__))
#define EACH_10(m, s, p, ...) APPLY(m, 9, UNPACK p) __VA_OPT__(s() EACH_11(m, s, __VA_ARGS__))
#define EACH_11(m, s, p, ...) APPLY(m, 10, UNPACK p) __VA_OPT__(s() EACH_12(m, s, __VA_ARGS__))
#define EACH_12(m, s, p, ...) APPLY(m, 11, UNPACK p) __VA_OPT__(s() EACH_13(m, s, __VA_ARGS__))
#define EACH_13(m, s, p, ...) APPLY(m, 12, UNPACK p) __VA_OPT__(s() EACH_14(m, s, __VA_ARGS__))
#define EACH_14(m, s, p) APPLY(m, 13, UNPACK p)
// clang-format on

enum function {
#define FUNCTION(result, name, ...) FN_##name,
#include "api/core.def"
    CORE_FUNCTIONS,
    LAST_CORE_FUNCTION = CORE_FUNCTIONS - 1,
#include "api/extensions.def"
#undef FUNCTION
    FUNCTIONS
};

// A call's arguments, both as words for uniform code and by name for particular code: args.clFinish.queue.
_Static_assert(sizeof(void *) == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a member overlays its word");
union arguments {
    uint64_t words[MAX_PARAMETERS];
#define MEMBER(index, type, name, role) type name __attribute__((aligned(8)));
#define FUNCTION(result, name, kind, ...) \
    struct { \
        MAP_LIST(MEMBER, NOTHING, __VA_ARGS__) \
    } name;
#include "api/core.def"
#include "api/extensions.def"
#undef FUNCTION
#undef MEMBER
};

enum role {
    ROLE_NUMBER,
    ROLE_NAMED,
    ROLE_BLOCKING,
    ROLE_ADDRESS, // only passed along, or left to a check that knows the function
    ROLE_CALLBACK,
    ROLE_HANDLE,
    // From here on the parameter points to memory that the driver reads...
    ROLE_HANDLES,
    ROLE_WAIT_LIST,
    ROLE_STRING,
    ROLE_PROPERTIES,
    ROLE_SIZES,
    ROLE_WORK_SIZES,
    ROLE_INPUT,
    // ...or writes.
    ROLE_OUTPUT,
    ROLE_HANDLES_OUT,
    ROLE_EVENT_OUT,
    ROLE_STATUS_OUT,
};

struct parameter {
    const char *name;
    enum role role;
    enum name_group names;
    uint16_t kinds; // of the objects that its handles may be
    uint8_t element_size;
    uint8_t fixed_count;
    int8_t count_distance;
    bool optional;
};

// Where a function's parameters of each role are.
struct roles {
    // A bit for each parameter that is a handle, that points to handles, and that points to any memory.
    uint16_t handles, handle_lists, pointers;
    // The index of the parameter with each of these roles, or 0, since none of them ever comes first.
    uint8_t blocking, waits, event_out, status_out, handles_out, callback;
};

struct function_row {
    const char *name;
    enum function function;
    enum function_kind kind;
    uint16_t result_kinds;
    bool returns_status, returns_pointer;
    uint8_t parameter_count;
    struct roles roles;
    const struct parameter *parameters;
};

extern const struct function_row function_rows[FUNCTIONS];

// Runs a statement for each parameter. A constant row leaves no loop.
#define FOR_PARAMETERS(index, row, ...) \
    do { \
        if (__builtin_constant_p((row)->parameter_count)) { \
            _Pragma("GCC unroll 14") for (int index = 0; index < (row)->parameter_count; index++) __VA_ARGS__; \
        } else { \
            for (int index = 0; index < (row)->parameter_count; index++) \
                __VA_ARGS__; \
        } \
    } while (0)

#define EACH_PARAMETER(index, mask) \
    for (unsigned left_ = (mask), index; left_ && (index = __builtin_ctz(left_), 1); left_ &= left_ - 1)

// FUNCTIONS if there is no such row.
enum function function_named(const char *name);
// NO_PARAMETER if there is none.
int parameter_named(const struct function_row *row, const char *name);

// The same, for code that serves several functions. It is looked up once for each place of use, or by the compiler.
#define ROW_PARAMETER(row, name) \
    ({ \
        static int8_t known_[FUNCTIONS]; \
        int8_t *index_ = &known_[(row)->function]; \
        __builtin_constant_p((row)->function) \
            ? parameter_named(row, name) \
            : (*index_ ? *index_ : (*index_ = (int8_t)(parameter_named(row, "" name) + 2))) - 2; \
    })

static inline bool creates_buffer(enum function function) {
    return function == FN_clCreateBuffer || function == FN_clCreateBufferWithProperties ||
           function == FN_clCreateBufferWithPropertiesINTEL || function == FN_clCreateBufferNV;
}

static inline bool creates_image(enum function function) {
    return function == FN_clCreateImage || function == FN_clCreateImageWithProperties ||
           function == FN_clCreateImage2D || function == FN_clCreateImage3D;
}

static inline bool sets_argument(enum function function) {
    return function == FN_clSetKernelArg || function == FN_clSetKernelArgSVMPointer ||
           function == FN_clSetKernelArgMemPointerINTEL;
}
