// The host's memory behind each kind of pointer.
#include "scenario.h"

#include <malloc.h>
#include <ucontext.h>

#define SHORT (BYTES - PICK(1, 0))
#define OF_SHORT_BLOCK "reads 1024 bytes from a 1023-byte heap block"

static void upload_and_free(void *block) {
    WRITE(ramp_buffer(COUNT), BYTES, block);
    free(block);
}

FAULT(short_calloc, "host-overflow", OF_SHORT_BLOCK) {
    upload_and_free(calloc(SHORT, 1));
}

FAULT(short_after_realloc, "host-overflow", OF_SHORT_BLOCK) {
    upload_and_free(realloc(malloc(1 << 20), SHORT)); // NOLINT(*-realloc-usage)
}

FAULT(short_reallocarray, "host-overflow", OF_SHORT_BLOCK) {
    upload_and_free(reallocarray(NULL, SHORT, 1));
}

FAULT(short_memalign, "host-overflow", OF_SHORT_BLOCK) {
    upload_and_free(memalign(256, SHORT));
}

FAULT(short_posix_memalign, "host-overflow", OF_SHORT_BLOCK) {
    void *block;
    require(posix_memalign(&block, 4096, SHORT));
    upload_and_free(block);
}

FAULT(short_aligned_alloc, "host-overflow", "from a 960-byte heap block") {
    upload_and_free(aligned_alloc(64, PICK(960, BYTES)));
}

FAULT(short_valloc, "host-overflow", OF_SHORT_BLOCK) {
    upload_and_free(valloc(SHORT));
}

FAULT(interior_of_huge_block, "host-overflow", "writes 1024 bytes to offset 99998977 of a 100000000-byte heap block") {
    char *block = malloc(100000000);
    READ(ramp_buffer(COUNT), BYTES, block + 100000000 - SHORT);
    free(block);
}

FAULT(short_block_for_new_buffer, "host-overflow", "clCreateBuffer " OF_SHORT_BLOCK ".*CL_INVALID_HOST_PTR") {
    void *block = calloc(SHORT, 1);
    clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, block, NULL);
    free(block);
}

FAULT(address_of_pointer, "host-overflow", "8-byte stack variable values.*leave out the &") {
    int *values = ramp(COUNT);
    WRITE(ramp_buffer(COUNT), BYTES, PICK(&values, values));
    free(values);
}

FAULT(static_row_table, "host-overflow", "32-byte static variable rows.*holds 4 pointers") {
    static int *rows[4], cells[COUNT];
    for (size_t i = 0; i < 4; i++)
        rows[i] = cells + i * COUNT / 4;
    WRITE(ramp_buffer(COUNT), BYTES, PICK(rows, rows[0]));
}

static void read_all(void *into) {
    READ(ramp_buffer(COUNT), BYTES, into);
}

FAULT(short_array_in_outer_frame, "host-overflow", "writes 1024 bytes to the 1020-byte stack variable results") {
    int results[PICK(COUNT - 1, COUNT)];
    read_all(results);
}

FAULT(freed_block, "host-freed", "from a freed 1024-byte heap block") {
    cl_mem buffer = ramp_buffer(COUNT);
    WRITE(buffer, 4, "warm");
    int *values = ramp(COUNT);
    PICK(free(values), (void)0);
    WRITE(buffer, BYTES, values);
    PICK((void)0, free(values));
}

FAULT(freed_huge_block, "host-freed", "freed 67108864-byte heap block") {
    cl_mem buffer = ramp_buffer(COUNT);
    WRITE(buffer, 4, "warm");
    char *block = calloc(64 << 20, 1);
    PICK(free(block), (void)0);
    WRITE(buffer, BYTES, block);
    PICK((void)0, free(block));
}

FAULT(unmapped_after_use, "host-inaccessible", "after 512 bytes runs into unmapped memory") {
    cl_mem buffer = ramp_buffer(COUNT);
    size_t page = getpagesize();
    char *pages = map_pages(3 * page, PROT_READ);
    WRITE(buffer, BYTES, pages + page - 512);
    munmap(pages + PICK(1, 2) * page, page);
    WRITE(buffer, BYTES, pages + page - 512);
}

FAULT(slices_of_a_block_that_has_shrunk, "host-overflow", "offset 65536 of a 66000-byte heap block") {
    cl_mem buffer = ramp_buffer(COUNT);
    char *block = calloc(100000, 1);
    WRITE(buffer, BYTES, block + 65536);
    block = realloc(block, PICK(66000, 70000));
    WRITE(buffer, BYTES, block + 65536);
    free(block);
}

FAULT(read_into_constant, "host-inaccessible", "writes 1024 bytes to read-only memory") {
    static PICK(const, ) int table[COUNT] = {1};
    read_all((void *)table);
}

