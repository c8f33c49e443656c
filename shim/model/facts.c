#include "model/facts.h"

#include "base/arena.h"
#include "base/fields.h"
#include "base/helper.h"
#include "base/process.h"
#include "base/text.h"
#include "record/ledger.h"

enum { KERNEL_MAY_ASK = 2, KERNEL_ASKS, KERNEL_BOUND };
enum { COLUMN_USES, COLUMN_READS, COLUMN_WRITES, COLUMN_FIRST_READS, COLUMN_SIZE, COLUMN_TYPE, COLUMN_FUNCTIONS };

// Shared by the recipes that are the same.
struct reading {
    struct table_entry entry;
    unsigned users, waiters;
    struct helper_job *job;
    char *reply;
    const char *table;
};

static struct table readings;

static void take_reply(struct reading *reading, char *reply) {
    reading->reply = reply;
    const char *verdict = take_field(&reply), *table = take_field(&reply);
    reading->table = verdict && table && strcmp(verdict, "facts") == 0 ? table : "";
}

struct reading *reading_begin(const struct recipe *recipe) {
    char path[PATH_MAX];
    struct cache_entry entry;
    if (!helper_path(REWRITER, path) || !reply_entry(&entry, process.cache_folder, path, "facts",
                                                     recipe->device->device.description->text, "", recipe->text)) {
        ledger_add(LEDGER_NO_CLANG, "");
        return NULL;
    }
    struct reading *reading = (struct reading *)table_find(&readings, entry.key.words[1]);
    if (reading)
        return reading->users++, reading;
    reading = arena_allocate(sizeof *reading);
    *reading = (struct reading){.entry.key = entry.key.words[1], .users = 1};
    char *reply = cache_read(&entry, arena_allocate);
    if (!reply) {
        char *request = rewriter_request("facts", recipe->device, "", recipe->time_ns, recipe->text);
        reading->job = helper_start(REWRITER, request);
        arena_free(request);
    }
    if (!reading->job)
        take_reply(reading, reply);
    table_insert(&readings, &reading->entry);
    return reading;
}

void reading_let_go(struct reading *reading) {
    if (!reading || --reading->users)
        return;
    table_remove(&readings, &reading->entry);
    if (reading->job)
        helper_let_go(reading->job);
    arena_free(reading->reply);
    arena_free(reading);
}

static void await(struct reading *reading) {
    reading->waiters++;
    char *reply = helper_await(reading->job);
    if (!reply)
        ledger_add(LEDGER_NO_CLANG, "");
    if (reading->table)
        arena_free(reply);
    else
        take_reply(reading, reply);
    if (!--reading->waiters) {
        helper_let_go(reading->job);
        reading->job = NULL;
    }
}

// A copy of the rows from the one that starts so, up to one with the letter K.
static char *copy_rows(const struct recipe *recipe, const char *start) {
    struct reading *reading = recipe ? recipe->reading : NULL;
    if (!reading)
        return arena_copy_string("");
    reading->users++;
    if (!reading->table)
        await(reading);
    const char *first = reading->table;
    while (*first && !starts_with(first, start))
        first = next_line(first);
    const char *end = *start ? next_line(first) : first;
    while (*end && *end != 'K')
        end = next_line(end);
    char *rows = memcpy(arena_allocate(end - first + 1), first, end - first);
    reading_let_go(reading);
    return rows;
}

char *program_rows_of(const struct object *program, const struct object *device) {
    return copy_rows(recipe_for(program, device, UINT32_MAX), "");
}

// NULL if there are none, or the devices differ.
static char *kernel_rows(const struct signature *signature, const struct object *program, const char *name) {
    LOCAL_TEXT(start, 1024);
    text_add(&start, "K\t%s\t%zu\t", name, signature->count);
    char *agreed = NULL;
    for (size_t i = 0; program->context && i < program->context->held_count; i++) {
        const struct recipe *recipe = recipe_for(program, program->context->held[i], signature->build);
        if (!recipe)
            continue;
        char *rows = copy_rows(recipe, start.data);
        bool differs = !*rows || (agreed && strcmp(agreed, rows) != 0);
        arena_free(agreed);
        agreed = rows;
        if (differs)
            return arena_free(rows), NULL;
    }
    return agreed;
}

static void learn_parameter(struct kernel_parameter *parameter, const struct row *row) {
    parameter->facts =
        (struct parameter_facts){row_number(row, COLUMN_USES),   row_number(row, COLUMN_READS),
                                 row_number(row, COLUMN_WRITES), row_number(row, COLUMN_FIRST_READS),
                                 row_number(row, COLUMN_SIZE),   intern(row->columns[COLUMN_FUNCTIONS])->text};
    if (parameter->kind == PARAMETER_BUFFER && parameter->is_const && !(parameter->facts.uses & USE_MAY_WRITE))
        parameter->is_read_only = true;
    if (!parameter->data_type)
        parameter->data_type = data_type_from(row->columns[COLUMN_TYPE]);
    if (parameter->kind == PARAMETER_VALUE && parameter->data_type && parameter->data_type->is_struct)
        parameter->size = parameter->facts.size;
}

void signature_learn_facts(struct signature *signature, const struct object *program) {
    char *rows = kernel_rows(signature, program, signature->driver_name->text);
    if (rows)
        signature->name = signature->driver_name;
    else if (signature->name != signature->driver_name)
        rows = kernel_rows(signature, program, signature->name->text);
    char *rest = rows;
    struct rows kernel = take_rows(&rest, 'K', MOST_COLUMNS), parameters = take_rows(&rest, 'P', MOST_COLUMNS);
    if ((signature->has_facts = kernel.count && parameters.count == signature->count)) {
        signature->may_ask = row_number(kernel.rows, KERNEL_MAY_ASK);
        signature->asks = row_number(kernel.rows, KERNEL_ASKS);
        signature->bound = smaller(row_number(kernel.rows, KERNEL_BOUND), signature->count);
    }
    for (size_t i = 0; signature->has_facts && i < signature->count; i++)
        learn_parameter(&signature->parameters[i], &parameters.rows[i]);
    arena_free(kernel.rows);
    arena_free(parameters.rows);
    arena_free(rows);
}
