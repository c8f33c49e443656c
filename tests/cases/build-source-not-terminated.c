// Source text is read into a heap block with no room for a terminator and passed without a length.
// rules: host-overflow
// expect: clCreateProgramWithSource
// expect: \b1240\b
#include "case.h"

int main(void) {
    FILE *file = tmpfile();
    fprintf(file, "%-1239s\n", "kernel void answer(global int *out) { *out = 42; }");
    size_t length = ftell(file);
    rewind(file);
    setup();
    char *text = FAULTY_OR_FIXED(malloc(length), calloc(length + 1, 1));
    fread(text, 1, length, file);
    fclose(file);
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&text, NULL, NULL); // <- here
    clBuildProgram(program, 1, &device, NULL, NULL, NULL);
    int value = run_once(program, "answer");
    clReleaseProgram(program);
    free(text);
    return teardown(value == 42);
}
