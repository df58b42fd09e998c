/* The one instruction that is allowed to fault. See arch/machine.h. */
    .abiversion 2
    .text
    .balign 4
    .globl sf_guarded_load, sf_guarded_fault, sf_guarded_recovery
    .hidden sf_guarded_load, sf_guarded_fault, sf_guarded_recovery
    .type sf_guarded_load, @function
sf_guarded_load:
    .cfi_startproc
sf_guarded_fault:
    ld 3, 0(3)
    li 4, 1
    blr
sf_guarded_recovery:
    li 3, 0
    li 4, 0
    blr
    .cfi_endproc
    .size sf_guarded_load, . - sf_guarded_load

    .section .note.GNU-stack, "", @progbits
