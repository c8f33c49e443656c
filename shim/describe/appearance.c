// A declared type is trusted only if the bytes look like it: a program may keep a float's bits in an int on purpose.
#include "describe/contents.h"

#include "base/peek.h"
#include "model/written.h"

enum { SAMPLES = 16, SMALL = 1 << 27 };

static bool is_small(uint32_t word) {
    return word + SMALL < 2U * SMALL;
}

// Between 1e-20 and 1e20, or zero, infinite or NaN.
static bool is_ordinary_float(uint32_t word) {
    uint32_t exponent = word >> 23 & 0xff;
    return !(word << 1) || exponent == 0xff || (exponent > 127 - 67 && exponent < 127 + 67);
}

static bool is_ordinary_double(uint32_t low, uint32_t high) {
    uint32_t exponent = high >> 20 & 0x7ff;
    return !(low | high << 1) || exponent == 0x7ff || (exponent > 1023 - 333 && exponent < 1023 + 333);
}

// Of the first half, which is all that a kernel with a narrower type fills.
struct appearance appearance_of(uintptr_t address, size_t size) {
    uint32_t words[SAMPLES][4] = {{0}};
    struct iovec parts[SAMPLES];
    size_t each = smaller(size, sizeof *words), rows = size / 2 / sizeof *words,
           count = larger(smaller(rows, SAMPLES), 1);
    for (size_t i = 0; i < count; i++)
        parts[i] = (struct iovec){(void *)(address + i * rows / count * sizeof *words), each};
    bool any = false, any_low = false, are_small = true, are_floats = true, are_longs = size > 4, are_doubles = true;
    peek_parts(words, count * each, parts, count);
    for (const uint32_t *pair = (const uint32_t *)words; pair < (const uint32_t *)words + 4 * count; pair += 2) {
        uint32_t low = pair[0] == NEW_MEMORY_PATTERN ? 0 : pair[0], high = pair[1] == NEW_MEMORY_PATTERN ? 0 : pair[1];
        any |= low || high;
        any_low |= low != 0;
        are_small &= is_small(low) && is_small(high);
        are_floats &= is_ordinary_float(low) && is_ordinary_float(high);
        are_longs &= high == (low > INT32_MAX ? UINT32_MAX : 0);
        are_doubles &= is_ordinary_double(low, high);
    }
    if (!any || are_small)
        return (struct appearance){!any, false, are_longs ? 8 : 4};
    if (are_floats && any_low)
        return (struct appearance){false, true, 4};
    return (struct appearance){false, !are_longs, are_longs || are_doubles ? 8 : 0};
}

bool appearance_bears_out(struct appearance appearance, const struct data_type *type, bool is_certain) {
    if (appearance.is_blank || type->is_struct)
        return !appearance.is_blank;
    if (type->members->width < sizeof(uint32_t))
        return is_certain;
    return appearance.width == type->members->width &&
           appearance.is_floating == (type->members->scalar == SCALAR_FLOATING);
}
