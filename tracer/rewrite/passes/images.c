// Coordinates must be inside the image, unless a sampler says what lies outside.
#include "rewrite/emit/bounds.h"
#include "rewrite/emit/tables.h"
#include "rewrite/passes/pass.h"

// "image2d_array_t", or with its access qualifier.
static const char *type_name(const struct node *image, bool with_access) {
    const char *spelling = clang_getCString(clang_getTypeSpelling(image->type));
    const char *name = strstr(spelling, "image"),
               *access = strstr(spelling, "write_only") ? "__write_only" : "__read_write";
    return with_access ? format_string("%s %s", access, name) : name;
}

// The call is under a condition, which is kept out of the kernel's own code. A bad pixel's coordinates are all -1.
static void guard_write(const struct operation *pixel, const char *coordinates_type) {
    const char *name = unique_name();
    before_function("CLSAN_APART void %s(%s image, %s at, %s colour) { if (at%s >= 0) %s(image, at, colour); }\n", name,
                    type_name(pixel->place, true), coordinates_type, number_type_name(pixel->value->type),
                    is_vector(pixel->index->type) ? ".x" : "", builtin_called(pixel->node));
    replace(pixel->node->children[0], name);
}

static void check(struct operation *pixel) {
    if (pixel->kind != OPERATION_PIXEL)
        return;
    const char *image = text_of(pixel->place), *kind = type_name(pixel->place, false);
    const char *type = number_type_name(pixel->index->type), *bounds = bounds_of(pixel->place);
    bool has_sampler = pixel->reads && argument_count(pixel->node) == 3;
    const char *sampler = has_sampler ? bounds_of(argument_of(pixel->node, 1)) : "clsan_sampler(true)";
    if (!type || !bounds || !sampler || strstr(kind, "msaa"))
        return;
    static const char *const queries[] = {"width", "height", "depth"};
    const char *at = temporary(type);
    char *coordinates = NULL, *extents = NULL;
    int dimensions = kind[strlen("image")] - '0';
    for (int i = 0; i < 3; i++) {
        // A sampler clamps the layer.
        bool is_layer = i == dimensions && strstr(kind, "array") && !has_sampler, counts = i < dimensions || is_layer;
        const char *lane = is_vector(pixel->index->type) ? format_string("%s.s%d", at, i) : at;
        append(&coordinates, counts ? "convert_int_sat_rtn(%s), " : "0, ", lane);
        append(&extents, counts ? "(int)get_image_%s(%s), " : "1, ", is_layer ? "array_size" : queries[i], image);
    }
    const char *misses = format_string("clsan_%s_pixel(clsan, (int4)(%s0), (int4)(%s1), %s, %s, %zu)", check_style(),
                                       coordinates, extents, sampler, bounds, place_of(pixel));
    wrap(pixel->index, LAYER_ARGUMENT, format_string("(%s = (", at),
         format_string(pixel->writes ? "), %s | %s)" : "), %2$s, %1$s)", at, misses));
    if (pixel->writes)
        guard_write(pixel, type);
}

const struct pass images_pass = {.operation = check};
