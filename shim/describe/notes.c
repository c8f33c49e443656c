#include "describe/notes.h"

#include "base/options.h"
#include "describe/encoding.h"

#include <stdio.h>

enum { MOST_PENDING_SHOWN = 8 };

struct sizes_text sizes_text(const size_t *sizes, size_t count) {
    struct sizes_text result;
    struct text text = text_over(result.text, sizeof result.text);
    for (size_t i = 0; i < count; i++) {
        text_separate(&text, " x ");
        text_add(&text, "%zu", sizes[i]);
    }
    return result;
}

static void add_memory(struct text *text, const struct object *object) {
    const struct memory *memory = &object->memory;
    if (object->kind == OBJECT_IMAGE && memory->image.extent[0])
        text_add(text, "%s pixels of %zu bytes",
                 sizes_text(memory->image.extent, memory->image.extent[2] > 1 ? 3 : 2).text, memory->image.pixel_size);
    else
        text_add(text, "%zu bytes", memory->size);
    if (object->parent)
        text_add(text, " at offset %zu of %s", memory->root_offset, object_name(memory->root).text);
    text_add(text, ", %s", value_name(NAMES_MEM_FLAGS, memory->flags ? memory->flags : CL_MEM_READ_WRITE).text);
}

void finding_note_object(struct finding *finding, const struct object *object) {
    if (!finding || !object)
        return;
    LOCAL_TEXT(text, 1024);
    if (object_is_memory(object))
        add_memory(&text, object);
    else if (object->kind == OBJECT_KERNEL)
        text_add(&text, "%s", object->kernel.signature->name->text);
    else if (object->kind == OBJECT_DEVICE)
        text_add(&text, "%s", object->device.name->text);
    else if (object->kind == OBJECT_EVENT && object->event.is_user)
        text_add(&text, "a user event");
    if (object->created) {
        text_separate(&text, ", ");
        text_add(&text, "created at %s", site_location(object->created));
    }
    if (object->released && !object->references)
        text_add(&text, ", %s at %s", object->kind == OBJECT_SVM ? "freed" : "last released",
                 site_location(object->released));
    if (text.length)
        finding_note(finding, object_name(object).text, "%s", text.data);
}

static void note_capture(struct finding *finding, const struct command *command) {
    if (command && command->capture && finding_is_shown(finding)) {
        ((struct command *)command)->is_in_finding = true;
        finding_note(finding, "replay", "clsan replay %s", command->capture);
    }
}

void finding_note_call(struct finding *finding, const char *label, struct call *call) {
    if (!finding)
        return;
    LOCAL_TEXT(text, 2048);
    const struct encoder *arguments = call_arguments(call, call->row);
    finding_involves(finding, call->row->name, call->kernel ? call_kernel_name(call) : NULL);
    add_encoded_call(&text, call->function, call->kernel ? call->kernel->kernel.signature : NULL, arguments->start,
                     encoded_size(arguments));
    finding_note(finding, label, "%s", text.data);
    call->has_finding |= finding_is_shown(finding);
    note_capture(finding, call->command);
}

void finding_note_command(struct finding *finding, const char *label, const struct command *command) {
    if (!finding)
        return;
    LOCAL_TEXT(text, 2048);
    finding_involves(finding, function_rows[command->function].name,
                     command->signature ? command->signature->name->text : NULL);
    add_encoded_call(&text, command->function, command->signature, command->encoded, command->encoded_size);
    finding_note(finding, label, "%s, enqueued at %s", text.data, site_location(command->site));
    note_capture(finding, command);
}

void finding_note_pending(struct finding *finding, const char *label, const struct object *queue) {
    LIST_EACH (struct object, busy, &busy_queues, queue.link) {
        size_t shown = 0, left_out = 0;
        LIST_EACH (struct command, command, &busy->queue.pending, link) {
            if ((queue && busy != queue) || command_was_seen_to_end(command))
                continue;
            // In a long backlog either end may be the one that is running.
            if (shown < MOST_PENDING_SHOWN || !command->link.next) {
                if (left_out)
                    finding_note(finding, "", "and %zu more, then", left_out);
                finding_note_command(finding, shown++ ? "" : label, command);
            } else {
                left_out++;
            }
        }
    }
}

struct command_name command_name(const struct command *command) {
    struct command_name name;
    if (command->signature)
        snprintf(name.text, sizeof name.text, "kernel %s", command->signature->name->text);
    else
        snprintf(name.text, sizeof name.text, "%s", function_rows[command->function].name);
    return name;
}

void finding_note_exact_checks(struct finding *finding, const struct command *launch) {
    if (!options_check_inside_kernels() && launch && launch->kernel && launch->kernel->parent->program.recipes)
        finding_note(finding, "more",
                     "the option kernels=exact gives the kernel's line and work-item for a bad access");
}

struct command_name user_name(const struct command *command, int argument) {
    struct command_name name = command_name(command);
    struct text text = {name.text, sizeof name.text, strlen(name.text)};
    const struct signature *signature = command->signature;
    if (signature && *signature->parameters[argument].name->text)
        text_add(&text, ", through %s,", signature->parameters[argument].name->text);
    else if (signature)
        text_add(&text, ", through argument %d,", argument);
    return name;
}
