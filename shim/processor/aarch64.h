// Included by processor.h.
#pragma once

// By DWARF's numbers, which libunwind has too.
enum { FRAME_POINTER_REGISTER = 29, LINK_REGISTER = 30 };

static inline void prefetch_to_write(const void *address) {
    __builtin_prefetch(address, 1);
}

static inline void pause_in_spin(void) {
    __asm__ volatile("isb");
}

static inline bool is_function_relocation(uint32_t type) {
    return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
}

static inline struct unwound_frame interrupted_frame(const ucontext_t *context) {
    const mcontext_t *machine = &context->uc_mcontext;
    return (struct unwound_frame){machine->pc, machine->sp, machine->regs[FRAME_POINTER_REGISTER]};
}

static inline void *context_record(const ucontext_t *context, uint32_t magic) {
    const struct _aarch64_ctx *record = (const void *)context->uc_mcontext.__reserved;
    while (record->magic && record->magic != magic)
        record = (const void *)((const char *)record + record->size);
    return record->magic ? (void *)record : NULL;
}

// Linux gives the fault's syndrome. An emulator does not, and then the instruction tells.
static inline bool fault_is_write(const ucontext_t *context) {
    enum { SYNDROME_WRITE = 1 << 6, LOAD = 1 << 22, SIGNED_LOAD_MASK = 0x3c800000, SIGNED_LOAD = 0x38800000 };
    const struct esr_context *syndrome = context_record(context, ESR_MAGIC);
    if (syndrome)
        return syndrome->esr & SYNDROME_WRITE;
    uint32_t instruction = *(const uint32_t *)context->uc_mcontext.pc;
    return !(instruction & LOAD) && (instruction & SIGNED_LOAD_MASK) != SIGNED_LOAD;
}

static inline bool return_to_caller(ucontext_t *context, bool (*read)(void *into, const void *from, size_t size)) {
    return read(&context->uc_mcontext.pc, &context->uc_mcontext.regs[LINK_REGISTER], sizeof context->uc_mcontext.pc);
}

static inline char *signal_frame_start(siginfo_t *info, ucontext_t *context) {
    (void)context;
    return (char *)info;
}

static inline void signal_frame_mend(ucontext_t *context, ptrdiff_t shift) {
    struct extra_context *extra = context_record(context, EXTRA_MAGIC);
    if (extra)
        extra->datap += shift;
}
