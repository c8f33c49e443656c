// A mapped source file that exactly fills its page is passed without a length, so it has no terminator.
// rules: host-inaccessible
// expect: clCreateProgramWithSource
#include "case.h"
#include <sys/mman.h>

int main(void) {
    size_t length = sysconf(_SC_PAGESIZE);
    FILE *file = tmpfile();
    fprintf(file, "%-*s", (int)length, "kernel void answer(global int *out) { *out = 42; }");
    fflush(file);
    // Reserving the next page keeps what follows the file the same on every run.
    void *place = mmap(NULL, 2 * length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const char *text = mmap(place, length, PROT_READ, MAP_PRIVATE | MAP_FIXED, fileno(file), 0);

    setup();
    const size_t *lengths = FAULTY_OR_FIXED(NULL, &length);
    cl_program program = clCreateProgramWithSource(context, 1, &text, lengths, NULL); // <- here
    clBuildProgram(program, 1, &device, NULL, NULL, NULL);
    int value = run_once(program, "answer");
    clReleaseProgram(program);
    munmap(place, 2 * length);
    fclose(file);
    return teardown(value == 42);
}
