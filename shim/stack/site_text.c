// Asks `clsan symbolize` about a site.
#include "stack/site.h"

#include "base/arena.h"
#include "base/helper.h"
#include "base/text.h"

#include <stdlib.h>

#define PLACEHOLDER "<site "

enum { WORDS_PER_FRAME = 3, POSITION_SIZE = 24 };

static char *ask_helper(const struct site *site) {
    const char **arguments = arena_allocate((3 + WORDS_PER_FRAME * site->frame_count) * sizeof(char *));
    char *positions = arena_allocate(POSITION_SIZE * site->frame_count);
    const char **next = arguments;
    *next++ = "clsan";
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
    if (text->location) {
        arena_free(reply);
        return text;
    }
    if (!reply)
        reply = raw_reply(site);
    const char **fields[] = {&text->location, &text->function, &text->file, &text->line, &text->source};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        *fields[i] = reply ? strsep(&reply, "\n") : "";
    text->stack = reply ? reply : "";
    return text;
}

const char *site_location(struct site *site) {
    if (!site || site->text.location)
        return site ? site->text.location : "an unknown place";
    LOCAL_TEXT(placeholder, 32);
    text_add(&placeholder, PLACEHOLDER "%016lx>", site->entry.key);
    return intern(placeholder.data)->text;
}

// The key is a hash of addresses, so the program's own text will not pass for one.
static struct site *next_placeholder(const char *text, const char **start, const char **end) {
    for (char *digits_end; (*start = strstr(text, PLACEHOLDER)); text = *start + 1) {
        struct site *site = site_with_key(strtoul(*start + strlen(PLACEHOLDER), &digits_end, 16));
        *end = digits_end + 1;
        if (site && *digits_end == '>')
            return site;
    }
    return NULL;
}

struct site *site_unknown_in(const char *text) {
    const char *start;
    struct site *site;
    while ((site = next_placeholder(text, &start, &text)) && site->text.location)
        continue;
    return site;
}

void site_replace_placeholders(struct text *into, const char *text, const char *(*text_for)(struct site *site)) {
    const char *start, *end;
    for (struct site *site; (site = next_placeholder(text, &start, &end)); text = end)
        text_add(into, "%.*s%s", (int)(start - text), text, text_for(site));
    text_append(into, text, strlen(text));
}

void site_fill_in_locations(struct text *into, const char *text) {
    site_replace_placeholders(into, text, site_location);
}
