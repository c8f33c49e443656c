// Of the replies that tracer/symbols/variables.h describes.
#pragma once

// What a variable's start counts from.
enum base { BASE_UNKNOWN, BASE_FRAME_END, BASE_FRAME_POINTER, BASE_MODULE };

enum variable_role {
    VARIABLE_IN_SHARED_SLOT, // a larger temporary may lie there too
    VARIABLE_IN_OWN_SLOT,
    VARIABLE_POINTER, // a variable or a part of one; its type is the pointee's
};
