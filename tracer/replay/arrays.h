// Reads and compares the .npy files of clsan's dumps and captures. It needs only C99 and POSIX.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// What rounding may do to a number, as a share of its size or of the typical size in its array.
#define USUAL_TOLERANCE 1e-4

enum { MOST_DIMENSIONS = 4 };

struct array {
    unsigned char *bytes;
    size_t size;
    char kind;    // 'f', 'i' or 'u'; a struct's are its bytes
    size_t width; // of a number
    size_t shape[MOST_DIMENSIONS], dimensions;
    void *mapping;
    size_t mapping_size;
};

// The bytes of an element. Each type in the description, such as '<f4', may be followed by a count.
static inline size_t described_size(const char *description) {
    size_t size = 0;
    for (const char *at = description; (at = strpbrk(at, "<|")) && at[1]; at++) {
        char *rest;
        size_t width = strtoul(at + 2, &rest, 10);
        size += width * (strncmp(rest, "', (", 4) == 0 ? strtoul(rest + 4, NULL, 10) : 1);
    }
    return size;
}

static inline const char *array_take_header(struct array *array, char *header) {
    const char *description = strstr(header, "'descr': "), *shape = strstr(header, "'shape': (");
    if (!description || !shape || !strstr(header, "'fortran_order': False"))
        return "its header is damaged";
    description += strlen("'descr': ");
    size_t element = described_size(description), size = element;
    int is_number = *description == '\'' && description[1] && description[2] && strchr("fiu", description[2]);
    array->kind = (char)(is_number ? description[2] : 'u');
    array->width = is_number ? element : 1;
    for (char *at = (char *)shape + strlen("'shape': (");
         *at >= '0' && *at <= '9' && array->dimensions < MOST_DIMENSIONS; at += strspn(at, ", "))
        if (__builtin_mul_overflow(size, array->shape[array->dimensions++] = strtoul(at, &at, 10), &size))
            return "its header is damaged";
    if (!size || array->width > sizeof(double) || array->width & (array->width - 1) ||
        (array->kind == 'f' && array->width == 1))
        return "its header is damaged";
    return size > array->size ? "it is cut short" : size < array->size ? "it is longer than its header says" : NULL;
}

static inline void array_close(struct array *array) {
    if (array->mapping)
        munmap(array->mapping, array->mapping_size);
    array->mapping = NULL;
}

// Returns what is wrong with the file, or NULL.
static inline const char *array_open(struct array *array, const char *path) {
    enum { PRELUDE = 10 };
    struct stat status;
    int file = open(path, O_RDONLY | O_NONBLOCK);
    memset(array, 0, sizeof *array);
    if (file < 0)
        return strerror(errno);
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    unsigned char *all = size > PRELUDE ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    close(file);
    if (all == MAP_FAILED)
        return "it is cut short, or is no plain file";
    array->mapping = all;
    array->mapping_size = size;
    size_t length = all[PRELUDE - 2] | (size_t)all[PRELUDE - 1] << 8;
    const char *problem = memcmp(all, "\x93NUMPY\1", 7) != 0 ? "it is no .npy file of version 1"
                          : PRELUDE + length > size          ? "it is cut short"
                                                             : NULL;
    if (!problem) {
        char *header = strndup((char *)all + PRELUDE, length);
        array->bytes = all + PRELUDE + length;
        array->size = size - PRELUDE - length;
        problem = header ? array_take_header(array, header) : strerror(errno);
        free(header);
    }
    if (problem)
        array_close(array);
    return problem;
}

