#include "analysis/divergence.h"

// How many launches of one run may have no counterpart, in a row.
enum { LONGEST_SKIP = 2000 };

// In increasing order of concern.
enum agreement { SAME, INCOMPARABLE, ROUNDING, APART };

struct pair {
    const struct inspected_launch *old, *new;
    struct tolerance tolerance;
};

// An estimate of the norm of their difference, over that of the larger.
static double distance(const struct figures *a, const struct figures *b) {
    double squares = 0;
    for (size_t i = 0; i < COUNT_OF(a->sums); i++)
        squares += (a->sums[i] - b->sums[i]) * (a->sums[i] - b->sums[i]);
    return isfinite(a->squares + b->squares) && (squares || a->squares) ? sqrt(squares / fmax(a->squares, b->squares))
                                                                        : NAN;
}

static double share_for(const struct pair *pair, const struct argument_contents *contents) {
    return contents->scalar == SCALAR_NONE ? 0
                                           : tolerance_for((char)contents->scalar, contents->width,
                                                           pair->tolerance.share, pair->tolerance.is_given);
}

static const struct argument_contents *counterpart(const struct pair *pair, const struct argument_contents *old) {
    for (const struct argument_contents *new = pair->new->arguments;
         new < pair->new->arguments + arrlen(pair->new->arguments); new ++)
        if (new->index == old->index)
            return new;
    return NULL;
}

static enum agreement agreement_of(const struct pair *pair, const struct argument_contents *old, int side) {
    const struct argument_contents *new = counterpart(pair, old);
    if (!new || !((old->flags | new->flags) & (side == AFTER ? CONTENTS_ARE_WRITTEN : CONTENTS_ARE_READ)))
        return SAME;
    // What a kernel has been edited to leave alone is afterwards as it was.
    int sides[] = {old->flags & CONTENTS_ARE_WRITTEN ? side : BEFORE, new->flags &CONTENTS_ARE_WRITTEN ? side : BEFORE};
    if (old->count != new->count || old->scalar != new->scalar || old->width != new->width ||
        !(old->flags & CONTENTS_HAS_BEFORE << sides[0]) || !(new->flags &CONTENTS_HAS_BEFORE << sides[1]))
        return INCOMPARABLE;
    const struct figures *a = &old->figures[sides[0]], *b = &new->figures[sides[1]];
    if (a->hash == b->hash)
        return SAME;
    double share = share_for(pair, old),
           slack = share * fmax(fmax(fabs(a->least), fabs(a->most)), fmax(fabs(b->least), fabs(b->most)));
    if (!share || a->nans != b->nans || a->infinities != b->infinities || a->unset != b->unset ||
        a->first_nan != b->first_nan)
        return APART;
    bool are_all_alike = a->least >= a->most && a->least == b->least && a->most == b->most;
    return are_all_alike ||
                   (distance(a, b) <= share && fabs(a->least - b->least) <= slack && fabs(a->most - b->most) <= slack)
               ? ROUNDING
               : APART;
}

// The index of the first that differs, or -1. A size may well follow from the work sizes.
static ptrdiff_t differing_value(const struct pair *pair, const char **old, const char **new) {
    *old = pair->old->values, *new = pair->new->values;
    for (ptrdiff_t index = 0; **old && **new && pair->old->work_hash == pair->new->work_hash;
         *old = next_line(*old), *new = next_line(*new), index++) {
        double a = strtod(*old, NULL), b = strtod(*new, NULL);
        bool is_rounded = (a != trunc(a) || b != trunc(b)) && fabs(a - b) <= pair->tolerance.share * fabs(a);
        if (strncmp(*old, *new, next_line(*old) - *old) != 0 && !is_rounded)
            return index;
    }
    return -1;
}

