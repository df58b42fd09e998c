/* The one instruction that is allowed to fault. See arch/machine.h. */
    .text
    .balign 4
    .globl sf_guarded_load, sf_guarded_fault, sf_guarded_recovery
    .hidden sf_guarded_load, sf_guarded_fault, sf_guarded_recovery
    .type sf_guarded_load, %function
sf_guarded_load:
    .cfi_startproc
sf_guarded_fault:
    ldr x0, [x0]
    mov x1, #1
    ret
sf_guarded_recovery:
    mov x0, #0
    mov x1, #0
    ret
    .cfi_endproc
    .size sf_guarded_load, . - sf_guarded_load

    .section .note.GNU-stack, "", %progbits
