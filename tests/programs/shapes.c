// shapes FIRST_SEED COUNT: makes up correct kernels with barriers, runs each, and prints whether its results are those
// of a simulation. With SHOW set it also prints their source.
#include "../cases/case.h"

#include <stdbool.h>

enum { WIDTH = 4, HEIGHT = 4, GROUP = WIDTH * HEIGHT, GROUPS = 4, ITEMS = GROUP * GROUPS, LIMIT = 40, DEEPEST = 2 };

#define BARRIER "barrier(CLK_LOCAL_MEM_FENCE); "
#define EACH_ITEM for (unsigned l = 0; l < GROUP; l++)

// A work-group, whose items all take each statement before any takes the next.
struct group {
    unsigned number, value[GROUP], *out;
    bool has_returned;
};

enum kind {
    ADD_INPUT,
    SUM_INPUTS,
    ROTATE,
    REDUCE,
    NEIGHBOURS,
    MIRROR,
    LEAVE,
    STORE,
    VECTORS,
    STRUCTS,
    COUNT_UP,
    OWN_SWITCH,
    CHOOSE,
    IF,
    LOOP,
    LOOP_WITH_BREAK,
    SWITCH,
    KINDS
};

struct statement {
    enum kind kind;
    unsigned number, own, common;
    struct statement *body, *other_body, *next;
};

static unsigned input(unsigned index) {
    return 7 * index + 1;
}

// Conditions that differ within a group.
static const char *const own_conditions[] = {"i < n", "l == 0", "get_local_id(1) < 2", "v & 1"};

static bool own_holds(const struct statement *statement, const struct group *group, unsigned l) {
    return (bool[]){group->number * GROUP + l < LIMIT, l == 0, l / WIDTH < 2, group->value[l] & 1}[statement->own];
}

// Those that do not, although the last two look as if they might.
static const char *const common_conditions[] = {"n > 0", "g * 16 < n", "g != 1", "i / 16 != 2", "in[i - l] < 200"};

static bool common_holds(const struct statement *statement, unsigned g) {
    return (bool[]){true, g * GROUP < LIMIT, g != 1, g != 2, input(g * GROUP) < 200}[statement->common];
}

static struct statement *make_block(int depth) {
    struct statement *first = NULL;
    for (long count = 2 + lrand48() % 2; count--;) {
        struct statement *statement = calloc(1, sizeof *statement);
        statement->kind = lrand48() % (depth < DEEPEST ? KINDS : IF);
        statement->number = 1 + lrand48() % 8;
        statement->own = lrand48() % (sizeof own_conditions / sizeof *own_conditions);
        statement->common = lrand48() % (sizeof common_conditions / sizeof *common_conditions);
        statement->body = statement->kind >= IF ? make_block(depth + 1) : NULL;
        statement->other_body = statement->kind == SWITCH ? make_block(depth + 1) : NULL;
        statement->next = first;
        first = statement;
    }
    return first;
}

// In these, # is the statement's number, ? its own condition, $ its common one, and @ and ~ its bodies.
static const char *const forms[KINDS] = {
    [ADD_INPUT] = "if (?) v = v * 3 + in[(i + #) % 64];",
    [SUM_INPUTS] = "for (uint j = l; j < n; j += 16) v += in[j];",
    [ROTATE] = "s[l] = v; " BARRIER "v += s[(l + #) % 16]; " BARRIER,
    [REDUCE] =
        "s[l] = v; " BARRIER "for (uint d = get_local_size(0) * 2; d; d /= 2) { if (l < d) s[l] += s[l + d]; " BARRIER
        "} v ^= s[0]; " BARRIER,
    [NEIGHBOURS] = "s[l] = v; " BARRIER "v = neighbours(s, l); " BARRIER,
    [MIRROR] = "v += mirrored(s, l, v);",
    [LEAVE] = "if (!($)) return;",
    [STORE] = "if (?) out[i] += v;",
    [VECTORS] = "{ uint4 four = vload4(l, in); v += four.y + four.w; }",
    [STRUCTS] = "{ pair two[2] = {{v, 1}, {#, v}}; v += two[l & 1].second; }",
    [COUNT_UP] = "if (l == 0) s[0] = 0; " BARRIER "if (?) atomic_add(s, #); " BARRIER "v += s[0]; " BARRIER,
    [OWN_SWITCH] = "switch (l % 3) { case 0: v += in[l]; break; case 1: v *= 5; default: v++; }",
    [CHOOSE] = "s[l] = v; " BARRIER "if (l < 8) v = EITHER(s[l], s[l + #]); " BARRIER,
    [IF] = "if ($) {@}",
    [LOOP] = "for (uint r = 0; r < n / 20; r++) {@}",
    [LOOP_WITH_BREAK] = "for (uint r = 0; r < n; r++) { " BARRIER "@ if (r + i / 64 == 1) break; }",
    [SWITCH] = "switch (g & 1) { case 0: {@} break; default: {~} }",
};

static void write_block(FILE *source, const struct statement *statement) {
    for (; statement; statement = statement->next) {
        fputc('\n', source);
        for (const char *at = forms[statement->kind]; *at; at++) {
            if (*at == '#')
                fprintf(source, "%u", statement->number);
            else if (*at == '?' || *at == '$')
                fputs(*at == '?' ? own_conditions[statement->own] : common_conditions[statement->common], source);
            else if (*at == '@' || *at == '~')
                write_block(source, *at == '@' ? statement->body : statement->other_body);
            else
                fputc(*at, source);
        }
    }
}

