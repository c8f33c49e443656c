#include "export/kernel_files.h"

#include "support.h"

#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#define KERNEL_FILES "*.@(cl|clh|ocl|opencl|clc|cli)"

enum { MOST_ENTRIES = 200000, LARGEST_FILE = 16 * MIB, QUOTED_LENGTH = 200 };

struct search {
    const struct traced_kernel_line *wanted;
    struct file_line best;
    int best_score;
    bool is_tied;
};

static bool is_wanted_text(const char *line, const char *wanted) {
    char *text = printable_copy(line, smaller(strcspn(line, "\r\n"), QUOTED_LENGTH));
    bool is_same = strcmp(text, wanted) == 0;
    free(text);
    return is_same;
}

// A program may put lines in front of the file's. A copy in a build folder lies deeper than its original.
static void search_file(struct search *search, const char *path, int depth) {
    char *text = read_and_close(fopen(path, "re"));
    unsigned number = 1, wanted_number = strtoul(search->wanted->number, NULL, 10);
    bool has_kernel = strstr(text, search->wanted->kernel);
    for (const char *line = text; *line; line = next_line(line), number++) {
        if (!is_wanted_text(line, search->wanted->text))
            continue;
        int score = (1 + 2 * has_kernel + (number == wanted_number)) * PATH_MAX - depth;
        search->is_tied = score == search->best_score || (search->is_tied && score < search->best_score);
        if (score > search->best_score) {
            free(search->best.path);
            search->best = (struct file_line){format_string("%s", path), number};
            search->best_score = score;
        }
    }
    free(text);
}

struct file_line find_kernel_line(const struct traced_kernel_line *line) {
    struct stat status;
    if (*line->file && stat(line->file, &status) == 0)
        return (struct file_line){format_string("%s", line->file), strtoul(line->number, NULL, 10)};
    struct search search = {.wanted = line};
    FTS *walk = *line->text ? fts_open((char *[]){".", NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL) : NULL;
    FTSENT *entry;
    for (int count = 0; walk && count < MOST_ENTRIES && (entry = fts_read(walk)); count++) {
        if (entry->fts_level && *entry->fts_name == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && entry->fts_statp->st_size <= LARGEST_FILE &&
                 (fnmatch(KERNEL_FILES, entry->fts_name, FNM_EXTMATCH) == 0 ||
                  strcmp(entry->fts_name, basename(line->file)) == 0))
            search_file(&search, entry->fts_path, entry->fts_level);
    }
    if (walk)
        fts_close(walk);
    if (!search.is_tied)
        return search.best;
    free(search.best.path);
    return (struct file_line){0};
}
