/* The latest kernel stacks of one thread. A signal raised in the kernel could cut a system call
 * short, so a perf event with no signal notes them in a ring. When the thread is later sampled for
 * its system time, it gets one that was entered from the same user pc and sp.
 *
 * All of it is signal-safe, and for the thread itself, but for the close. */
#ifndef SUREFOOT_AGENT_KERNEL_STACKS_H
#define SUREFOOT_AGENT_KERNEL_STACKS_H

#include <stddef.h>
#include <stdint.h>

enum { MAX_KERNEL_FRAMES = 64 };

struct kernel_stacks;

/* NULL if the kernel refuses, as it does to ordinary users above perf_event_paranoid=1. It takes no
 * descriptor. */
struct kernel_stacks *kernel_stacks_open(uint64_t period_ns);

/* Accepts NULL. */
void kernel_stacks_close(struct kernel_stacks *stacks);

/* Draws one of the stacks entered at `ucontext`, innermost pc first. Returns its depth, or 0. */
size_t kernel_stacks_draw(const struct kernel_stacks *stacks, const void *ucontext,
                          uint64_t pcs[MAX_KERNEL_FRAMES]);

#endif
