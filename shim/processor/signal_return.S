// finish_signal_at(delivery, deliver, below, frame). To an unwinder it is a handler that the kernel called at `frame`.

    .text
    .globl finish_signal_at
    .hidden finish_signal_at
    .type finish_signal_at, %function
finish_signal_at:
    .cfi_startproc
#if defined(__x86_64__)
    mov %rcx, %rbx
    .cfi_def_cfa %rbx, 8
    mov %rdx, %rsp
    call *%rsi
    mov %rbx, %rsp
    .cfi_def_cfa %rsp, 8
    ret
#elif defined(__aarch64__)
    .cfi_undefined x30
    mov x19, x3
    mov sp, x2
    blr x1
    mov sp, x19
    mov x8, 139 // rt_sigreturn
    svc 0
#endif
    .cfi_endproc
    .size finish_signal_at, . - finish_signal_at

.section .note.GNU-stack, "", %progbits