static inline double half_value(unsigned bits) {
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? fraction ? NAN : INFINITY
                  : exponent     ? ldexp(1024 + fraction, (int)exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

// Of bytes that are laid out as the array's.
static inline double array_number(const struct array *array, const unsigned char *bytes, size_t index) {
    union {
        uint64_t bits;
        float single;
        double twice;
    } number = {0};
    unsigned unused_bits = 64 - 8 * (unsigned)array->width;
    memcpy(&number, bytes + index * array->width, array->width);
    if (array->kind == 'f')
        return array->width == 2 ? half_value((unsigned)number.bits) : array->width == 4 ? number.single : number.twice;
    return array->kind == 'u' ? (double)number.bits : (double)((int64_t)(number.bits << unused_bits) >> unused_bits);
}

// A geometric mean, which a few huge values do not move.
static inline double array_typical_size(const struct array *array) {
    size_t count = array->size / array->width, seen = 0;
    double exponents = 0;
    for (size_t i = 0; i < count; i += count / 4093 + 1) {
        double number = array_number(array, array->bytes, i);
        if (isfinite(number) && number != 0) {
            exponents += log2(fabs(number));
            seen++;
        }
    }
    return seen ? exp2(exponents / (double)seen) : 0;
}

struct array_comparison {
    const struct array *expected;
    const unsigned char *found;
    const char *padding; // for each byte of an element, - if it is padding; or empty
    double tolerance, typical_size;
};

enum likeness { IDENTICAL, ROUNDED, DIFFERENT };

static inline enum likeness likeness_at(const struct array_comparison *comparison, size_t index) {
    const struct array *array = comparison->expected;
    size_t at = index * array->width;
    if (memcmp(array->bytes + at, comparison->found + at, array->width) == 0 ||
        (*comparison->padding && comparison->padding[at % strlen(comparison->padding)] == '-'))
        return IDENTICAL;
    double a = array_number(array, array->bytes, index), b = array_number(array, comparison->found, index);
    if (array->kind == 'f' && (isnan(a) ? isnan(b) : a == b))
        return ROUNDED;
    return comparison->tolerance > 0 && isfinite(a - b) &&
                   fabs(a - b) <= comparison->tolerance * fmax(fmax(fabs(a), fabs(b)), comparison->typical_size)
               ? ROUNDED
               : DIFFERENT;
}

// A half's own rounding is coarser than the usual tolerance.
static inline double tolerance_for(char kind, size_t width, double given, int is_given) {
    return is_given ? given : kind != 'f' ? 0 : width == 2 ? 20 * given : given;
}

enum { LISTED_DIFFERENCES = 5 };

struct differences {
    size_t count, rounded;
    size_t first[LISTED_DIFFERENCES], largest; // indices
};

static inline struct differences find_differences(const struct array_comparison *comparison) {
    enum { BLOCK = 4096 };
    const struct array *array = comparison->expected;
    struct differences found = {0};
    double largest = -1;
    for (size_t at = 0, size; (size = array->size - at < BLOCK ? array->size - at : BLOCK); at += size) {
        if (memcmp(array->bytes + at, comparison->found + at, size) == 0)
            continue;
        for (size_t i = at / array->width; i < (at + size) / array->width; i++) {
            enum likeness likeness = likeness_at(comparison, i);
            found.rounded += likeness == ROUNDED;
            if (likeness != DIFFERENT)
                continue;
            double gap = fabs(array_number(array, array->bytes, i) - array_number(array, comparison->found, i));
            if (found.count < LISTED_DIFFERENCES)
                found.first[found.count] = i;
            found.count++;
            if ((isnan(gap) ? INFINITY : gap) > largest) {
                largest = isnan(gap) ? INFINITY : gap;
                found.largest = i;
            }
        }
    }
    return found;
}

static inline void print_element(const struct array_comparison *comparison, const char *name, size_t index,
                                 const char *remark) {
    const struct array *array = comparison->expected;
    size_t step = array->size / array->width;
    double was = array_number(array, array->bytes, index), is = array_number(array, comparison->found, index);
    printf("    %s", name);
    for (size_t i = 0; i < array->dimensions; i++)
        printf("[%zu]", index / (step /= array->shape[i]) % array->shape[i]);
    if (step > 1)
        printf(", byte %zu,", index % step);
    int digits = array->kind == 'f' && array->width < 8 ? 9 : 17;
    printf(" was %.*g and is %.*g", digits, was, digits, is);
    printf(*remark ? "%s%g\n" : "\n", remark, fabs(is - was));
}

static inline void print_differences(const struct array_comparison *comparison, const char *name,
                                     const struct differences *found) {
    printf("  %s: %zu of %zu numbers differ\n", name, found->count,
           comparison->expected->size / comparison->expected->width);
    for (size_t i = 0; i < found->count && i < LISTED_DIFFERENCES; i++)
        print_element(comparison, name, found->first[i], "");
    if (found->count)
        print_element(comparison, name, found->largest, ": the largest difference, ");
}
