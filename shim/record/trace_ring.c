#include "record/trace_ring.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

// Lasting blocks are numbered below the others, so that a reader meets the findings first.
#define FIRST_PASSING_BLOCK ((uint64_t)1 << 32)

enum { FEWEST_PASSING_BLOCKS = 3 };

static uint64_t lasting_blocks, passing_blocks;
static size_t cursor, newest_passing;
static uint8_t block[TRACE_BLOCK_SIZE];

void ring_reset(void) {
    lasting_blocks = 1;
    passing_blocks = cursor = newest_passing = 0;
}

static bool is_lasting(int file, size_t offset) {
    ssize_t size = pread(file, block, sizeof(struct record_header) + LONGEST_NUMBER, (off_t)offset);
    struct decoder in = decoder_over(block + sizeof(struct record_header), LONGEST_NUMBER);
    return size > 0 && *block == RECORD_BLOCK && get_number(&in) < FIRST_PASSING_BLOCK;
}

size_t ring_next_block(int file, const struct trace_header *header) {
    // Findings come before the limit.
    size_t size = larger(header->limit / TRACE_BLOCK_SIZE, lasting_blocks + FEWEST_PASSING_BLOCKS) * TRACE_BLOCK_SIZE;
    if (header->used < size)
        return header->used;
    do
        cursor = cursor + TRACE_BLOCK_SIZE < header->used ? cursor + TRACE_BLOCK_SIZE : TRACE_BLOCK_SIZE;
    while (cursor == newest_passing || is_lasting(file, cursor));
    return cursor;
}

static uint64_t count_calls(size_t size) {
    uint64_t calls = 0;
    struct record_header record = {.size = 1};
    for (size_t at = 0; record.size && at + sizeof record <= size; at += sizeof record + record.size) {
        memcpy(&record, block + at, sizeof record);
        calls += record.type == RECORD_CALL;
    }
    return calls;
}

int ring_write_record(int file, size_t *offset, enum record_type type, const struct encoder *payload) {
    size_t size = encoded_size(payload);
    struct record_header header = {type, record_check(type, payload->start, size), size};
    const struct iovec parts[] = {{&header, sizeof header}, {payload->start, size}};
    if (pwritev(file, parts, COUNT_OF(parts), (off_t)*offset) < 0)
        return errno;
    *offset += sizeof header + size;
    return 0;
}

int ring_start_block(int file, struct trace_header *header, size_t offset, bool lasting, size_t *used) {
    ssize_t size = pread(file, block, sizeof block, (off_t)offset);
    header->dropped_calls += count_calls(size < 0 ? 0 : size);
    if (pwrite(file, memset(block, 0, sizeof block), sizeof block, (off_t)offset) < 0)
        return errno;
    header->used = larger(header->used, offset + sizeof block);
    newest_passing = lasting ? newest_passing : offset;
    uint8_t storage[2 * LONGEST_NUMBER];
    struct encoder number = encoder_over(storage, sizeof storage);
    put_number(&number, lasting ? lasting_blocks++ : FIRST_PASSING_BLOCK + passing_blocks++);
    *used = offset;
    return ring_write_record(file, used, RECORD_BLOCK, &number);
}
