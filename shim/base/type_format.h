// A type as one line of text, in the same terms for the host and the device:
//
//     NAME;SIZE;MEMBER;MEMBER...
//
// A member is a run of numbers, "OFFSET CLASS WIDTH COUNT PATH". The class is an enum scalar, in upper case for one
// vector. A number or a vector is its own member, without a path. A struct whose members are not known has none.
#pragma once

enum scalar { SCALAR_NONE = 'x', SCALAR_SIGNED = 's', SCALAR_UNSIGNED = 'u', SCALAR_FLOATING = 'f' };

#define TYPE_FORMAT "%s;%zu"
#define MEMBER_FORMAT ";%zu %c %zu %zu %s"

// Later ones are left out.
enum { MOST_MEMBERS = 64 };
