// Runs a fuzz target on each file that is named.
#include "target.h"

#include <stdio.h>

int main(int count, char **paths) {
    static uint8_t data[MIB];
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "r");
        if (!file)
            return EXIT_FAILURE;
        LLVMFuzzerTestOneInput(data, fread(data, 1, sizeof data, file));
        fclose(file);
    }
    printf("\n%d replayed\n", count - 1);
    return EXIT_SUCCESS;
}
