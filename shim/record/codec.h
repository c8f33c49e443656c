// The numbers and strings of which records are made.
#pragma once

#include "base/common.h"

#include <string.h>

enum { LONGEST_NUMBER = 10 };

// What does not fit is dropped.
struct encoder {
    uint8_t *start, *at, *end;
};

static inline struct encoder encoder_over(uint8_t *storage, size_t size) {
    return (struct encoder){storage, storage, storage + size};
}

static inline size_t encoded_size(const struct encoder *out) {
    return out->at - out->start;
}

// For where there is known to be room. Returns the end of what it wrote.
static inline __attribute__((always_inline)) uint8_t *write_number(uint8_t *at, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

static inline uint64_t zigzag(int64_t number) {
    return (uint64_t)number << 1 ^ (uint64_t)(number >> 63);
}

static inline __attribute__((always_inline)) void put_number(struct encoder *out, uint64_t number) {
    if (LIKELY(out->end - out->at >= LONGEST_NUMBER))
        out->at = write_number(out->at, number);
}

static inline void put_signed(struct encoder *out, int64_t number) {
    put_number(out, zigzag(number));
}

static inline void put_raw(struct encoder *out, const void *bytes, size_t size) {
    out->at = mempcpy(out->at, bytes, smaller(size, out->end - out->at));
}

static inline void put_bytes(struct encoder *out, const void *bytes, size_t size) {
    size_t room = out->end - out->at;
    size = smaller(size, room > LONGEST_NUMBER ? room - LONGEST_NUMBER : 0);
    put_number(out, size);
    put_raw(out, bytes, size);
}

static inline void put_string(struct encoder *out, const char *string) {
    put_bytes(out, string, strlen(string));
}

// Reading past the end gives zeros and sets `overrun`.
struct decoder {
    const uint8_t *at, *end;
    bool overrun;
};

struct span {
    const char *data;
    size_t size;
};

static inline struct decoder decoder_over(const void *bytes, size_t size) {
    return (struct decoder){bytes, (const uint8_t *)bytes + size, false};
}

static inline uint64_t get_number(struct decoder *in) {
    uint64_t number = 0;
    for (unsigned shift = 0; in->at < in->end && shift < 64; shift += 7) {
        uint8_t byte = *in->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    in->overrun = true;
    return 0;
}

static inline int64_t get_signed(struct decoder *in) {
    uint64_t number = get_number(in);
    return (int64_t)(number >> 1 ^ -(number & 1));
}

static inline struct span get_bytes(struct decoder *in) {
    uint64_t size = get_number(in);
    if (size > (size_t)(in->end - in->at)) {
        in->overrun = true;
        size = 0;
    }
    in->at += size;
    return (struct span){(const char *)in->at - size, size};
}
