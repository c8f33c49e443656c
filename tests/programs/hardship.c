// hardship KIND: makes life hard for clsan once OpenCL is under way, then launches a lot, makes a mistake and prints a
// result.
#include "../cases/case.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

// The heap keeps room for the driver, so that only new mappings fail.
static void exhaust_address_space(void) {
    enum { BLOCKS = 20000 };
    static void *blocks[BLOCKS + 1];
    for (int i = 0; i <= BLOCKS; i++)
        blocks[i] = malloc(8192);
    for (int i = 0; i < BLOCKS; i++)
        free(blocks[i]);
    setrlimit(RLIMIT_AS, &(struct rlimit){1, RLIM_INFINITY});
}

static void limit_descriptors(rlim_t count) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = count;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static void impose(const char *kind) {
    if (strcmp(kind, "vanished") == 0)
        require(system("rm -r traces"));
    else if (strcmp(kind, "away") == 0)
        require(rename("traces", "elsewhere"));
    else if (strcmp(kind, "shell") == 0)
        require(system(getenv("COMMAND")));
    else if (strcmp(kind, "no-descriptors-for-a-while") == 0)
        limit_descriptors(0);
    else if (strcmp(kind, "file-size") == 0)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, 100000});
    else if (strcmp(kind, "address-space") == 0 || strcmp(kind, "hoard") == 0)
        exhaust_address_space();
    else if (strcmp(kind, "no-stderr") == 0)
        close(STDERR_FILENO);
    else if (strcmp(kind, "descriptors") == 0 && setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}) == 0)
        while (open("/dev/null", O_RDONLY) >= 0)
            continue;
}

static void relieve(const char *kind) {
    if (strcmp(kind, "away") == 0)
        require(rename("elsewhere", "traces"));
    else if (strcmp(kind, "no-descriptors-for-a-while") == 0)
        limit_descriptors(64);
}

int main(int count, char **arguments) {
    const char *kind = count > 1 ? arguments[1] : "";
    size_t one = 1;
    setup();
    cl_kernel kernel = build_kernel("kernel void add_one(global int *cell) { ++*cell; }", "add_one");
    cl_mem cell = ramp_buffer(1);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &cell);
    for (int i = 0; i < 20000; i++) {
        require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
        if (i % 100 == 0)
            clFinish(queue);
        if (i == 100)
            impose(kind);
        if (i == 10000)
            relieve(kind);
    }
    for (int i = 0; i < 150000 && strcmp(kind, "hoard") == 0; i++)
        require(!clCreateUserEvent(context, NULL));
    printf("%d %d\n", int_at(cell, 0), int_at(cell, 1));
    return 0;
}
