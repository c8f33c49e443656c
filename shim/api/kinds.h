// Kinds of objects and of functions. Traces hold these numbers, so the lists only ever grow at their ends.
#pragma once

enum object_kind {
    OBJECT_PLATFORM,
    OBJECT_DEVICE,
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_BUFFER,
    OBJECT_IMAGE,
    OBJECT_PIPE,
    OBJECT_SAMPLER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_EVENT,
    OBJECT_COMMAND_BUFFER,
    OBJECT_SVM, // a shared allocation, Intel's USM included
    OBJECT_KINDS
};

// Sets of kinds are bit masks.
#define KIND(name) (1U << OBJECT_##name)
#define MEMORY_KINDS (KIND(BUFFER) | KIND(IMAGE) | KIND(PIPE))

enum function_kind {
    FUNCTION_OTHER,
    FUNCTION_QUERY,
    FUNCTION_CREATE,
    FUNCTION_RETAIN,
    FUNCTION_RELEASE,
    FUNCTION_FREE,
    FUNCTION_BUILD,
    FUNCTION_ENQUEUE,
    FUNCTION_WAIT,
    FUNCTION_SIGNAL,
};