static enum agreement worst_agreement(const struct pair *pair, int side) {
    const char *old, *new;
    enum agreement worst = side == BEFORE && differing_value(pair, &old, &new) >= 0 ? APART
                           : pair->old->arguments && !pair->new->arguments          ? INCOMPARABLE
                                                                                    : SAME;
    for (ptrdiff_t i = 0; i < arrlen(pair->old->arguments); i++)
        worst = larger(worst, agreement_of(pair, &pair->old->arguments[i], side));
    return worst;
}

static bool fits(const struct pair *pair, bool needs_inputs) {
    return strcmp(pair->old->kernel[0], pair->new->kernel[0]) == 0 &&
           (!needs_inputs || worst_agreement(pair, BEFORE) != APART);
}

// Moves on to the next two that are counterparts. Launches of one run are passed over only for a pair with the same
// inputs, or if the kernels differ. Returns false at the end.
static bool align(struct pair *pair, const struct inspected_launch *old_end, const struct inspected_launch *new_end) {
    for (; pair->old < old_end && pair->new < new_end; pair->old++, pair->new ++) {
        for (int needs_inputs = 1; needs_inputs >= 0; needs_inputs--) {
            for (ptrdiff_t skip = 0; skip < 2L * LONGEST_SKIP; skip++) {
                bool skips_old = skip % 2;
                if ((skip + 1) / 2 >= (skips_old ? old_end - pair->old : new_end - pair->new))
                    continue;
                struct pair other = {pair->old + (skips_old ? (skip + 1) / 2 : 0),
                                     pair->new + (skips_old ? 0 : skip / 2), pair->tolerance};
                // Otherwise a different upload would be passed over, in favour of some later launch.
                bool has_more =
                    skips_old ? old_end - other.old >= new_end - other.new : new_end - other.new >= old_end - other.old;
                if (fits(&other, needs_inputs) && (!skip || has_more || !fits(pair, false)))
                    return *pair = other, true;
            }
        }
    }
    return false;
}

static void print_elements(const struct pair *pair, const struct argument_contents *contents, int side) {
    struct array old = {0}, new = {0};
    if (pair->old->dump && pair->new->dump &&open_dump(&old, pair->old, contents->index, side) &&
        open_dump(&new, pair->new, contents->index, side) && old.size == new.size) {
        struct array_comparison comparison = {&old, new.bytes, "", share_for(pair, contents), array_typical_size(&old)};
        struct differences differences = find_differences(&comparison);
        print_differences(&comparison, parameter_name(pair->old->kernel, contents->index).text, &differences);
    }
    array_close(&old);
    array_close(&new);
}

static void print_argument(const struct pair *pair, const struct argument_contents *old, int side) {
    const struct argument_contents *both[] = {old, counterpart(pair, old)};
    const struct inspected_launch *launches[] = {pair->old, pair->new};
    double apart = distance(&old->figures[side], &both[1]->figures[side]);
    printf("  %s, %s", parameter_name(pair->old->kernel, old->index).text, contents_type_text(old).text);
    printf(apart > 0 && old->scalar != SCALAR_NONE && old->flags & both[1]->flags & CONTENTS_HAS_BEFORE << side
               ? ", differs by about %.1g of its size\n"
               : "\n",
           apart);
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        printf("    %s: %s", i ? "new" : "old", figures_text(both[i], side).text);
        if (side == BEFORE && both[i]->writer)
            printf("; from %s at %s", trace_string(launches[i]->trace, both[i]->writer),
                   trace_location(launches[i]->trace, both[i]->writer_site));
        putchar('\n');
    }
    print_elements(pair, old, side);
}

static const char *cause_of_inputs(const struct pair *pair) {
    for (const struct argument_contents *old = pair->old->arguments;
         old < pair->old->arguments + arrlen(pair->old->arguments); old++)
        if (agreement_of(pair, old, BEFORE) == APART)
            return old->was_uploaded || counterpart(pair, old)->was_uploaded ? "a different upload"
                   : old->writer && counterpart(pair, old)->writer
                       ? "an input that differs, from a command that could not be compared"
                       : "an input that differs, which nothing was seen to write";
    return "a different argument";
}

