// What the files that word a report's misses share.
#pragma once

#include "describe/notes.h"
#include "tools/instrument/internal.h"

enum { LINE_NUMBER, LINE_FILE, LINE_TEXT };
enum { OBJECT_ARGUMENT, OBJECT_STRIDES, OBJECT_KIND, OBJECT_NAME };

struct noted_miss {
    const struct checked_program *checked;
    const struct checked_launch *launch;
    const struct miss *miss;
    const char *const *line, *const *other_line; // the second is a race's, if known
    const char *const *object;
};

// How a kind of miss is worded.
struct wording {
    enum rule (*rule)(const struct noted_miss *noted);
    // What follows "kernel NAME ".
    void (*add_summary)(struct text *text, const struct noted_miss *noted);
    void (*add_item)(struct text *text, const struct noted_miss *noted);
    // The caller gives it its place in the kernel, and closes it.
    struct finding *(*open)(const struct noted_miss *noted, uint64_t subject, const char *summary);
};

extern const struct wording bad_access_wording, race_wording, unset_wording, not_finite_wording;

// "blur source, line 12"
void add_line(struct text *text, const struct command *launch, const char *const *line);
// For the kinds of kernels=full: "work-item (3, 1, 0) of group 0". The witness is the one that made the record.
struct race_sides sides_of(const struct noted_miss *noted);
void add_item_by_id(struct text *text, const struct noted_miss *noted, uint64_t id);
void add_witness(struct text *text, const struct noted_miss *noted);
// "tile[3][1]", for an offset from the object's start.
void add_element(struct text *text, const struct noted_miss *noted, const char *const *object, uint64_t offset);
// The memory that an object is, if it is an argument.
struct object *memory_named(const struct noted_miss *noted, const char *const *object);
struct finding *open_about_launch(enum rule rule, const struct noted_miss *noted, uint64_t subject,
                                  const char *summary);
