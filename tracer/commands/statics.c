// clsan statics PATH BUILD_ID
#include "commands/commands.h"
#include "symbols/variables.h"

int statics_command(int count, char **arguments) {
    Dwfl_Module *module = count == 3 ? open_module(arguments[1], arguments[2]) : NULL;
    if (module)
        print_static_variables(module);
    return EXIT_SUCCESS;
}
