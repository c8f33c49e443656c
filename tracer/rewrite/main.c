// clsan-rewrite: compiles bounds checks into OpenCL C, for kernels=exact. shim/tools/instrument/protocol.h has its
// input and output.
#include "../support.h"
#include "cache.h"
#include "device_macros.h"
#include "functions.h"
#include "reply.h"
#include "tables.h"

#include <stdlib.h>
#include <unistd.h>

// The program that asked is stopped until the reply comes.
enum { TIME_LIMIT_S = 120, OLDEST_VERSION = 120, GENERIC_VERSION = 200 };

extern const char device_code[];
__asm__(".section .rodata\ndevice_code: .incbin \"kernels/checks.cl\"\n.byte 0\n.text");

void decline(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("declined\n%s", format_list(format, arguments));
    va_end(arguments);
    exit(EXIT_SUCCESS);
}

static void __attribute__((noreturn)) ask_for_probe(const struct build_options *options) {
    printf("probe\n%s\n", options->driver);
    device_macros_write_probe(stdout);
    exit(EXIT_SUCCESS);
}

static const char *rewrite(long version, bool has_generic_space) {
    char *table, *reply;
    size_t unused, sink_size = 1;
    FILE *out = open_memstream(&table, &unused);
    rewrite_functions(parse_source(version, has_generic_space), out);
    write_tables(out);
    fclose(out);

    for (enum space space = SPACE_GLOBAL; space < SPACES; space++)
        sink_size = round_up(larger(sink_size, sinks[space].size), REPORT_ALIGNMENT);
    out = open_memstream(&reply, &unused);
    fprintf(out, "%zu\n%s\n",
            report_findings_size(line_count(), barrier_count()) + REPORT_SLOTS * (size_t)CACHE_LINE + 2 * sink_size,
            table);
    fprintf(
        out,
        "#define CLSAN_LINES %zu\n#define CLSAN_TALLIES %zu\n#define CLSAN_SINK_SIZE %zu\n#define CLSAN_GENERIC %d\n%s",
        (size_t)larger(line_count(), 1), tallies_per_slot(barrier_count()), sink_size, has_generic_space, device_code);
    write_edited(out);
    fclose(out);
    return reply;
}

static void answer_with_rewriting(const char *cache_folder) {
    struct build_options options = split_build_options(read_until_zero(stdin));
    device_macros_load(read_until_zero(stdin), &options);
    const char *original = read_until_zero(stdin);

    device_macros_want_from_source(original);
    source = preprocess(original, &options);
    if (device_macros_are_lacking())
        ask_for_probe(&options);
    if (source.error)
        decline("clang cannot preprocess the source: %s", source.error);

    long version = (long)larger(device_macro_number("__OPENCL_C_VERSION__"), OLDEST_VERSION);
    bool has_generic_space = version == GENERIC_VERSION ||
                             (version > GENERIC_VERSION && device_macro_number("__opencl_c_generic_address_space"));
    const char *language = format_string("%ld %d", version, has_generic_space);
    struct cache_entry entry =
        cache_entry_for(cache_folder, (const char *[]){language, original, source.with_markers, NULL});
    const char *reply = cache_read(&entry);
    if (!reply)
        cache_write(&entry, reply = rewrite(version, has_generic_space));
    printf("checked\n%s\n%s", options.driver, reply);
}

static struct cache_entry entry_for_binary(const char *cache_folder) {
    return cache_entry_for(cache_folder, (const char *[]){"binary", read_until_zero(stdin), NULL});
}

static void keep(const char *cache_folder) {
    struct cache_entry entry = entry_for_binary(cache_folder);
    cache_write(&entry, read_until_zero(stdin));
}

static void recall(const char *cache_folder) {
    struct cache_entry entry = entry_for_binary(cache_folder);
    const char *reply = cache_read(&entry);
    if (!reply)
        decline("its program came from a binary that was not saved under kernels=exact; if that is a cache, empty it");
    fputs(reply, stdout);
}

int main(int count, char **arguments) {
    (void)arguments;
    if (count > 1 || isatty(STDIN_FILENO))
        give_up(REWRITER " is for the library's use; see clsan run --help");
    limit_helper_time(TIME_LIMIT_S);
    const char *request = read_until_zero(stdin), *cache_folder = read_until_zero(stdin);
    if (strcmp(request, "keep") == 0)
        keep(cache_folder);
    else if (strcmp(request, "recall") == 0)
        recall(cache_folder);
    else
        answer_with_rewriting(cache_folder);
    return fflush(stdout) != 0;
}
