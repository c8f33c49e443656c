// Asks `clsan symbolize` about a site.
#include "stack/site.h"

#include "base/arena.h"
#include "base/helper.h"
#include "base/text.h"

enum { WORDS_PER_FRAME = 3, POSITION_SIZE = 24 };

static char *ask_helper(const struct site *site) {
    const char **arguments = arena_allocate((3 + WORDS_PER_FRAME * site->frame_count) * sizeof(char *));
    char *positions = arena_allocate(POSITION_SIZE * site->frame_count);
    const char **next = arguments + 1;
    *next++ = "symbolize";
    for (size_t i = 0; i < site->frame_count; i++) {
        const struct frame *frame = &site->frames[i];
        struct text position = text_over(positions + i * POSITION_SIZE, POSITION_SIZE);
        text_add(&position, frame->is_python ? "%lu" : "0x%lx", frame->position);
        *next++ = frame->path->text;
        *next++ = frame->identity->text;
        *next++ = position.data;
    }
    char *reply = helper_run(arguments);
    arena_free(positions);
    arena_free(arguments);
    return reply;
}

static void add_raw_location(struct text *text, const struct frame *frame) {
    const char *name = basename(frame->path->text);
    text_add_printable(text, name, strlen(name));
    text_add(text, frame->is_python ? ":%lu" : "+0x%lx", frame->position);
}

// The helper's reply as far as it can be made without the helper.
static char *raw_reply(const struct site *site) {
    const size_t size = 8 * KIB;
    struct text reply = text_over(arena_allocate(size), size);
    if (site->frame_count)
        add_raw_location(&reply, &site->frames[0]);
    text_add(&reply, "\n\n\n\n\n");
    for (size_t i = 0; i < site->frame_count; i++) {
        text_add(&reply, "\t");
        add_raw_location(&reply, &site->frames[i]);
        text_add(&reply, "\t\n");
    }
    return reply.data;
}

const struct site_text *site_text(struct site *site) {
    struct site_text *text = &site->text;
    if (text->location)
        return text;
    char *reply = ask_helper(site);
    if (!reply)
        reply = raw_reply(site);
    const char **fields[] = {&text->location, &text->function, &text->file, &text->line, &text->source};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        *fields[i] = reply ? strsep(&reply, "\n") : "";
    text->stack = reply ? reply : "";
    return text;
}
