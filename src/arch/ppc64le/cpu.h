/* ppc64le's part of arch/machine.h, and only for that to include. */
#ifndef SF_ARCH_CPU_H
#define SF_ARCH_CPU_H

/* r0 to r31, the link and count registers, and the back chain. */
enum { SF_SP = 1, SF_LR = 32, SF_CTR, SF_FP, SF_REGISTERS };

#define SF_HAS_WORD_CODE 1 /* see arch/word_code.h */
enum { SF_KEEPS_STORE_ORDER = 0 };
enum { SF_HAS_BACK_CHAIN = 1 };

/* The callee-saved registers that a walk follows from frame to frame. Across calls of C code,
 * HotSpot's interpreter keeps its bytecode pointer in r14 and its caller's sp in r21. Stubs that
 * look for an exception's handler keep the caller's pc in r17, or its sp in r30. */
enum { SF_KEPT_REGISTERS = 4 };

static inline unsigned sf_kept_register(unsigned index)
{
    return index == 0 ? 14 : index == 1 ? 17 : index == 2 ? 21 : 30;
}

enum { SF_DWARF_PC = 67 };
enum { SF_PERF_SP = 1, SF_PERF_PC = 32 }; /* as perf_event_open() numbers them */

/* Returns SF_REGISTERS for any that is not listed above. C code that has a frame pointer keeps it
 * in r31, and the back chain stands in for that. */
static inline unsigned sf_register_from_dwarf(uint64_t number)
{
    return number < 31    ? (unsigned)number
           : number == 31 ? SF_FP
           : number == 65 ? SF_LR
                          : SF_REGISTERS;
}

/* Offsets within a ucontext_t. */
#define SF_CONTEXT_SLOT(number)                                                                    \
    (offsetof(ucontext_t, uc_mcontext.gp_regs) + (size_t)(number) * SF_WORD)
#define SF_CONTEXT_PC SF_CONTEXT_SLOT(32)
#define SF_CONTEXT_SP SF_CONTEXT_SLOT(SF_SP)
#define SF_CONTEXT_FP SF_CONTEXT_SP
#define SF_CONTEXT_REGISTERS_END SF_CONTEXT_SLOT(37)

static inline size_t sf_context_offset(unsigned reg)
{
    return SF_CONTEXT_SLOT(reg == SF_LR ? 36 : reg == SF_CTR ? 35 : reg == SF_FP ? SF_SP : reg);
}

/* The code that a signal handler returns to under qemu: li r0, 172; sc. The kernel's, in the vDSO,
 * has an unwind table. */
#define SF_SIGNAL_RETURN_CODE 0x44000002380000acU

/* Below sp, where a function may keep data and a signal frame may not go. */
enum { SF_RED_ZONE = 288 };

/* A saved return address without its signature, which this CPU keeps apart. */
static inline uintptr_t sf_plain_pc(uintptr_t saved)
{
    return saved;
}

/* The kernel reports a failure by a flag, and keeps few registers. */
#define SF_SYSTEM_CALL "sc; bns+ 1f; neg 3, 3; 1:"
#define SF_SYSTEM_CALL_SPOILS "r9", "r10", "r11", "r12", "cr0", "ctr", "xer", "memory"

/* Returns -errno on failure. Unlike libc's wrapper it leaves errno alone. */
static inline long sf_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r0 __asm__("r0") = number;
    register long r3 __asm__("r3") = a;
    register long r4 __asm__("r4") = b;
    register long r5 __asm__("r5") = c;
    register long r6 __asm__("r6") = d;
    register long r7 __asm__("r7") = e;
    register long r8 __asm__("r8") = f;
    __asm__ volatile(SF_SYSTEM_CALL
                     : "+r"(r0), "+r"(r3), "+r"(r4), "+r"(r5), "+r"(r6), "+r"(r7), "+r"(r8)
                     :
                     : SF_SYSTEM_CALL_SPOILS);
    return r3;
}

/* sigaltstack(), which the kernel refuses while sp is on the old one. So sp visits the new one. */
static inline long sf_replace_signal_stack(const stack_t *stack)
{
    register long r0 __asm__("r0") = SYS_sigaltstack;
    register long r3 __asm__("r3") = (long)stack;
    register long r4 __asm__("r4") = 0;
    __asm__ volatile("mr 14, 1; mr 1, %3; " SF_SYSTEM_CALL " mr 1, 14"
                     : "+r"(r0), "+r"(r3), "+r"(r4)
                     : "r"((char *)stack->ss_sp + stack->ss_size)
                     : "r5", "r6", "r7", "r8", "r14", SF_SYSTEM_CALL_SPOILS);
    return r3;
}

static inline uintptr_t sf_own_sp(void)
{
    uintptr_t sp;
    __asm__("mr %0, 1" : "=r"(sp));
    return sp;
}

/* An address within libc's block of the calling thread, or just past it. */
static inline uintptr_t sf_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("addi %0, 13, -0x7000" : "=r"(pointer));
    return pointer;
}

static inline void sf_prefetch(uintptr_t address)
{
    __asm__ volatile("dcbt 0, %0" : : "r"(address));
}

enum { SF_JUMP_BYTES = 24 };

/* Overwrites the start of a function with a jump to one that takes the same arguments. A call from
 * another library has the function's address in r12, and so must the jump. */
static inline void sf_write_jump(uint8_t code[SF_JUMP_BYTES], uintptr_t target)
{
    /* ld r12, 16(r12); mtctr r12; bctr; nop */
    const uint32_t jump[] = {0xe98c0010, 0x7d8903a6, 0x4e800420, 0x60000000};
    __builtin_memcpy(code, jump, sizeof jump);
    __builtin_memcpy(code + sizeof jump, &target, sizeof target);
}

#endif