FAULT(rectangle_past_host_block, "host-overflow", "clEnqueueReadBufferRect writes 1040 bytes to a 1024-byte") {
    int *values = ramp(COUNT);
    size_t zero[3] = {0}, region[3] = {16, PICK(9, 8), 1};
    clEnqueueReadBufferRect(queue, ramp_buffer(COUNT), CL_TRUE, zero, zero, region, 0, 0, 128, 0, values, 0, NULL,
                            NULL);
    free(values);
}

FAULT(image_rows_past_host_block, "host-overflow", "clEnqueueWriteImage reads 1084 bytes") {
    int *pixels = ramp(COUNT);
    size_t zero[3] = {0}, region[3] = {16, 16, 1};
    clEnqueueWriteImage(queue, new_image(0, 16, 16, NULL), CL_TRUE, zero, region, PICK(68, 64), 0, pixels, 0, NULL,
                        NULL);
    free(pixels);
}

FAULT(region_of_two_sizes, "host-overflow", "reads 24 bytes from the 16-byte stack variable region") {
    size_t zero[3] = {0}, region[PICK(2, 3)] = {16, 16, PICK(, 1)};
    clEnqueueFillImage(queue, new_image(0, 16, 16, NULL), (cl_uint[4]){0}, zero, region, 0, NULL, NULL);
}

FAULT(short_fill_pattern, "host-overflow", "reads 16 bytes from the 4-byte stack variable pattern") {
    int pattern = 1;
    clEnqueueFillBuffer(queue, ramp_buffer(COUNT), &pattern, PICK(16, 4), 0, BYTES, 0, NULL, NULL);
}

FAULT(int_as_global_size, "host-overflow", "4-byte stack variable items.*arrays of size_t") {
    PICK(int, size_t) items = COUNT;
    clEnqueueNDRangeKernel(queue, adder_for(ramp_buffer(COUNT)), 1, NULL, (size_t *)&items, NULL, 0, NULL, NULL);
}

FAULT(answer_larger_than_its_room, "host-overflow",
      "clGetDeviceInfo writes [0-9]+ bytes to the 4-byte stack variable name") {
    char name[PICK(4, 200)];
    clGetDeviceInfo(device, CL_DEVICE_NAME, 200, name, NULL);
}

FAULT(short_room_for_binary, "host-overflow",
      "clGetProgramInfo writes [0-9]+ bytes to a 10-byte heap block.*param_value\\[0\\]") {
    cl_program program = program_from("kernel void nothing(void) {}");
    size_t size;
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    void *binary = malloc(PICK(10, size));
    clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
    free(binary);
}

FAULT(unterminated_properties, "host-overflow", "16-byte stack variable properties") {
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, PICK(, 0)};
    clCreateContext(properties, 1, &device, NULL, NULL, NULL);
}

FAULT(buffer_offset_wraps, "buffer-overflow", "reads 8 bytes at offset 18446744073709551612 of a 1024-byte buffer") {
    char bytes[8];
    clEnqueueReadBuffer(queue, ramp_buffer(COUNT), CL_TRUE, PICK(-4, BYTES - 8), 8, bytes, 0, NULL, NULL);
}

FAULT(copy_past_sub_buffer, "buffer-overflow",
      "writes 513 bytes at offset 0 of a 512-byte buffer.*at offset 0 of buffer#") {
    clEnqueueCopyBuffer(queue, ramp_buffer(COUNT), sub_buffer(ramp_buffer(COUNT), 0, 512), 0, 0, PICK(513, 512), 0,
                        NULL, NULL);
}

FAULT(image_region_in_bytes, "buffer-overflow", "64 x 16 x 1 pixels.*image of 16 x 16 x 1.*in pixels, not bytes") {
    static int pixels[COUNT];
    size_t zero[3] = {0}, region[3] = {PICK(64, 16), 16, 1};
    clEnqueueReadImage(queue, new_image(0, 16, 16, pixels), CL_TRUE, zero, region, 0, 0, pixels, 0, NULL, NULL);
}

FAULT(copy_past_shared_allocation, "buffer-overflow",
      "writes 1024 bytes at offset 4 of a 1024-byte shared allocation") {
    static int values[COUNT];
    clEnqueueSVMMemcpy(queue, CL_TRUE, shared_ints(COUNT) + PICK(1, 0), values, BYTES, 0, NULL, NULL);
}

FAULT(buffer_over_limit, "buffer-size",
      "asks for 18446744073709550592 bytes, and the device allows from 1 to [0-9]+.*-1024") {
    clCreateBuffer(context, 0, PICK(-(size_t)BYTES, BYTES), NULL, NULL);
}

SCENARIO(usable_size_may_be_used) {
    char *block = malloc(BYTES - 7);
    size_t usable = malloc_usable_size(block);
    EXPECT(READ(ramp_buffer(2 * (size_t)COUNT), usable, block) == CL_SUCCESS);
    free(block);
}

