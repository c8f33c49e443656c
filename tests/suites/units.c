// The library's pure parts, against simple models where there is one.
#include "harness.h"

#include "analysis/durations.h"
#include "base/clock.h"
#include "base/intervals.h"
#include "base/options.h"
#include "base/peek.h"
#include "checks/build_log.h"
#include "host/heap.h"
#include "model/checksum.h"
#include "tools/guard/pages.h"

START_TEST(heap_shadow_agrees_with_a_list) {
    enum { BLOCKS = 3000 };
    static struct heap_block blocks[BLOCKS];
    uintptr_t at = (uintptr_t)1 << 40;
    size_t wrong = 0;
    heap_allocator = ALLOCATOR_GLIBC;
    srand48(1);
    for (size_t i = 0; i < BLOCKS; i++) {
        blocks[i] = (struct heap_block){
            .start = at, .size = 1 + lrand48() % (1L << lrand48() % 26), .freed = lrand48() % 4 == 0};
        heap_note_allocated((void *)at, blocks[i].size);
        at = round_up(at + blocks[i].size + 1, 16);
    }
    for (const struct heap_block *block = blocks; block < blocks + BLOCKS; block++)
        wrong += block->freed && heap_note_freed((void *)block->start).size != block->size;
    for (const struct heap_block *block = blocks; block < blocks + BLOCKS; block++) {
        struct heap_block found;
        size_t offsets[] = {0, lrand48() % block->size, block->size - 1};
        for (size_t i = 0; i < COUNT_OF(offsets); i++)
            wrong += !heap_find(block->start + offsets[i], &found) || found.start != block->start ||
                     found.size != block->size || found.freed != block->freed;
        wrong += heap_find(block->start + block->size, &found);
    }
    ck_assert_uint_eq(wrong, 0);
}

static bool is_readable(uintptr_t address) {
    char byte;
    return peek(&byte, (void *)address, 1);
}

