#include "rewrite/checked_program.h"

#include "rewrite/emit/bounds.h"
#include "rewrite/emit/kernels.h"
#include "rewrite/emit/plain_copies.h"
#include "rewrite/emit/shadows.h"
#include "rewrite/emit/tables.h"
#include "rewrite/passes/pass.h"
#include "tools/instrument/report_format.h"

#define PASS(name) ".incbin \"kernels/checks/" #name ".cl\"\n"
extern const char device_code[];
__asm__(".section .rodata\n.globl device_code\ndevice_code:\n" PASS(common) PASS(shadows)
#include "rewrite/passes/passes.def"
            ".byte 0\n.text");
#undef PASS

#define PASS(name) &name##_pass,
static const struct pass *const all_passes[] = {
#include "rewrite/passes/passes.def"
};
#undef PASS

static const struct pass **passes; // an stb array of those that apply

static void rewrite_function(struct function *function) {
    current = function;
    carry_bounds();
    EACH (pass, passes)
        if (pass->function)
            pass->function(function);
    EACH (operation, function->operations) {
        EACH (pass, passes)
            if (pass->operation)
                pass->operation(operation);
        finish_operation(operation);
    }
    finish_frame();
}

// Returns the K rows.
static const char *rewrite_declarations(void) {
    char *rows = NULL;
    EACH (node, program.declarations) {
        struct function *function = function_of(node);
        if (!function)
            continue;
        if (!function->is_needed) {
            if (node == function->node)
                replace(function->body, "{}");
        } else if (function->is_kernel) {
            struct kernel_entry entry = kernel_entry_for(function);
            finish_kernel_declaration(node, function, entry.parameters, entry.code);
            append(&rows, "%s", node == function->node ? entry.row : "");
        } else {
            finish_helper_declaration(node, function);
        }
    }
    return or_empty(rows);
}

static size_t sink_size(void) {
    size_t size = 1;
    for (enum space space = SPACE_GLOBAL; space < SPACES; space++)
        size = round_up(larger(size, sinks[space].size), REPORT_ALIGNMENT);
    return size;
}

static bool rounds_freely(const struct recipe *recipe) {
    return recipe_has_option(recipe, "-cl-fast-relaxed-math") ||
           recipe_has_option(recipe, "-cl-unsafe-math-optimizations") || recipe_has_option(recipe, "-cl-mad-enable");
}

static const char *unit_source(const struct recipe *recipe, ptrdiff_t index) {
    return format_string("#define CLSAN_LINES %zu\n#define CLSAN_TALLIES %zu\n#define CLSAN_SINK_SIZE %zu\n"
                         "#define CLSAN_GENERIC %d\n#define CLSAN_OWN %s\n#define CLSAN_FULL %d\n%s%s",
                         (size_t)larger(line_count(), 1), tallies_per_slot(barrier_count()), sink_size(),
                         recipe->units[index]->has_generic_space, arrlen(recipe->units) > 1 ? "static" : "", is_full,
                         device_code, edited_text(source.unit_starts[index], source.unit_starts[index + 1]));
}

static void choose_passes(void) {
    declare_companion(&bounds_companion);
    for (size_t i = 0; i < COUNT_OF(all_passes); i++)
        if (is_full || !all_passes[i]->needs_full)
            arrput(passes, all_passes[i]);
    EACH (pass, passes)
        if (pass->companion)
            declare_companion(pass->companion);
    // The shadow of local memory is cleared ahead of a barrier.
    EACH (kernel, program.functions)
        if (is_full && kernel->is_kernel && has_local_memory(kernel))
            EACH (function, functions_reached(kernel))
                function->is_among_barriers = true;
}

// A mark has room for only the first numbers.
static void number_shared_memory(void) {
    EACH (variable, program.variables) {
        if (variable->space == SPACE_LOCAL)
            variable_number(variable);
        else if (variable->parameter >= 0 && variable->function->is_kernel && is_pointer(variable->node->type))
            argument_number(variable);
    }
}

const char *checked_program(const struct recipe *recipe, bool wants_full) {
    is_full = wants_full;
    bool has_variables = program_has_lasting_variables();
    if (has_variables)
        add_plain_copies();
    choose_passes();
    number_shared_memory();
    EACH (function, program.functions)
        if (function->is_needed)
            rewrite_function(function);
    const char *kernels = rewrite_declarations();

    char *table = NULL, *reply = NULL;
    append(&table, "R\t%zu\t%u\n%s",
           report_findings_size(larger(line_count(), 1) * miss_kinds(is_full), barrier_count()) +
               REPORT_SLOTS * (size_t)CACHE_LINE + 2 * sink_size(),
           (has_variables ? PROGRAM_HAS_VARIABLES : 0) | (rounds_freely(recipe) ? PROGRAM_ROUNDS_FREELY : 0) |
               (recipe->units[0]->seeks_nans ? PROGRAM_SEEKS_NANS : 0),
           kernels);
    append_tables(&table);
    const char *link_options = recipe->link_options ? format_string(" %s", recipe->link_options) : "";
    append(&reply, FIELD_FORMAT FIELD_FORMAT FIELD_FORMAT, FIELD("checked"), FIELD(table), FIELD(link_options));
    for (ptrdiff_t i = 0; i < arrlen(recipe->units); i++) {
        const char *text = unit_source(recipe, i);
        append(&reply, FIELD_FORMAT FIELD_FORMAT, FIELD(recipe->units[i]->options.driver), FIELD(text));
    }
    return reply;
}
