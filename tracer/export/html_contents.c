// The page's table of what launches' arguments held, and its pictures of dumps.
#include "analysis/inspections.h"
#include "export/exporters.h"

#include <resolv.h>

enum { MOST_LAUNCHES = 100, MOST_ROWS = 800, MOST_PICTURES = 12, LONGEST_SIDE = 256 };
// A pixel is a grey up to the first of these. page.js has their colours.
enum { WHITE = 252, PIXEL_DIFFERS, PIXEL_INFINITE, PIXEL_NAN };

struct gallery {
    FILE *out;
    struct inspected_launch **launches; // of each trace
    size_t pictures;
};

static bool is_worth_showing(const struct inspected_launch *launch, size_t kept) {
    bool stands_out = launch->dump;
    for (ptrdiff_t i = 0; i < arrlen(launch->arguments); i++)
        stands_out |= launch->arguments[i].figures[AFTER].nans > launch->arguments[i].figures[BEFORE].nans;
    return kept < (stands_out ? 2 * MOST_LAUNCHES : MOST_LAUNCHES);
}

static void write_launch_name(const struct inspected_launch *launch, FILE *out) {
    char *name = printable_copy(launch->kernel[0], smaller(strlen(launch->kernel[0]), 60));
    write_markup(name, out);
    fprintf(out, "@%lu%s", launch->number, run_label(launch->trace).text);
    free(name);
}

static void write_rows(const struct inspected_launch *launch, size_t *rows, FILE *out) {
    for (const struct argument_contents *contents = launch->arguments;
         contents < launch->arguments + arrlen(launch->arguments) && ++*rows <= MOST_ROWS; contents++) {
        fputs(contents->figures[AFTER].nans ? "<tr class=\"nan\"><td>" : "<tr><td>", out);
        write_launch_name(launch, out);
        fprintf(out, "<td>%.60s<td>%s<td>%s<td>%s\n", parameter_name(launch->kernel, contents->index).text,
                contents_type_text(contents).text, figures_text(contents, BEFORE).text,
                figures_text(contents, AFTER).text);
    }
}

// The same launch in another run.
static const struct inspected_launch *other_run_of(const struct gallery *gallery,
                                                   const struct inspected_launch *launch) {
    for (ptrdiff_t i = 0; i < arrlen(gallery->launches); i++)
        for (const struct inspected_launch *other = gallery->launches[i];
             other < gallery->launches[i] + arrlen(gallery->launches[i]); other++)
            if (other->dump && other->trace->run.number != launch->trace->run.number &&
                other->trace->header.rank == launch->trace->header.rank && other->number == launch->number &&
                strcmp(other->kernel[0], launch->kernel[0]) == 0)
                return other;
    return NULL;
}

struct picture {
    const struct array *array;
    const struct array_comparison *comparison; // may be NULL
    size_t width, height, lanes, step;
    double least, most;
};

// It stands for a square of elements, and has the mark of any of them.
static uint8_t pixel_at(const struct picture *picture, size_t left, size_t top) {
    double sum = 0, count = 0;
    unsigned mark = 0;
    for (size_t y = top; y < smaller(top + picture->step, picture->height); y++) {
        for (size_t i = (y * picture->width + left) * picture->lanes;
             i < (y * picture->width + smaller(left + picture->step, picture->width)) * picture->lanes; i++) {
            double number = array_number(picture->array, picture->array->bytes, i);
            bool differs = picture->comparison && likeness_at(picture->comparison, i) == DIFFERENT;
            mark = larger(mark, isnan(number)   ? PIXEL_NAN
                                : isinf(number) ? PIXEL_INFINITE
                                : differs       ? PIXEL_DIFFERS
                                                : 0);
            sum += i % picture->lanes < 3 ? number : 0;
            count += i % picture->lanes < 3;
        }
    }
    return mark
               ? mark
               : (uint8_t)(WHITE * fmin(1, fmax(0, (sum / count - picture->least) / (picture->most - picture->least))));
}

