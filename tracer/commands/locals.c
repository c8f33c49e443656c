// clsan locals PATH BUILD_ID ADDRESS
#include "commands/commands.h"
#include "symbols/variables.h"

int locals_command(int count, char **arguments) {
    Dwfl_Module *module = count == 4 ? open_module(arguments[1], arguments[2]) : NULL;
    if (module)
        print_local_variables(module, strtoull(arguments[3], NULL, 0));
    return EXIT_SUCCESS;
}
