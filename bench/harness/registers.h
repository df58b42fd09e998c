/* A signal context's registers, as the tests and the harness use them on each CPU. */
#ifndef HARNESS_REGISTERS_H
#define HARNESS_REGISTERS_H

#include <stdint.h>
#include <ucontext.h>

/* Indexes in registers_of(), and the number of them that a walk may read. SPOIL_FRAME_POINTER
 * leaves no frame pointer to follow, nor one that is left over from a caller. */
#if defined(__x86_64__)
enum { REGISTER_FP = REG_RBP, REGISTER_SP = REG_RSP, REGISTER_PC = REG_RIP, REGISTER_COUNT };
#define REGISTERS_IN_CONTEXT gregs
#define SPOIL_FRAME_POINTER() __asm__ volatile("mov $0x1230, %%rbp" ::: "rbp", "memory")
#elif defined(__aarch64__)
enum { REGISTER_FP = 29, REGISTER_SP = 31, REGISTER_PC, REGISTER_COUNT };
#define REGISTERS_IN_CONTEXT regs
#define SPOIL_FRAME_POINTER() ((void)0) /* GCC does not save x29 for an asm that changes it */
#endif

typedef uintptr_t __attribute__((may_alias)) Register;

static inline Register *registers_of(const ucontext_t *context)
{
    return (Register *)((uintptr_t)&context->uc_mcontext.REGISTERS_IN_CONTEXT);
}

#endif
