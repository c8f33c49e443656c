// dlsym and dlopen act on their caller's behalf: RTLD_NEXT and RUNPATH depend on the return address.
// So these hooks leave by a true jump, which C cannot promise. linker_decisions.c makes the decisions.

.macro HOOK name, decide
    .text
    .globl \name
    .type \name, %function
\name:
    .cfi_startproc
#if defined(__x86_64__)
    endbr64
    mov (%rsp), %rdx
    sub $24, %rsp
    .cfi_adjust_cfa_offset 24
    mov %rdi, (%rsp)
    mov %rsi, 8(%rsp)
    call \decide
    mov (%rsp), %rdi
    mov 8(%rsp), %rsi
    add $24, %rsp
    .cfi_adjust_cfa_offset -24
    test %rax, %rax
    jz 1f
    jmp *%rax
1:  mov %rdx, %rax
    ret
#elif defined(__aarch64__)
    hint 34
    stp x29, x30, [sp, -32]!
    .cfi_adjust_cfa_offset 32
    .cfi_rel_offset x30, 8
    stp x0, x1, [sp, 16]
    mov x2, x30
    bl \decide
    mov x16, x0
    mov x17, x1
    ldp x0, x1, [sp, 16]
    ldp x29, x30, [sp], 32
    .cfi_adjust_cfa_offset -32
    .cfi_restore x30
    cbz x16, 1f
    br x16
1:  mov x0, x17
    ret
#endif
    .cfi_endproc
    .size \name, . - \name
.endm

HOOK dlsym, decide_dlsym
HOOK dlopen, decide_dlopen

.section .note.GNU-stack, "", %progbits