START_TEST(pooled_blocks_are_cut_to_size_and_stay_guarded) {
    enum { HELD = 8, ROUNDS = 2000 };
    struct block *held[HELD] = {0};
    size_t wrong = 0, reused = 0, page = getpagesize();
    srand48(1);
    for (size_t round = 0; round < ROUNDS; round++) {
        size_t place = lrand48() % HELD, size = MIB / 2 + lrand48() % (2 * MIB);
        if (held[place]) {
            wrong += *(uint8_t *)held[place]->start != place;
            block_give_back(held[place]);
        }
        struct block *block = held[place] = block_take(size);
        wrong += block->end - block->start != round_up(size, page) || is_readable(block->start - 1) ||
                 is_readable(block->end) || block_at(block->start - size) != block;
        *(uint8_t *)block->start = place;
        reused += ((uint8_t *)block->end)[-1];
        ((uint8_t *)block->end)[-1] = 1;
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_gt(reused, ROUNDS * 9 / 10);
}

static const size_t source_sizes[] = {1, 15, 16, 24, 1000, 4096};

START_TEST(checksum_sees_every_change_to_a_small_source) {
    static uint8_t bytes[4096];
    size_t size = source_sizes[_i], missed = 0;
    struct host_use use = {.range = {.start = (uintptr_t)bytes, .end = (uintptr_t)bytes + size}};
    uint64_t of_zeros = source_checksum(&use, false), previous = of_zeros;
    ck_assert_uint_eq(source_checksum(&use, true), of_zeros);
    // One bit moves through the zeros.
    for (size_t bit = 0; bit < 8 * size; bit++) {
        bytes[bit / 8] = 1 << bit % 8;
        uint64_t checksum = source_checksum(&use, true);
        missed += checksum == of_zeros || checksum == previous;
        previous = checksum;
        bytes[bit / 8] = 0;
    }
    // More and more doubles change their sign, which a plain sum would not show.
    for (size_t at = 7; at < size; at += 8) {
        bytes[at] = 0x80;
        missed += source_checksum(&use, true) == of_zeros;
    }
    ck_assert_uint_eq(missed, 0);
}

START_TEST(checksum_sees_the_ends_of_a_large_source) {
    static uint8_t bytes[100001];
    struct host_use use = {.range = {.start = (uintptr_t)bytes, .end = (uintptr_t)bytes + sizeof bytes}};
    uint64_t of_zeros = source_checksum(&use, false);
    ck_assert_uint_eq(source_checksum(&use, true), of_zeros);
    bytes[0] = 1;
    uint64_t with_first = source_checksum(&use, true);
    ck_assert_uint_ne(with_first, of_zeros);
    bytes[sizeof bytes - 1] = 1;
    ck_assert_uint_ne(source_checksum(&use, true), with_first);
}

START_TEST(intervals_agree_with_a_list) {
    enum { SLOTS = 200 };
    static struct interval ranges[SLOTS];
    struct intervals set = {0};
    size_t wrong = 0;
    srand48(2);
    for (int step = 0; step < 5000; step++) {
        struct interval *range = &ranges[lrand48() % SLOTS];
        uintptr_t start = lrand48() % 1000, end = start + 1 + lrand48() % 50;
        size_t overlaps = 0;
        for (size_t i = 0; i < SLOTS; i++)
            overlaps += ranges[i].start < end && ranges[i].end > start;
        for (const struct interval *found = NULL; (found = intervals_next(&set, start, end, found));)
            overlaps -= found->start < end && found->end > start ? 1 : SLOTS;
        wrong += overlaps != 0;
        if (range->end)
            intervals_remove(&set, range);
        *range = range->end ? (struct interval){0} : (struct interval){.start = start, .end = end};
        if (range->end)
            intervals_insert(&set, range);
    }
    ck_assert_uint_eq(wrong, 0);
}

START_TEST(percentiles_stay_close_in_bounded_memory) {
    struct durations durations = {0};
    for (uint64_t ns = 1; ns <= 1000000; ns++) {
        durations_add(&durations, ns);
        if (ns == 1000)
            ck_assert_uint_eq(durations_percentile(&durations, 99), 990);
    }
    ck_assert_double_eq_tol((double)durations_percentile(&durations, 50), 500000, 2000);
    ck_assert_double_eq_tol((double)durations_percentile(&durations, 99), 990000, 3960);
}

START_TEST(foreign_text_stays_text) {
    static const char foreign[] = "a\tü\n\033[0m\xc2\x9b\xff\xed\xa0\x80😀\xe2\x82";
    LOCAL_TEXT(text, 128);
    text_add_printable(&text, foreign, strlen(foreign));
    ck_assert_str_eq(text.data, "a\tü\\x0a\\x1b[0m\\xc2\\x9b\\xff\\xed\\xa0\\x80😀\\xe2\\x82");
}

START_TEST(text_cannot_be_reordered_or_broken) {
    // U+2027 and U+202F lie on either side of the controls, and are ordinary.
    static const char foreign[] = "\u2027\xe2\x80\xa8\xe2\x80\xae\xe2\x80\xac\u202f\xe2\x81\xa9\xe2\x80\x8f\xd8\x9c";
    LOCAL_TEXT(text, 128);
    text_add_printable(&text, foreign, strlen(foreign));
    ck_assert_str_eq(
        text.data, "\u2027\\xe2\\x80\\xa8\\xe2\\x80\\xae\\xe2\\x80\\xac\u202f\\xe2\\x81\\xa9\\xe2\\x80\\x8f\\xd8\\x9c");
}

// Each also sets exitcode to 1.
static const struct {
    const char *settings, *trace_dir, *problem;
} separations[] = {
    {"trace_dir=traces exitcode=1", "traces", "^$"},
    {"exitcode=1,\ttrace_dir=traces, ", "traces", "^$"},
    {"\xef\xbb\xbftrace_dir = traces \r\n\r\nexitcode = 1\r\n", "traces", "^$"},
    {"trace_dir=my traces,old:exitcode=1", "my traces,old", "^$"},
    {"trace_dir=n=1 exitcode=1", "n=1", "^$"},
    {"trace_dir='a calls=all,' exitcode=1", "a calls=all,", "^$"},
    {"trace_dir=traces on-error=abort exitcode=1", "traces", "did you mean 'on_error'"},
    {"trace_dir= exitcode=1", "", "bad value '' for trace_dir"},
};

START_TEST(options_are_separated) {
    struct options parsed = options;
    LOCAL_TEXT(problems, 256);
    options_parse(&parsed, separations[_i].settings, &problems);
    ck_assert_str_eq(parsed.trace_dir, separations[_i].trace_dir);
    ck_assert_int_eq(parsed.exitcode, 1);
    ASSERT_MATCHES(problems.data, separations[_i].problem);
}

START_TEST(options_survive_being_written) {
    struct options first = options, second = options;
    LOCAL_TEXT(problems, 256);
    LOCAL_TEXT(settings, 256);
    ck_assert(options_parse(&first, " calls=all::trace_dir=\"it's:here\"\r\nexitcode=0", &problems));
    options_write(&first, "/a b", &settings);
    ck_assert(options_parse(&second, settings.data, &problems));
    ck_assert_str_eq(second.trace_dir, "/a b/it's:here");
    ck_assert(second.calls == CALLS_ALL && second.exitcode == 0);
    ck_assert(!options_parse(&first, "trace_dir='open", &problems));
}

#define SOURCE "int a;\r\n\tint b = ;\r\n#line 40\nint c = ;\n"
#define EXCERPT "    2 | \tint b = ;\n      | \t        ^\n"

static const struct {
    const char *log, *annotated, *first_error;
} logs[] = {
    {"error: /tmp/my cache/tempfile_x.cl:2:10: expected expression\n",
     "error: source:2:10: expected expression\n" EXCERPT, "expected expression"},
    {"input.cl:2:10: error: expected expression\r\n", "source:2:10: error: expected expression\n" EXCERPT,
     "expected expression"},
    {"<kernel>:2:10: error: bad\n  int b = ;\n          ^\n", "source:2:10: error: bad\n  int b = ;\n          ^\n",
     "bad"},
    {"error: t.cl:40:9 <Spelling=t.cl:1:1>: bad",
     "error: source:40:9 <Spelling=source:1:1>: bad\n   40 | int c = ;\n      |         ^\n", "bad"},
    {"warning: /absent/x.h:2:1: odd\nptxas error: no room", "warning: /absent/x.h:2:1: odd\nptxas error: no room\n",
     "no room"},
    {"error: t.cl:999:999: far", "error: source:999:999: far\n", "far"},
};

START_TEST(build_log_shows_the_source) {
    LOCAL_TEXT(annotated, 1024);
    LOCAL_TEXT(first_error, 256);
    annotate_build_log(logs[_i].log, SOURCE, &annotated, &first_error);
    ck_assert_str_eq(annotated.data, logs[_i].annotated);
    ck_assert_str_eq(first_error.data, logs[_i].first_error);
}

SUITE(units) {
    ADD(suite, heap_shadow_agrees_with_a_list);
    ADD(suite, pooled_blocks_are_cut_to_size_and_stay_guarded);
    ADD_EACH(suite, checksum_sees_every_change_to_a_small_source, source_sizes);
    ADD(suite, checksum_sees_the_ends_of_a_large_source);
    ADD(suite, intervals_agree_with_a_list);
    ADD(suite, percentiles_stay_close_in_bounded_memory);
    ADD(suite, foreign_text_stays_text);
    ADD(suite, text_cannot_be_reordered_or_broken);
    ADD_EACH(suite, options_are_separated, separations);
    ADD(suite, options_survive_being_written);
    ADD_EACH(suite, build_log_shows_the_source, logs);
}
