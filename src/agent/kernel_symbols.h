/* The names of the kernel's functions. They take tens of milliseconds to read, so that waits until
 * one is needed. */
#ifndef SUREFOOT_AGENT_KERNEL_SYMBOLS_H
#define SUREFOOT_AGENT_KERNEL_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It starts as all zeros. */
struct kernel_symbols {
    bool was_read;
    struct kernel_symbol *symbols; /* by address */
    size_t count;
    char *names;
};

/* NULL if no function is known at `pc`, as when the kernel hides its addresses. */
const char *kernel_symbols_find(struct kernel_symbols *kernel, uint64_t pc);
void kernel_symbols_clear(struct kernel_symbols *kernel);

#endif
