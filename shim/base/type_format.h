// A type as one line of text, in the same terms for the host and the device:
//
//     NAME;SIZE;MEMBER;MEMBER...
//
// A member is a run of numbers, "OFFSET CLASS WIDTH COUNT PATH". The class is an enum scalar, in upper case for one
// vector. A number or a vector is its own member, without a path. A struct whose members are not known has none.
#pragma once

#include <stddef.h>

enum scalar { SCALAR_NONE = 'x', SCALAR_SIGNED = 's', SCALAR_UNSIGNED = 'u', SCALAR_FLOATING = 'f' };

#define TYPE_FORMAT "%s;%zu"
#define MEMBER_FORMAT ";%zu %c %zu %zu %s"

// Later ones are left out.
enum { MOST_MEMBERS = 64 };

// In OpenCL's words: "ulong".
static inline const char *scalar_name(enum scalar scalar, size_t width) {
    static const char *const integers[] = {"uchar", "ushort", "uint", "ulong"}, *const reals[] = {"bytes", "half",
                                                                                                  "float", "double"};
    if (scalar == SCALAR_NONE || __builtin_popcountl(width) != 1 || width > sizeof(double))
        return "bytes";
    return scalar == SCALAR_FLOATING ? reals[__builtin_ctzl(width)]
                                     : integers[__builtin_ctzl(width)] + (scalar == SCALAR_SIGNED);
}
