// What the checks of clSetKernelArg share.
#pragma once

#include "checks/subjects.h"
#include "host/types.h"
#include "model/kernels.h"

struct setting {
    struct call *call;
    const struct kernel_parameter *parameter;
    size_t index, size;
    const void *value;
};

#define ARGUMENT_FINDING(setting, rule, format, ...) \
    call_finding_about( \
        (setting)->call, rule, (setting)->index, "%s: %s " format, (setting)->call->row->name, \
        argument_name((setting)->call->kernel->kernel.signature, (setting)->index).text __VA_OPT__(, ) __VA_ARGS__)

// argument_types.c
// Whether the bits for a float are those of an ordinary integer, or the other way round. It needs no lock.
bool looks_like_other_number(const struct kernel_parameter *parameter, const void *value, size_t size);
struct host_data host_data_of(const struct setting *setting);
// For a value that has the right size.
void check_value_type(const struct setting *setting);
void note_struct_layouts(struct finding *finding, const struct setting *setting, struct host_data data);
// For a buffer. Returns whether it has refused the call.
bool refuse_if_host_variable(const struct setting *setting);
