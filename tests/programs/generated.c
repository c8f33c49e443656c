// generated SEED: makes up a program of kernels, each with one bad access or none, and runs them. For each it prints
// "KERNEL VERB OBJECT[INDEX] LINE" if it is faulty, and a checksum of its results if it is not.
#include "../cases/case.h"

#include <stdbool.h>

enum { KERNELS = 12, STATEMENTS = 6, GROUP = 4, LENGTH = 16, HELPERS_LINE = 3, FIRST_KERNEL_LINE = 5 };

static const struct array {
    const char *name, *space;
    bool is_writable;
} arrays[] = {{"cells", "global", true}, {"table", "constant", false}, {"scratch", "local", true},
              {"tile", "local", true},   {"own", "private", true},     {"fixed", "constant", false}};

// In these, @ is the array, $ its address space and ~ the index.
static const char *const reads[] = {
    "sum += @[~];",
    "sum ^= *(@ + ~ + 9 - 9);",
    "{ $ int *p = @ + 3; p -= 2; sum += p[~ - 1]; }",
    "sum += load_$(@ - 5, ~ + 5);",
    "sum += *step_$(step_$(@, 100), ~ - 100);",
    "sum += ((($ int *)(($ char *)@ + 4 * (~)))[0]);",
    "sum += AT(@, ~);",
    "sum += (($ struct boxed *)@)[~].value;",
    "sum += (zero ? ($ int *)0 : @)[~];",
    "{ $ int *p = &@[~]; for (int k = 0; k <= zero; k++) sum += *p++; }",
};
static const char *const writes[] = {
    "@[~] = sum;",
    "AT(@, ~) += 3;",
    "(*step_$(@, ~))++;",
    "(($ struct boxed *)@ + (~))->value = sum;",
    "{ $ int *p, *q = p = @; q += ~; *q = p[0]; }",
};

static size_t pick(size_t choices) {
    return lrand48() % choices;
}

static void write_statement(FILE *source, const char *form, const struct array *array, int index) {
    fputs("    ", source);
    for (; *form; form++) {
        if (*form == '~')
            fprintf(source, "(zero + %d)", index);
        else if (*form == '@' || *form == '$')
            fputs(*form == '@' ? array->name : array->space, source);
        else
            fputc(*form, source);
    }
    fputc('\n', source);
}

// Returns whether it is faulty.
static bool write_kernel(FILE *source, int number, int *line) {
    static const int bad_indices[] = {-1, -3, LENGTH, LENGTH + 1, LENGTH + 40, 100000};
    size_t faulty_statement = pick(2 * (size_t)STATEMENTS);
    fprintf(source,
            "kernel void k%1$d(global int *cells, constant int *table, local int *scratch, int zero) {"
            " local int tile[%2$d]; int own[%2$d], sum = 1; if (get_local_id(0)) return;"
            " for (int i = 0; i < %2$d; i++) own[i] = tile[i] = scratch[i] = i * i;\n",
            number, LENGTH);
    for (size_t i = 0; i < STATEMENTS; i++) {
        const struct array *array = &arrays[pick(sizeof arrays / sizeof *arrays)];
        bool is_write = array->is_writable && pick(2);
        int index = i == faulty_statement ? bad_indices[pick(6)]
                    : pick(2)             ? (int)pick(LENGTH)
                                          : (int)pick(2) * (LENGTH - 1);
        const char *form =
            is_write ? writes[pick(sizeof writes / sizeof *writes)] : reads[pick(sizeof reads / sizeof *reads)];
        write_statement(source, form, array, index);
        if (i == faulty_statement)
            printf("k%d %s %s[%d] %d\n", number, is_write ? "writes" : "reads", array->name, index,
                   strstr(form, "load_") ? HELPERS_LINE : *line + 1 + (int)i);
    }
    fprintf(source, "    for (int i = 0; i < %d; i++) cells[i] += sum + own[i] + 3 * tile[i] + 5 * scratch[i]; }\n",
            LENGTH);
    *line += STATEMENTS + 2;
    return faulty_statement < STATEMENTS;
}

static void run(cl_program program, int number, bool is_faulty) {
    char name[16];
    size_t items = GROUP;
    snprintf(name, sizeof name, "k%d", number);
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    cl_mem buffers[] = {ramp_buffer(LENGTH), ramp_buffer(LENGTH)};
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[0]);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[1]);
    clSetKernelArg(kernel, 2, LENGTH * sizeof(int), NULL);
    clSetKernelArg(kernel, 3, sizeof(int), &(int){0});
    // Without checks, a faulty kernel could do anything.
    if (!is_faulty || !getenv("ONLY_CORRECT"))
        require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
    unsigned checksum = 0;
    for (size_t i = 0; i < LENGTH; i++)
        checksum = checksum * 31 + int_at(buffers[0], i);
    if (!is_faulty)
        printf("k%d gives %u\n", number, checksum);
}

int main(int count, char **arguments) {
    char *text;
    size_t size;
    bool is_faulty[KERNELS];
    int line = FIRST_KERNEL_LINE;
    FILE *source = open_memstream(&text, &size);
    srand48(count > 1 ? strtol(arguments[1], NULL, 10) : 0);
    fprintf(source,
            "#define AT(array, index) array[index]\n"
            "#define HELPERS(space) int load_##space(space int *p, int i) { return p[i]; } space int "
            "*step_##space(space int *p, int n) { return p + n; }\n"
            "HELPERS(global) HELPERS(constant) HELPERS(local) HELPERS(private)\n"
            "struct boxed { int value; }; constant int fixed[%d] = {4, 5, 6};\n",
            LENGTH);
    for (int i = 0; i < KERNELS; i++)
        is_faulty[i] = write_kernel(source, i, &line);
    fclose(source);
    setup();
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&text, NULL, NULL);
    require(clBuildProgram(program, 0, NULL, getenv("BUILD_OPTIONS"), NULL, NULL));
    for (int i = 0; i < KERNELS; i++)
        run(program, i, is_faulty[i]);
    free(text);
    return teardown(1);
}
