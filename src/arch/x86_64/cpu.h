/* x86-64's part of arch/machine.h, and only for that to include. */
#ifndef SF_ARCH_CPU_H
#define SF_ARCH_CPU_H

/* In the order of the instruction encoding. */
enum {
    SF_RAX,
    SF_RCX,
    SF_RDX,
    SF_RBX,
    SF_RSP,
    SF_RBP,
    SF_RSI,
    SF_RDI,
    SF_R8,
    SF_R9,
    SF_R10,
    SF_R11,
    SF_R12,
    SF_R13,
    SF_R14,
    SF_R15,
    SF_REGISTERS,
    SF_SP = SF_RSP,
    SF_FP = SF_RBP,
};

#define SF_HAS_WORD_CODE 0 /* see arch/word_code.h */
enum { SF_KEEPS_STORE_ORDER = 1 };
enum { SF_HAS_BACK_CHAIN = 0 };

/* The callee-saved registers, fp apart, that a walk follows from frame to frame. HotSpot's
 * interpreter keeps its bytecode pointer in r13 across calls of C code. The loader's trampoline for
 * lazy binding finds its caller by rbx. */
enum { SF_KEPT_REGISTERS = 2 };

static inline unsigned sf_kept_register(unsigned index)
{
    return index == 0 ? SF_R13 : SF_RBX;
}

enum { SF_DWARF_PC = 16 };
enum { SF_PERF_SP = 7, SF_PERF_PC = 8 }; /* as perf_event_open() numbers them */

/* Returns SF_REGISTERS for any but the general registers. */
static inline unsigned sf_register_from_dwarf(uint64_t number)
{
    static const uint8_t first_eight[] = {SF_RAX, SF_RDX, SF_RCX, SF_RBX,
                                          SF_RSI, SF_RDI, SF_RBP, SF_RSP};
    return number < 8 ? first_eight[number] : number < 16 ? (unsigned)number : SF_REGISTERS;
}

/* Offsets within a ucontext_t. */
#define SF_CONTEXT_SLOT(name) (offsetof(ucontext_t, uc_mcontext.gregs) + (size_t)(name) * SF_WORD)
#define SF_CONTEXT_PC SF_CONTEXT_SLOT(REG_RIP)
#define SF_CONTEXT_SP SF_CONTEXT_SLOT(REG_RSP)
#define SF_CONTEXT_FP SF_CONTEXT_SLOT(REG_RBP)
#define SF_CONTEXT_REGISTERS_END SF_CONTEXT_SLOT(NGREG)

static inline size_t sf_context_offset(unsigned reg)
{
    static const uint8_t slots[SF_REGISTERS] = {
        REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    return SF_CONTEXT_SLOT(slots[reg]);
}

/* The code that a signal handler returns to, where it has no unwind table. Here it has. */
#define SF_SIGNAL_RETURN_CODE 0

/* Below sp, where a function may keep data and a signal frame may not go. */
enum { SF_RED_ZONE = 128 };

/* A saved return address without its signature, of which this CPU makes none. */
static inline uintptr_t sf_plain_pc(uintptr_t saved)
{
    return saved;
}

/* Returns -errno on failure. Unlike libc's wrapper it leaves errno alone. */
static inline long sf_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/* sigaltstack(), which the kernel refuses while sp is on the old one. So sp visits the new one. */
static inline long sf_replace_signal_stack(const stack_t *stack)
{
    long result = SYS_sigaltstack;
    char *sp = (char *)stack->ss_sp + stack->ss_size;
    __asm__ volatile("xchg %1, %%rsp; syscall; xchg %1, %%rsp"
                     : "+a"(result), "+b"(sp)
                     : "D"(stack), "S"(0L)
                     : "rcx", "r11", "memory");
    return result;
}

static inline uintptr_t sf_own_sp(void)
{
    uintptr_t sp;
    __asm__("mov %%rsp, %0" : "=r"(sp));
    return sp;
}

/* An address within libc's block of the calling thread, or just past it. */
static inline uintptr_t sf_thread_pointer(void)
{
    return (uintptr_t)__builtin_thread_pointer();
}

static inline void sf_prefetch(uintptr_t address)
{
    __asm__ volatile("prefetcht0 (%0)" : : "r"(address));
}

enum { SF_JUMP_BYTES = 16 };

/* Overwrites the start of a function with a jump to one that takes the same arguments. */
static inline void sf_write_jump(uint8_t code[SF_JUMP_BYTES], uintptr_t target)
{
    __builtin_memcpy(code, "\xf3\x0f\x1e\xfa\x48\xb8", 6); /* endbr64; mov rax, target */
    __builtin_memcpy(code + 6, &target, sizeof target);
    __builtin_memcpy(code + 14, "\xff\xe0", 2); /* jmp rax */
}

#endif
