#include "host/mappings.h"

#include "base/output.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct mapping {
    uintptr_t start, end;
    bool readable, writable;
};

// Ranges lately found readable, and writable. A stale entry can hide a mistake but never invents one.
static struct known_range { _Atomic uintptr_t start, end; } known[2][32];

struct maps_reader {
    int file;
    size_t length, at;
    char buffer[16 * KIB];
};

static bool next_mapping(struct maps_reader *maps, struct mapping *mapping) {
    char *line, *line_end;
    while (line = maps->buffer + maps->at, !(line_end = memchr(line, '\n', maps->length - maps->at))) {
        memmove(maps->buffer, line, maps->length -= maps->at);
        maps->at = 0;
        ssize_t got = read(maps->file, maps->buffer + maps->length, sizeof maps->buffer - maps->length);
        if (got <= 0)
            return false;
        maps->length += got;
    }
    maps->at = line_end + 1 - maps->buffer;
    mapping->start = strtoul(line, &line, 16);
    mapping->end = strtoul(line + 1, &line, 16);
    mapping->writable = line[2] == 'w';
    mapping->readable = line[1] == 'r' || mapping->writable;
    return true;
}

static struct reach remember(uintptr_t start, uintptr_t end, size_t size, bool write) {
    static unsigned turn;
    struct known_range *range = &known[write][turn++ % COUNT_OF(known[write])];
    range->end = 0;
    range->start = start;
    range->end = end;
    return (struct reach){size, OBSTACLE_NONE};
}

static struct reach read_list(struct maps_reader *maps, uintptr_t address, size_t size, bool write) {
    uintptr_t start = address, reached = address;
    struct mapping mapping;
    while (next_mapping(maps, &mapping)) {
        if (mapping.end <= reached)
            continue;
        if (mapping.start > reached)
            break;
        if (!mapping.readable || (write && !mapping.writable))
            return (struct reach){reached - address, mapping.readable ? OBSTACLE_READ_ONLY : OBSTACLE_NO_ACCESS};
        start = smaller(start, mapping.start);
        reached = mapping.end;
        if (reached - address >= size)
            return remember(start, reached, size, write);
    }
    return (struct reach){reached - address, OBSTACLE_UNMAPPED};
}

// The list grows with each guarded buffer. From 6.11 on, Linux finds one mapping without it: PROCMAP_QUERY.
static struct reach ask_kernel(struct maps_reader *maps, uintptr_t address, size_t size, bool write) {
    enum { READABLE = 1, WRITABLE = 2 };
    struct {
        uint64_t size, needs, address, start, end, unused[8];
    } query = {.size = sizeof query, .needs = write ? WRITABLE : READABLE, .address = address};
    if (ioctl(maps->file, _IOWR('f', 17, query), &query) == 0 && size <= query.end - address)
        return remember(query.start, query.end, size, write);
    return read_list(maps, address, size, write);
}

struct reach mappings_reach(uintptr_t address, size_t size, bool write) {
    for (const struct known_range *range = known[write]; range < known[write] + COUNT_OF(known[write]); range++)
        if (address >= range->start && saturating_add(address, size) <= range->end)
            return (struct reach){size, OBSTACLE_NONE};

    UNCANCELLABLE_SCOPE;
    static struct maps_reader maps;
    maps.length = maps.at = 0;
    if ((maps.file = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC)) < 0)
        return address < 4 * KIB ? (struct reach){0, OBSTACLE_UNMAPPED} : (struct reach){size, OBSTACLE_NONE};
    struct reach reach = ask_kernel(&maps, address, size, write);
    close(maps.file);
    return reach;
}

void mappings_forget(uintptr_t address, size_t size) {
    uintptr_t end = saturating_add(address, size);
    for (size_t write = 0; write < COUNT_OF(known); write++) {
        for (struct known_range *range = known[write]; range < known[write] + COUNT_OF(known[write]); range++) {
            uintptr_t range_start = range->start, range_end = range->end;
            if (address >= range_end || end <= range_start)
                continue;
            // Keep the larger of the two parts that are left.
            if (address - smaller(address, range_start) >= range_end - smaller(range_end, end))
                range->end = address;
            else
                range->start = end;
        }
    }
}
