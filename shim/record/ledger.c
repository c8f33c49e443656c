#include "record/ledger.h"

#include "base/helper.h"
#include "base/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

// Runs apart, so that it works in a process with no descriptor to spare.
static int append(void *argument) {
    const struct text *entry = argument;
    close(STDIN_FILENO);
    int file = open(process.ledger, O_WRONLY | O_APPEND);
    return write(file, entry->data, entry->length + 1) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

void ledger_add(enum ledger_entry kind, const char *text) {
    if (!*process.ledger)
        return;
    LOCAL_TEXT(entry, PATH_MAX + 1);
    text_add(&entry, "%c%s", kind, text);
    run_apart(append, &entry);
}