// What one item's value is after a statement that has no body.
static unsigned value_after(const struct statement *statement, const struct group *group, unsigned l) {
    const unsigned *all = group->value;
    unsigned v = all[l], number = statement->number, sum = 0;
    switch (statement->kind) {
    case ADD_INPUT:
        return own_holds(statement, group, l) ? v * 3 + input((group->number * GROUP + l + number) % ITEMS) : v;
    case SUM_INPUTS:
        for (unsigned j = l; j < LIMIT; j += GROUP)
            v += input(j);
        return v;
    case ROTATE:
        return v + all[(l + number) % GROUP];
    case REDUCE:
    case COUNT_UP:
        for (unsigned other = 0; other < GROUP; other++)
            sum += statement->kind == REDUCE ? all[other] : own_holds(statement, group, other) * number;
        return statement->kind == REDUCE ? v ^ sum : v + sum;
    case NEIGHBOURS:
        return v + all[(l + 1) % GROUP] + all[(l + 2) % GROUP];
    case MIRROR:
        return v + all[GROUP - 1 - l];
    case VECTORS:
        return v + input(4 * l + 1) + input(4 * l + 3);
    case STRUCTS:
        return v + (l & 1 ? v : 1);
    case OWN_SWITCH:
        return l % 3 == 0 ? v + input(l) : l % 3 == 1 ? v * 5 + 1 : v + 1;
    case CHOOSE:
        return l >= 8 ? v : v & 1 || all[l + number] & 2 ? v + all[l + number] : abs((int)(v % 9) - 4);
    default:
        return v;
    }
}

static void simulate(const struct statement *statement, struct group *group) {
    for (; statement && !group->has_returned; statement = statement->next) {
        struct group before = *group;
        EACH_ITEM {
            group->value[l] = value_after(statement, &before, l);
            group->out[l] += statement->kind == STORE && own_holds(statement, &before, l) ? before.value[l] : 0;
        }
        group->has_returned = statement->kind == LEAVE && !common_holds(statement, group->number);
        int turns = statement->kind == LOOP || statement->kind == LOOP_WITH_BREAK ? LIMIT / 20
                    : statement->kind == IF ? common_holds(statement, group->number)
                                            : 1;
        while (turns--)
            simulate(statement->kind == SWITCH && group->number & 1 ? statement->other_body : statement->body, group);
    }
}

static char *source_for(const struct statement *block) {
    char *text;
    size_t size;
    FILE *source = open_memstream(&text, &size);
    fputs("#define EITHER(a, b) (a & 1 || b & 2 ? a + b : abs((int)(a % 9) - 4))\n"
          "typedef struct { uint first, second; } pair;\n"
          "static uint neighbours(local const uint *s, uint l) { uint r = 0; for (uint j = 0; j < 3; j++) r += s[(l + "
          "j) % 16]; return r; }\n"
          "uint mirrored(local uint *s, uint l, uint v) { s[l] = v; " BARRIER "v = s[15 - l]; " BARRIER "return v; }\n"
          "kernel void shape(global uint *out, global const uint *in, uint n) { local uint s[16];\n"
          "uint l = get_local_id(1) * 4 + get_local_id(0), g = get_group_id(1) * 2 + get_group_id(0), i = g * 16 + l, "
          "v = l + 1;",
          source);
    write_block(source, block);
    fputs("\nif (i < n) out[i] += v; }\n", source);
    fclose(source);
    return text;
}

static void run_on_device(const char *source, unsigned *out) {
    unsigned in[ITEMS], limit = LIMIT;
    for (unsigned i = 0; i < ITEMS; i++)
        in[i] = input(i);
    cl_kernel kernel = build_kernel(source, "shape");
    cl_mem buffers[] = {clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof in, out, NULL),
                        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof in, in, NULL)};
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[0]);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[1]);
    clSetKernelArg(kernel, 2, sizeof limit, &limit);
    require(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){2 * (size_t)WIDTH, 2 * (size_t)HEIGHT},
                                   (size_t[]){WIDTH, HEIGHT}, 0, NULL, NULL));
    require(clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, sizeof in, out, 0, NULL, NULL));
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    clReleaseKernel(kernel);
}

static bool is_right(long seed) {
    unsigned expected[ITEMS] = {0}, found[ITEMS] = {0};
    srand48(seed);
    const struct statement *block = make_block(0);
    for (unsigned number = 0; number < GROUPS; number++) {
        struct group group = {.number = number, .out = expected + (size_t)number * GROUP};
        EACH_ITEM {
            group.value[l] = l + 1;
        }
        simulate(block, &group);
        EACH_ITEM {
            group.out[l] += !group.has_returned && number * GROUP + l < LIMIT ? group.value[l] : 0;
        }
    }
    char *source = source_for(block);
    if (getenv("SHOW"))
        puts(source);
    run_on_device(source, found);
    free(source);
    return memcmp(found, expected, sizeof found) == 0;
}

int main(int count, char **arguments) {
    require(count != 3);
    setup();
    setlinebuf(stdout);
    for (long seed = strtol(arguments[1], NULL, 10), end = seed + strtol(arguments[2], NULL, 10); seed < end; seed++)
        printf("%ld %s\n", seed, is_right(seed) ? "right" : "wrong");
    return teardown(1);
}
