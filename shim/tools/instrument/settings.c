// What clSetKernelExecInfo has told a kernel, which its checked copy has to be told too.
#include "tools/instrument/internal.h"

// The latest for each name.
struct setting {
    struct attachment attachment;
    cl_kernel_exec_info name;
    size_t size;
    _Alignas(void *) uint8_t value[];
};

static const struct attachment_kind setting_kind = {sizeof(struct setting)};

static struct setting *setting_from(struct attachment *attachment) {
    while (attachment && attachment->kind != &setting_kind)
        attachment = attachment->next;
    return (struct setting *)attachment;
}

#define EACH_SETTING(name, kernel) \
    for (struct setting *name = setting_from((kernel)->attachments); name; name = setting_from(name->attachment.next))

static void remember(struct object *kernel, cl_kernel_exec_info name, size_t size, const void *value) {
    EACH_SETTING (old, kernel) {
        if (old->name == name) {
            detach(kernel, &old->attachment);
            arena_free(old);
            break;
        }
    }
    struct setting *setting = arena_allocate(sizeof *setting + size);
    setting->name = name;
    setting->size = size;
    if (size)
        memcpy(setting->value, value, size);
    attach(kernel, &setting_kind, &setting->attachment);
}

void setting_made(const struct call *call) {
    const __auto_type args = &call->args.clSetKernelExecInfo;
    remember(call->objects[0], args->param_name, args->param_value ? args->param_value_size : 0, args->param_value);
}

void settings_cloned(const struct object *original, struct object *clone) {
    EACH_SETTING (setting, original)
        remember(clone, setting->name, setting->size, setting->value);
}

bool copy_settings(const struct object *kernel, cl_kernel handle) {
    bool all_set = true;
    EACH_SETTING (setting, kernel)
        all_set &= succeeded(DRIVER(clSetKernelExecInfo, handle, setting->name, setting->size, setting->value));
    return all_set;
}
