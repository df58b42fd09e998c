/* aarch64's part of arch/machine.h, and only for that to include. */
#ifndef SF_ARCH_CPU_H
#define SF_ARCH_CPU_H

/* x0 to x30, and sp in the place that most instructions give to the zero register. */
enum { SF_FP = 29, SF_LR = 30, SF_SP = 31, SF_REGISTERS };

#define SF_HAS_WORD_CODE 1 /* see arch/word_code.h */
enum { SF_KEEPS_STORE_ORDER = 0 };
enum { SF_HAS_BACK_CHAIN = 0 };

/* The callee-saved registers, fp apart, that a walk follows from frame to frame. Across calls of C
 * code, HotSpot's interpreter keeps its bytecode pointer in x22. Code with no frame keeps its
 * return address in x19, or since JDK 20 in x23. */
enum { SF_KEPT_REGISTERS = 3 };

static inline unsigned sf_kept_register(unsigned index)
{
    return index == 0 ? 22 : index == 1 ? 19 : 23;
}

enum { SF_DWARF_PC = 32 };
enum { SF_PERF_SP = 31, SF_PERF_PC = 32 }; /* as perf_event_open() numbers them */

/* Returns SF_REGISTERS for any but the general registers. */
static inline unsigned sf_register_from_dwarf(uint64_t number)
{
    return number < SF_REGISTERS ? (unsigned)number : SF_REGISTERS;
}

/* Offsets within a ucontext_t, where sp and pc follow x30. */
#define SF_CONTEXT_SLOT(number)                                                                    \
    (offsetof(ucontext_t, uc_mcontext.regs) + (size_t)(number) * SF_WORD)
#define SF_CONTEXT_PC SF_CONTEXT_SLOT(32)
#define SF_CONTEXT_SP SF_CONTEXT_SLOT(SF_SP)
#define SF_CONTEXT_FP SF_CONTEXT_SLOT(SF_FP)
#define SF_CONTEXT_REGISTERS_END SF_CONTEXT_SLOT(33)

static inline size_t sf_context_offset(unsigned reg)
{
    return SF_CONTEXT_SLOT(reg);
}

/* The code that a signal handler returns to, which has no unwind table in newer kernels' vDSO:
 * mov x8, #139; svc #0 */
#define SF_SIGNAL_RETURN_CODE 0xd4000001d2801168U

/* Below sp, where a function may keep data and a signal frame may not go. */
enum { SF_RED_ZONE = 0 };

/* A saved return address without its signature. A CPU that makes none ignores the instruction. */
static inline uintptr_t sf_plain_pc(uintptr_t saved)
{
    register uintptr_t lr __asm__("x30") = saved;
    __asm__("hint #7" : "+r"(lr)); /* xpaclri */
    return lr;
}

/* Returns -errno on failure. Unlike libc's wrapper it leaves errno alone. */
static inline long sf_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    register long x8 __asm__("x8") = number;
    __asm__ volatile("svc #0"
                     : "+r"(x0)
                     : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
                     : "memory");
    return x0;
}

/* sigaltstack(), which the kernel refuses while sp is on the old one. So sp visits the new one. */
static inline long sf_replace_signal_stack(const stack_t *stack)
{
    register long x0 __asm__("x0") = (long)stack;
    register long x1 __asm__("x1") = 0;
    register long x8 __asm__("x8") = SYS_sigaltstack;
    __asm__ volatile("mov x9, sp; mov sp, %3; svc #0; mov sp, x9"
                     : "+r"(x0)
                     : "r"(x1), "r"(x8), "r"((char *)stack->ss_sp + stack->ss_size)
                     : "x9", "memory");
    return x0;
}

static inline uintptr_t sf_own_sp(void)
{
    uintptr_t sp;
    __asm__("mov %0, sp" : "=r"(sp));
    return sp;
}

/* An address within libc's block of the calling thread, or just past it. */
static inline uintptr_t sf_thread_pointer(void)
{
    return (uintptr_t)__builtin_thread_pointer();
}

static inline void sf_prefetch(uintptr_t address)
{
    __asm__ volatile("prfm pldl1keep, [%0]" : : "r"(address));
}

enum { SF_JUMP_BYTES = 16 };

/* Overwrites the start of a function with a jump to one that takes the same arguments. */
static inline void sf_write_jump(uint8_t code[SF_JUMP_BYTES], uintptr_t target)
{
    const uint32_t jump[] = {0x58000050, 0xd61f0200}; /* ldr x16, the next word; br x16 */
    __builtin_memcpy(code, jump, sizeof jump);
    __builtin_memcpy(code + sizeof jump, &target, sizeof target);
}

#endif
