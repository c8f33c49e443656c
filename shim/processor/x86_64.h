// Included by processor.h.
#pragma once

// By DWARF's numbers, which libunwind has too.
enum { FRAME_POINTER_REGISTER = 6 };

// gcc's builtin fetches for reading only, unless it is told of the processor.
static inline void prefetch_to_write(const void *address) {
    __asm__("prefetchw (%0)" : : "r"(address));
}

static inline void pause_in_spin(void) {
    __builtin_ia32_pause();
}

static inline bool is_function_relocation(uint32_t type) {
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
}

static inline struct unwound_frame interrupted_frame(const ucontext_t *context) {
    const greg_t *registers = context->uc_mcontext.gregs;
    return (struct unwound_frame){registers[REG_RIP], registers[REG_RSP], registers[REG_RBP]};
}

static inline bool fault_is_write(const ucontext_t *context) {
    enum { PAGE_FAULT_WRITE = 2 };
    return context->uc_mcontext.gregs[REG_ERR] & PAGE_FAULT_WRITE;
}

static inline bool return_to_caller(ucontext_t *context, bool (*read)(void *into, const void *from, size_t size)) {
    greg_t *registers = context->uc_mcontext.gregs;
    if (!read(&registers[REG_RIP], (void *)registers[REG_RSP], sizeof *registers))
        return false;
    registers[REG_RSP] += sizeof *registers;
    return true;
}

// It begins with the address of the code that returns from the signal.
static inline char *signal_frame_start(siginfo_t *info, ucontext_t *context) {
    (void)info;
    return (char *)context - sizeof(void *);
}

static inline void signal_frame_mend(ucontext_t *context, ptrdiff_t shift) {
    if (context->uc_mcontext.fpregs)
        context->uc_mcontext.fpregs = (fpregset_t)((char *)context->uc_mcontext.fpregs + shift);
}
