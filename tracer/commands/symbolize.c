// clsan symbolize (PATH IDENTITY POSITION)...
// A position that starts with 0x is an address; any other is a Python line. The reply is shim/stack/site.h's site_text.
#include "commands/commands.h"
#include "symbols/frames.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { LONGEST_SOURCE_LINE = 200 };

static void print_field(const char *text, size_t size, char ending) {
    char *printable = printable_copy(text, size);
    for (char *tab = printable; ending == '\t' && (tab = strchr(tab, '\t'));)
        *tab = ' ';
    printf("%s%c", printable, ending);
    free(printable);
}

static void print_string(const char *text, char ending) {
    print_field(text, strlen(text), ending);
}

static void print_source_line(const struct source_frame *frame) {
    struct stat status;
    FILE *file = stat(frame->file, &status) == 0 && S_ISREG(status.st_mode) ? fopen(frame->file, "r") : NULL;
    char *line = NULL;
    size_t capacity = 0;
    unsigned number = 0;
    while (file && number < frame->line && getline(&line, &capacity, file) >= 0)
        number++;
    const char *text = line && number == frame->line ? line : "";
    text += byte_order_mark_length(text);
    print_field(text, smaller(strcspn(text, "\r\n"), LONGEST_SOURCE_LINE), '\n');
    free(line);
    if (file)
        fclose(file);
}

int symbolize_command(int count, char **arguments) {
    struct raw_frame *raw = NULL;
    for (char **word = arguments + 1; word + 2 < arguments + count; word += 3)
        arrput(raw, ((struct raw_frame){word[0], word[1], strtoull(word[2], NULL, 0), strncmp(word[2], "0x", 2) != 0}));
    struct source_frame *frames = resolve_frames(raw, arrlen(raw));
    const struct source_frame *user = user_frame(frames);
    if (!user)
        give_up("symbolize is for the library's use");
    print_string(user->location, '\n');
    print_string(user->function, '\n');
    print_string(user->file, '\n');
    printf("%.0u\n", user->line);
    print_source_line(user);
    for (ptrdiff_t i = 0; i < arrlen(frames); i++) {
        print_string(frames[i].function, '\t');
        print_string(frames[i].location, '\t');
        print_string(frames[i].file, '\t');
        print_string(frames[i].module, '\n');
    }
    free_frames(frames);
    arrfree(raw);
    return EXIT_SUCCESS;
}
