// The host's type for a value that is an argument, against the parameter's.
#include "checks/argument_setting.h"

#include "describe/contents.h"

// An integer this small has the bits of a float that is all but zero, or of a NaN if it is negative.
enum { SMALL_INTEGER = 1 << 16, MODEST_INTEGER = 1 << 27 };

static int64_t bits_of(const void *value, size_t size) {
    int64_t bits;
    int32_t low_bits;
    memcpy(&low_bits, value, sizeof low_bits);
    if (size != sizeof bits)
        return low_bits;
    memcpy(&bits, value, sizeof bits);
    return bits;
}

bool looks_like_other_number(const struct kernel_parameter *parameter, const void *value, size_t size) {
    if (parameter->scalar == SCALAR_NONE || size < sizeof(int32_t))
        return false;
    int64_t bits = bits_of(value, size);
    // All ones is also how some programs make a NaN.
    if (parameter->scalar == SCALAR_FLOATING)
        return bits && bits != -1 && bits > -SMALL_INTEGER * 64L &&
               bits < (size == sizeof bits ? INT64_C(1) << 48 : MODEST_INTEGER);
    int64_t exponent = size == sizeof bits ? (bits >> 52 & 0x7ff) - 1023 : (bits >> 23 & 0xff) - 127;
    return exponent > -40 && exponent < 40 && !(parameter->facts.uses & USE_TAKES_FOR_BITS);
}

struct host_data host_data_of(const struct setting *setting) {
    struct call *call = setting->call;
    uint64_t key = hash_mix(hash_pair(call_site(call)->id, call->kernel->kernel.signature->name->id), setting->index);
    return host_data_at_first(key, (uintptr_t)setting->value, setting->size, call->caller);
}

static void check_number(const struct setting *setting) {
    struct host_data data = host_data_of(setting);
    const struct data_type *type =
        data.type && !data.type->is_struct && data.type->size == setting->size ? data.type : NULL;
    bool is_floating = type && type->members->scalar == SCALAR_FLOATING;
    int64_t bits = bits_of(setting->value, setting->size);
    struct finding *finding = NULL;
    static struct table have_been_floats;
    uint64_t place = hash_pair(setting->call->site->id, setting->index);
    if (is_floating)
        table_add_key(&have_been_floats, place);
    if (setting->parameter->scalar != SCALAR_FLOATING && is_floating)
        finding = ARGUMENT_FINDING(setting, RULE_TYPE_MISMATCH, "is given %s, a %s, whose bits it reads as %ld",
                                   data.name, type->name, bits);
    else if (setting->parameter->scalar == SCALAR_FLOATING && !is_floating &&
             (type || (bits >= -SMALL_INTEGER && bits <= SMALL_INTEGER && !table_find(&have_been_floats, place))))
        finding = ARGUMENT_FINDING(setting, RULE_INTEGER_AS_FLOAT,
                                   "is given the bits of the integer %ld, which it reads as %s", bits,
                                   bits > 0 ? "almost zero" : "NaN");
    finding_note(finding, "help", "OpenCL does not convert arguments: pass a value of type %s",
                 setting->parameter->type->text);
    finding_close(finding);
}

static void check_composite(const struct setting *setting) {
    struct host_data data = host_data_of(setting);
    struct kernel_view view = view_through(setting->call->kernel->kernel.signature, setting->index, 0);
    if (!types_disagree(data.type, setting->size, view) ||
        !appearance_bears_out(appearance_of((uintptr_t)setting->value, setting->size), data.type, data.is_certain))
        return;
    struct finding *finding =
        ARGUMENT_FINDING(setting, RULE_TYPE_MISMATCH, "is given %s, whose type is %s", data.name, data.type->name);
    finding_note_types(finding, data.type, view.type);
    finding_close(finding);
}

void check_value_type(const struct setting *setting) {
    const struct data_type *type = setting->parameter->data_type;
    if (looks_like_other_number(setting->parameter, setting->value, setting->size))
        check_number(setting);
    else if (type && (type->is_struct || type->members->count > 1))
        check_composite(setting);
}

void note_struct_layouts(struct finding *finding, const struct setting *setting, struct host_data data) {
    const struct data_type unknown = {.size = setting->size, .is_struct = true};
    finding_note_types(finding, data.type && data.type->is_struct ? data.type : &unknown,
                       setting->parameter->data_type);
}

// Zeros would pass for a null buffer, as an integer of a pointer's size may be meant to.
bool refuse_if_host_variable(const struct setting *setting) {
    struct extent limit;
    struct call *call = setting->call;
    bool is_short = !extent_allows(
        &(struct host_access){(uintptr_t)setting->value, setting->size, .caller = call->caller, .anchor = call->anchor},
        &limit);
    if (is_short ? limit.kind == EXTENT_FREED || limit.kind == EXTENT_MAPPING
                 : memcmp(setting->value, &(void *){NULL}, sizeof(void *)) != 0 ||
                       !larger(setting->parameter->facts.reads, setting->parameter->facts.writes))
        return false;
    struct host_data data = is_short ? (struct host_data){0} : host_data_of(setting);
    if (!is_short &&
        (!data.is_certain || data.type->is_struct ||
         (data.type->size == sizeof(void *) && data.type->members->scalar != SCALAR_FLOATING) || data.type->size == 1))
        return false;
    LOCAL_TEXT(given, 512);
    if (is_short)
        add_extent(&given, &limit);
    else
        text_add(&given, "%s, of type %s", data.name, data.type->name);
    struct finding *finding =
        ARGUMENT_FINDING(setting, RULE_KERNEL_ARGUMENT, "takes a handle, but is given %s", given.data);
    finding_note(finding, "help", "host data cannot be passed for it: create a buffer from the data, and pass that");
    refuse(finding, call, CL_INVALID_MEM_OBJECT);
    return true;
}