static void write_pixels(struct picture *picture, FILE *out) {
    static uint8_t pixels[LONGEST_SIDE * LONGEST_SIDE];
    static char encoded[sizeof pixels / 3 * 4 + 8];
    size_t count = 0;
    picture->step = (larger(picture->width, picture->height) - 1) / LONGEST_SIDE + 1;
    for (size_t y = 0; y < picture->height; y += picture->step)
        for (size_t x = 0; x < picture->width; x += picture->step)
            pixels[count++] = pixel_at(picture, x, y);
    b64_ntop(pixels, count, encoded, sizeof encoded);
    fprintf(out, "<canvas width=\"%zu\" height=\"%zu\" data-pixels=\"%s\"></canvas>",
            (picture->width + picture->step - 1) / picture->step, (picture->height + picture->step - 1) / picture->step,
            encoded);
}

// Of one with three dimensions, the slices lie one below another.
static void write_picture(struct gallery *gallery, const struct inspected_launch *launch,
                          const struct argument_contents *contents) {
    const struct inspected_launch *other = other_run_of(gallery, launch);
    const struct figures *figures = &contents->figures[contents->flags & CONTENTS_HAS_AFTER ? AFTER : BEFORE];
    struct array array = {0}, others = {0};
    size_t rank = contents->scalar != SCALAR_NONE && open_dump(&array, launch, contents->index, AFTER)
                      ? array.dimensions - (contents->lanes > 1)
                      : 0;
    if (rank >= 2 && rank <= array.dimensions) {
        struct picture picture = {
            &array, NULL,           array.shape[rank - 1], 0, rank < array.dimensions ? array.shape[rank] : 1,
            0,      figures->least, figures->most};
        struct array_comparison comparison = {&array, NULL, "",
                                              tolerance_for(array.kind, array.width, USUAL_TOLERANCE, false),
                                              array_typical_size(&array)};
        picture.height = array.size / array.width / picture.lanes / picture.width;
        if (other && open_dump(&others, other, contents->index, AFTER) && others.size == array.size) {
            comparison.found = others.bytes;
            picture.comparison = &comparison;
        }
        fputs("<figure>", gallery->out);
        write_pixels(&picture, gallery->out);
        fprintf(gallery->out, "<figcaption>%.60s, %zu x %zu, after ",
                parameter_name(launch->kernel, contents->index).text, picture.width, picture.height);
        write_launch_name(launch, gallery->out);
        fputs("</figcaption></figure>\n", gallery->out);
        gallery->pictures++;
    }
    array_close(&array);
    array_close(&others);
}

void write_contents(struct trace **traces, FILE *out) {
    struct gallery gallery = {.out = out};
    size_t rows = 0;
    for (ptrdiff_t i = 0; i < arrlen(traces); i++)
        if (traces[i]->header.has_contents)
            arrput(gallery.launches, inspected_launches(traces[i], is_worth_showing));
    if (!gallery.launches)
        return;
    fputs("<h2>Contents</h2><p>The first launches, and those that make a NaN or were dumped; <code>clsan log</code> "
          "has all. In a picture, "
          "red is NaN, yellow is infinite, and blue differs from the other run.</p>\n",
          out);
    for (ptrdiff_t i = 0; i < arrlen(gallery.launches); i++)
        for (const struct inspected_launch *launch = gallery.launches[i];
             launch < gallery.launches[i] + arrlen(gallery.launches[i]); launch++)
            for (ptrdiff_t j = 0; launch->dump && j < arrlen(launch->arguments) &&
                                  gallery.pictures < MOST_PICTURES * (size_t)(i + 1) / arrlen(gallery.launches);
                 j++)
                write_picture(&gallery, launch, &launch->arguments[j]);
    fputs("<table><thead><tr><th>launch<th>argument<th>type<th>before<th>after</thead><tbody>\n", out);
    for (ptrdiff_t i = 0; i < arrlen(gallery.launches); i++) {
        for (ptrdiff_t j = 0; j < arrlen(gallery.launches[i]); j++)
            write_rows(&gallery.launches[i][j], &rows, out);
        inspected_launches_free(gallery.launches[i]);
    }
    fputs("</tbody></table>\n", out);
    arrfree(gallery.launches);
}
