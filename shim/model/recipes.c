#include "model/recipes.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/process.h"
#include "base/tables.h"
#include "base/text.h"
#include "model/facts.h"

#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct recipe *new_recipe(struct object *device, char *text, uint64_t time_ns) {
    static uint64_t count;
    struct recipe recipe = {.device = object_pin(device), .serial = ++count, .time_ns = time_ns};
    recipe.text = text;
    recipe.reading = reading_begin(&recipe);
    return arena_copy(&recipe, sizeof recipe);
}

void recipes_free(struct recipe *recipes) {
    for (struct recipe *next; recipes; recipes = next) {
        next = recipes->next;
        reading_let_go(recipes->reading);
        object_unpin(recipes->device);
        arena_free(recipes->text);
        arena_free(recipes);
    }
}

struct recipe *recipe_for(const struct object *program, const struct object *device, uint32_t build) {
    for (; device; device = device->parent)
        for (struct recipe *recipe = program->program.recipes; recipe; recipe = recipe->next)
            if (recipe->device == device && recipe->build <= build)
                return recipe;
    return NULL;
}

// It errs only on the side of caution, but for a comment inside the directive.
static bool may_include(const char *source) {
    for (const char *at = source; (at = strstr(at, "include")); at++) {
        const char *before = at;
        while (before > source && strchr(" \t", before[-1]))
            before--;
        if (before > source && strchr("#_", before[-1]))
            return true;
    }
    return false;
}

static void add_number(char **fields, uint64_t number) {
    LOCAL_TEXT(digits, 32);
    text_add(&digits, "%lu", number);
    add_field(fields, digits.data);
}

static uint64_t time_of_build(const char *source) {
    return may_include(source) ? clock_ns(CLOCK_REALTIME) : 0;
}

static char *source_text(const char *source, const char *options, uint64_t time_ns) {
    char *text = NULL, folder[PATH_MAX] = "";
    if (time_ns && syscall(SYS_getcwd, folder, sizeof folder) < 0)
        *folder = '\0';
    add_field(&text, "unit");
    add_field(&text, options ? options : "");
    add_field(&text, folder);
    add_number(&text, time_ns);
    add_field(&text, source);
    return text;
}

static char *unit_text(const struct call *call, uint64_t time_ns) {
    const __auto_type args = &call->args.clCompileProgram;
    char *text = source_text(call->objects[0]->program.source, args->options, time_ns);
    for (size_t i = 0;
         call->function == FN_clCompileProgram && args->headers && args->header_names && i < args->num_headers; i++) {
        const struct object *header = object_find(args->headers[i]);
        if (!header || header->kind != OBJECT_PROGRAM || !header->program.source || !args->header_names[i])
            continue;
        add_field(&text, "header");
        add_field(&text, args->header_names[i]);
        add_field(&text, header->program.source);
    }
    return text;
}

// NULL if an input has no recipe.
static char *link_text(const struct call *call, const struct object *device) {
    const __auto_type args = &call->args.clLinkProgram;
    char *text = arena_copy_string("");
    for (size_t i = 0; args->inputs && i < args->num_inputs && text; i++) {
        const struct object *input = object_find(args->inputs[i]);
        const struct recipe *recipe =
            input && input->kind == OBJECT_PROGRAM ? recipe_for(input, device, UINT32_MAX) : NULL;
        char *longer = recipe ? arena_join(text, recipe->text) : NULL;
        arena_free(text);
        text = longer;
    }
    if (text) {
        add_field(&text, "link");
        add_field(&text, args->options ? args->options : "");
    }
    return text;
}

// The three functions have their devices at the same place.
static bool is_built_for(const struct call *call, const struct object *device) {
    const __auto_type args = &call->args.clBuildProgram;
    bool is_listed = !args->devices;
    for (size_t i = 0; args->devices && i < args->num_devices; i++)
        for (const struct object *whole = device; whole; whole = whole->parent)
            is_listed |= args->devices[i] == object_handle(whole);
    return is_listed;
}

struct recipe *recipes_for_call(const struct call *call) {
    bool links = call->function == FN_clLinkProgram;
    const struct object *first = call->objects[0], *context = !first || links ? first : first->context;
    if (!context || (!links && !first->program.source))
        return NULL;
    uint64_t time_ns = links ? 0 : time_of_build(first->program.source);
    struct recipe *recipes = NULL;
    for (size_t i = 0; i < context->held_count; i++) {
        struct object *device = context->held[i];
        char *text = !is_built_for(call, device) ? NULL : links ? link_text(call, device) : unit_text(call, time_ns);
        if (!text)
            continue;
        struct recipe *recipe = new_recipe(device, text, time_ns);
        recipe->next = recipes;
        recipes = recipe;
    }
    return recipes;
}

struct recipe *recipe_recalled(struct object *device, char *text) {
    return new_recipe(device, text, 0);
}

struct recipe *recipe_of_source(struct object *device, const char *source, const char *options) {
    uint64_t time_ns = time_of_build(source);
    return new_recipe(device, source_text(source, options, time_ns), time_ns);
}

void program_add_recipes(struct object *program, struct recipe *recipes) {
    for (struct recipe *next; recipes; recipes = next) {
        next = recipes->next;
        recipes->build = program->program.builds;
        recipes->next = program->program.recipes;
        program->program.recipes = recipes;
    }
}

void program_settle_recipes(struct object *program, uint32_t build, bool has_begun) {
    for (struct recipe **link = &program->program.recipes, *recipe; (recipe = *link);) {
        if (has_begun ? recipe->build < build && recipe_for(program, recipe->device, build) != recipe
                      : recipe->build == build) {
            *link = recipe->next;
            recipe->next = NULL;
            recipes_free(recipe);
        } else {
            link = &recipe->next;
        }
    }
}

char *rewriter_request(const char *request, const struct object *device, const char *answers, uint64_t time_ns,
                       const char *recipe) {
    char *fields = NULL;
    add_field(&fields, request);
    add_field(&fields, process.cache_folder);
    add_field(&fields, device->device.description->text);
    add_field(&fields, answers);
    add_number(&fields, time_ns);
    add_field(&fields, recipe);
    return fields;
}
