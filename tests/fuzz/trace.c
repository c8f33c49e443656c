// The input is a header's fields and then records. Their check bytes are mended, unless the first byte is odd, since
// the fuzzer would otherwise hardly get past them. Every reader then runs on it.
#include "commands/commands.h"
#include "record/format.h"
#include "target.h"

#include <getopt.h>
#include <sys/mman.h>
#include <unistd.h>

#define FIELDS_SIZE offsetof(struct trace_header, executable)

const struct command commands[1];

static void mend_checks(uint8_t *at, const uint8_t *end) {
    for (struct record_header *record; (size_t)(end - at) >= sizeof *record; at += sizeof *record + record->size) {
        record = (struct record_header *)at;
        record->size = smaller(record->size, end - at - sizeof *record);
        record->check = record_check(record->type, record + 1, record->size);
    }
}

static void run(int (*command)(int, char **), char **arguments) {
    int count = 0;
    while (arguments[count])
        count++;
    optind = 0;
    command(count, arguments);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char *formats[] = {"jsonl", "perfetto", "csv", "html", "junit", "sarif"};
    if (size < FIELDS_SIZE)
        return 0;
    size_t total = TRACE_HEADER_SIZE + size - FIELDS_SIZE;
    uint8_t *bytes = calloc(total, 1);
    struct trace_header *header = memcpy(bytes, data, FIELDS_SIZE);
    memcpy(header->magic, TRACE_MAGIC, sizeof header->magic);
    header->version = TRACE_VERSION;
    memcpy(bytes + TRACE_HEADER_SIZE, data + FIELDS_SIZE, size - FIELDS_SIZE);
    if (*data % 2 == 0)
        mend_checks(bytes + TRACE_HEADER_SIZE, bytes + total);
    char path[32];
    int file = memfd_create("trace", 0);
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    if (write(file, bytes, total) != (ssize_t)total)
        abort();
    size_t choice = data[1] % (COUNT_OF(formats) + 2);
    if (choice < COUNT_OF(formats))
        run(export_command, (char *[]){"export", "--format", formats[choice], path, NULL});
    else
        run(choice % 2 ? log_command : report_command, (char *[]){"read", path, NULL});
    close(file);
    free(bytes);
    return 0;
}
