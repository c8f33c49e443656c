#include "entry/extensions.h"

#include "base/linker.h"
#include "entry/intercept.h"

static unsigned blind_spots_of(const char *name) {
    if (starts_with(name, "clIcd") ||
        (starts_with(name, "clGet") && (strstr(name, "Info") || strstr(name, "Suggested"))))
        return 0;
    // These record into a command buffer, whose enqueue clsan does see.
    if (starts_with(name, "clCommand") || starts_with(name, "clUpdateMutableCommands") ||
        starts_with(name, "clSetContentSize"))
        return BLIND_TO_CONTENTS;
    return BLIND_TO_EVERYTHING;
}

static COLD void wrap_extension(struct call *call, bool for_platform) {
    const char *name = CALL_POINTER(call, "name");
    enum function function = name ? function_named(name) : FUNCTIONS;
    if (function == FUNCTIONS) {
        blind_spots |= name ? blind_spots_of(name) : 0;
    } else if (!linker_is_clsan((void *)call->result)) {
        driver_bind_extension(for_platform ? call->args.clGetExtensionFunctionAddressForPlatform.platform : NULL,
                              function, (void *)call->result);
        call->result = (uintptr_t)wrapper_for(ROUTE_EXTENSION, function);
    }
}

STAGE void extensions_after(struct call *call, const struct function_row *row) {
    bool for_platform = row->function == FN_clGetExtensionFunctionAddressForPlatform;
    if ((for_platform || row->function == FN_clGetExtensionFunctionAddress) && call->result)
        wrap_extension(call, for_platform);
}
