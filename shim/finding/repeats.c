#include "finding/repeats.h"

#include "base/arena.h"
#include "record/records.h"

struct tally {
    struct table_entry entry;
    uint64_t finding_id, count;
};

struct sighting {
    struct table_entry entry;
    struct tally *tally;
    uint64_t count; // until there is a tally
};

static struct table by_stack, by_line;

static uint64_t line_key(uint64_t key, const struct site *site) {
    return hash_string(hash_string(key, site->text.location), site->text.file);
}

static void count_in(struct tally *tally, uint64_t more) {
    record_repeat(tally->finding_id, tally->count += more, false);
}

struct sighting *sighting_unless_repeat(uint64_t key, struct site *site) {
    uint64_t stack_key = hash_mix(key, site->id);
    struct sighting *sighting = (struct sighting *)table_find(&by_stack, stack_key);
    if (sighting) {
        sighting->count++;
        if (sighting->tally)
            count_in(sighting->tally, 1);
        return NULL;
    }
    sighting = arena_allocate(sizeof *sighting);
    *sighting = (struct sighting){.entry.key = stack_key, .count = 1};
    table_insert(&by_stack, &sighting->entry);
    return site->text.location && sighting_repeats_line(sighting, key, site) ? NULL : sighting;
}

bool sighting_repeats_line(struct sighting *sighting, uint64_t key, const struct site *site) {
    if ((sighting->tally = (struct tally *)table_find(&by_line, line_key(key, site))))
        count_in(sighting->tally, sighting->count);
    return sighting->tally;
}

void sighting_issued(struct sighting *sighting, uint64_t key, const struct site *site, uint64_t finding_id) {
    struct tally *tally = sighting->tally = arena_allocate(sizeof *tally);
    *tally = (struct tally){.entry.key = line_key(key, site), .finding_id = finding_id, .count = 1};
    table_insert(&by_line, &tally->entry);
    if (sighting->count > 1)
        count_in(tally, sighting->count - 1);
}

void sighting_forget(struct sighting *sighting) {
    table_remove(&by_stack, &sighting->entry);
    arena_free(sighting);
}

void repeats_keep_counts(void) {
    for (const struct table_entry *entry = NULL; trace_drops_old_records() && (entry = table_next(&by_line, entry));) {
        const struct tally *tally = (const struct tally *)entry;
        if (tally->count > 1)
            record_repeat(tally->finding_id, tally->count, true);
    }
}

void repeats_after_fork(void) {
    by_stack = by_line = (struct table){0};
}