static void print_pair(const struct pair *pair, int side) {
    const char *old, *new;
    printf("\nThe runs part at launch %lu of kernel %s", pair->new->number, pair->new->kernel[0]);
    printf(pair->old->number == pair->new->number ? "" : " (launch %lu in the old run)", pair->old->number);
    printf(", at %s: ", trace_location(pair->new->trace, pair->new->site));
    if (side == AFTER)
        printf("a different result. Its inputs agree, and its outputs do not.\n");
    else
        printf("it is given %s.\n", cause_of_inputs(pair));
    if (pair->old->work_hash != pair->new->work_hash)
        printf("  Its work sizes differ too.\n");
    ptrdiff_t index = side == BEFORE ? differing_value(pair, &old, &new) : -1;
    if (index >= 0)
        printf("  %s was %.*s and is %.*s\n", parameter_name(pair->old->kernel, index).text, (int)strcspn(old, "\n"),
               old, (int)strcspn(new, "\n"), new);
    for (ptrdiff_t i = 0; i < arrlen(pair->old->arguments); i++)
        if (agreement_of(pair, &pair->old->arguments[i], side) == APART)
            print_argument(pair, &pair->old->arguments[i], side);
    if (index < 0 && (!pair->old->dump || !pair->new->dump))
        printf("  For the elements, make both runs with --dump=%s@%lu\n", pair->new->kernel[0], pair->new->number);
}

struct tally {
    size_t pairs, counts[APART + 1];
    struct pair doubtful; // the first that differs where that may follow from its work sizes, until the two agree again
};

// Returns the side on which they part for certain, or -1. Inputs that differ count only if outputs do.
static int judge(const struct pair *pair, struct tally *tally) {
    enum agreement inputs = worst_agreement(pair, BEFORE), outputs = worst_agreement(pair, AFTER);
    tally->pairs++;
    tally->counts[outputs]++;
    if (outputs != APART) {
        tally->doubtful.old = outputs == INCOMPARABLE ? tally->doubtful.old : NULL;
        return -1;
    }
    if (tally->doubtful.old)
        return -1;
    if (inputs != APART && pair->old->work_hash != pair->new->work_hash)
        return tally->doubtful = *pair, -1;
    return inputs == APART ? BEFORE : AFTER;
}

bool print_divergence(struct trace *old_trace, struct trace *new_trace, struct tolerance tolerance) {
    struct inspected_launch *old = inspected_launches(old_trace, NULL), *new = inspected_launches(new_trace, NULL);
    struct pair pair = {old, new, tolerance};
    struct tally tally = {0};
    int side = -1;
    while (side < 0 && align(&pair, old + arrlen(old), new + arrlen(new)) && (side = judge(&pair, &tally)) < 0)
        pair.old++, pair.new ++;
    bool parts = side >= 0 || tally.doubtful.old;
    if (parts) {
        print_pair(side >= 0 ? &pair : &tally.doubtful, side >= 0 ? side : AFTER);
    } else {
        printf("\nOf %zu launch%s that both runs have, %zu have the same outputs and %zu differ in rounding",
               tally.pairs, tally.pairs == 1 ? "" : "es", tally.counts[SAME], tally.counts[ROUNDING]);
        printf(tally.counts[APART] ? "; %zu differ with their work sizes, and later ones agree again" : "",
               tally.counts[APART]);
        printf(tally.counts[INCOMPARABLE] ? "; %zu could not be compared" : "", tally.counts[INCOMPARABLE]);
        printf(".\n");
        if (arrlen(old) + arrlen(new) > 2 * (ptrdiff_t)tally.pairs)
            printf("%zu more are only in the old run, and %zu only in the new.\n", arrlen(old) - tally.pairs,
                   arrlen(new) - tally.pairs);
    }
    inspected_launches_free(old);
    inspected_launches_free(new);
    return parts;
}