SCENARIO(adjacent_mappings_are_one_range) {
    size_t page = getpagesize();
    char *pages = map_pages(2 * page, PROT_READ | PROT_WRITE);
    EXPECT(mmap(pages + page, page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
           MAP_FAILED);
    EXPECT(READ(ramp_buffer(COUNT), BYTES, pages + page - 512) == CL_SUCCESS);
}

SCENARIO(freed_addresses_may_be_mapped_again) {
    cl_mem buffer = ramp_buffer(COUNT);
    char *block = malloc(64 << 20);
    uintptr_t address = (uintptr_t)block;
    free(block);
    void *page = (void *)(address / getpagesize() * getpagesize());
    skip_unless(mmap(page, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) ==
                page);
    EXPECT(READ(buffer, BYTES, (void *)address) == CL_SUCCESS); // NOLINT(clang-analyzer-unix.Malloc)
}

FAULT(room_is_overstated, "overstated-room", "room for 800 bytes, but it is the 128-byte stack variable found") {
    cl_platform_id found[16];
    EXPECT(clGetPlatformIDs(PICK(100, 16), found, NULL) == CL_SUCCESS);
}

FAULT(rejected_query_is_given_freed_room, "overstated-room",
      "room for 1 byte, but it is a freed 1024-byte heap block.*this call fails and so writes nothing") {
    int *answer = ramp(COUNT);
    PICK(free(answer), (void)0);
    EXPECT(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, 1, answer, NULL) == CL_INVALID_VALUE);
    PICK((void)0, free(answer));
}

FAULT(too_few_kernels_are_asked_for_in_no_room, "overstated-room call-rejected", "room for 16 bytes.*this call fails") {
    cl_kernel *kernels = malloc(PICK(1, COUNT) * sizeof(cl_kernel));
    EXPECT(clCreateKernelsInProgram(sample_program(NULL), PICK(2, COUNT), kernels, NULL) == CL_SUCCESS);
    free(kernels);
}

// Makes malloc raise the break for blocks, free them, and lower the break again.
static void free_and_trim_heap(void) {
    void *blocks[40];
    for (size_t i = 0; i < 40; i++)
        blocks[i] = malloc(100000);
    for (size_t i = 0; i < 40; i++)
        free(blocks[i]);
    malloc_trim(0);
}

SCENARIO(trimmed_heap_may_be_taken_with_sbrk) {
    cl_mem buffer = ramp_buffer(COUNT);
    free_and_trim_heap();
    char *taken = sbrk(2 << 20);
    EXPECT(WRITE(buffer, BYTES, taken + (1 << 20)) == CL_SUCCESS);
}

SCENARIO(trimmed_heap_may_be_taken_with_brk) {
    cl_mem buffer = ramp_buffer(COUNT);
    free_and_trim_heap();
    char *taken = sbrk(0);
    EXPECT(brk(taken + (2 << 20)) == 0 && WRITE(buffer, BYTES, taken + (1 << 20)) == CL_SUCCESS);
}

FAULT(freed_block_below_own_break, "host-freed", "from a freed 1024-byte heap block") {
    cl_mem buffer = ramp_buffer(COUNT);
    WRITE(buffer, 4, "warm");
    int *values = ramp(COUNT);
    sbrk(BYTES);
    PICK(free(values), (void)0);
    WRITE(buffer, BYTES, values);
    PICK((void)0, free(values));
}

FAULT(rows_run_into_guard_page, "host-inaccessible", "runs into protected memory") {
    size_t page = getpagesize(), zero[3] = {0};
    char *pages = map_pages(3 * page, PROT_READ | PROT_WRITE);
    mprotect(pages + page, page, PROT_NONE);
    EXPECT(clEnqueueReadBufferRect(queue, ramp_buffer(COUNT), CL_TRUE, zero, zero, (size_t[]){512, 2, 1}, 0, 0,
                                   PICK(1, 2) * page, 0, pages, 0, NULL, NULL) == CL_SUCCESS);
}

static void coroutine(void) {
    int results[COUNT];
    read_all(results);
    EXPECT(results[COUNT - 1] == COUNT - 1);
}

SCENARIO(coroutines_have_stacks_of_their_own) {
    static ucontext_t outer, inner;
    char on_stack[1 << 20], *stacks[] = {on_stack, malloc(1 << 20), map_pages(1 << 20, PROT_READ | PROT_WRITE)};
    for (size_t i = 0; i < 3; i++) {
        getcontext(&inner);
        inner.uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = 1 << 20};
        inner.uc_link = &outer;
        makecontext(&inner, coroutine, 0);
        swapcontext(&outer, &inner);
    }
    free(stacks[1]);
}

SCENARIO(other_kinds_of_memory_are_let_through) {
    static __thread int per_thread[COUNT];
    volatile size_t count = COUNT;
    int variable_length[count];
    struct {
        int head, rest[COUNT - 1];
    } whole;
    void *places[] = {per_thread, variable_length, alloca(BYTES), &whole.head, (int[COUNT]){0}, sbrk(2L * BYTES)};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        EXPECT(READ(ramp_buffer(COUNT), BYTES, places[i]) == CL_SUCCESS);
}
