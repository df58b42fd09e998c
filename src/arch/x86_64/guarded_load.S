/* The one instruction that is allowed to fault. See arch/machine.h. */
    .text
    .globl sf_guarded_load, sf_guarded_fault, sf_guarded_recovery
    .hidden sf_guarded_load, sf_guarded_fault, sf_guarded_recovery
    .type sf_guarded_load, @function
sf_guarded_load:
    .cfi_startproc
sf_guarded_fault:
    mov (%rdi), %rax
    mov $1, %edx
    ret
sf_guarded_recovery:
    xor %eax, %eax
    xor %edx, %edx
    ret
    .cfi_endproc
    .size sf_guarded_load, . - sf_guarded_load

    .section .note.GNU-stack, "", @progbits
