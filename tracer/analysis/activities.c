#include "analysis/activities.h"

#include <stdlib.h>

struct activity *activity_named(struct activities *all, const char *name, const char *detail) {
    if (!all->by_name)
        sh_new_strdup(all->by_name);
    char *key = format_string("%s\n%s", name, detail ? detail : "");
    struct activity *activity = shget(all->by_name, key);
    if (!activity) {
        activity = allocate(sizeof *activity);
        activity->name = format_string("%s", name);
        activity->detail = detail ? format_string("%s", detail) : NULL;
        shput(all->by_name, key, activity);
        arrput(all->list, activity);
    }
    free(key);
    return activity;
}

static int compare_activities(const void *left, const void *right) {
    const struct activity *a = *(struct activity *const *)left, *b = *(struct activity *const *)right;
    return a->times.total != b->times.total ? compare_numbers(&b->times.total, &a->times.total)
           : a->delay_ns != b->delay_ns     ? compare_numbers(&b->delay_ns, &a->delay_ns)
                                            : strcmp(a->name, b->name);
}

void activities_sort(struct activities *all) {
    if (all->list)
        qsort(all->list, arrlen(all->list), sizeof(void *), compare_activities);
}

void activities_free(struct activities *all) {
    for (ptrdiff_t i = 0; i < arrlen(all->list); i++) {
        struct activity *activity = all->list[i];
        if (activity->causes)
            activities_free(activity->causes);
        durations_free(&activity->times);
        free(activity->causes);
        free(activity->name);
        free(activity->detail);
        free(activity);
    }
    arrfree(all->list);
    shfree(all->by_name);
}
