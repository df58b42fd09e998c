/* The CPU as the kernel presents it: registers, signal contexts and system calls. This header and
 * each CPU's cpu.h depend on nothing, so every layer may use them. */
#ifndef SF_ARCH_MACHINE_H
#define SF_ARCH_MACHINE_H

#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>

enum { SF_WORD = 8, SF_CACHE_LINE = 64, SF_SMALLEST_PAGE = 4096, SF_ADDRESS_BITS = 48 };

/* Where SF_HAS_BACK_CHAIN is set, every frame keeps its caller's sp at its own sp, and that word is
 * its fp. No register holds it, so a context or an anchor gives sp in its place.
 * Where SF_KEEPS_STORE_ORDER is set, other threads see a thread's stores in the order it made them.
 */
#include "cpu.h"

/* SF_KEPT_REGISTERS for a register that is not kept. */
static inline unsigned sf_kept_index(unsigned reg)
{
    unsigned index = 0;
    while (index < SF_KEPT_REGISTERS && sf_kept_register(index) != reg)
        index++;
    return index;
}

static inline int32_t sf_own_tid(void)
{
    return (int32_t)sf_syscall(SYS_gettid, 0, 0, 0, 0, 0, 0);
}

static inline void sf_prefetch_range(uintptr_t from, size_t size)
{
    for (size_t done = 0; done < size; done += SF_CACHE_LINE)
        sf_prefetch(from + done);
}

typedef struct {
    uint64_t value;
    uint64_t loaded; /* 0 after a fault */
} sf_loaded_word;

__attribute__((visibility("hidden"))) sf_loaded_word sf_guarded_load(uintptr_t address);

/* The exception table has one row: a fault at the first label resumes at the second. */
extern __attribute__((visibility("hidden"))) const char sf_guarded_fault[], sf_guarded_recovery[];

#endif
