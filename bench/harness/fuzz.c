/* Contexts whose pc, sp and fp are wrong. Most are nearly right, as those get furthest. */
#include "harness.h"
#include "random.h"

#include <ucontext.h>

enum { BATCH = 32, REMEMBERED_PCS = 4096 };

static uintptr_t pcs[REMEMBERED_PCS];

static uintptr_t damage(uintptr_t value, const uintptr_t *stack, uint64_t *state)
{
    uint64_t n = random_next(state);
    switch (random_next(state) % 8) {
    case 0:
        return value + n % 64 - 32;
    case 1:
        return value + n % 64 * 8;
    case 2:
        return value + n % 8192 * 8 - 32768;
    case 3:
        return stack[n % 32];
    case 4:
        return pcs[n % REMEMBERED_PCS];
    case 5:
        return n >> random_next(state) % 64;
    default:
        return value;
    }
}

unsigned fuzz(Walker walker, JNIEnv *env, const void *ucontext, uint64_t seed)
{
    static const int targets[] = {REG_RIP, REG_RSP, REG_RBP};
    const ucontext_t *real = ucontext;
    const uintptr_t *stack = (const uintptr_t *)real->uc_mcontext.gregs[REG_RSP];
    pcs[random_next(&seed) % REMEMBERED_PCS] = real->uc_mcontext.gregs[REG_RIP];
    for (int i = 0; i < BATCH; i++) {
        ucontext_t wrong = *real;
        for (size_t t = 0; t < sizeof targets / sizeof *targets; t++) {
            greg_t *target = &wrong.uc_mcontext.gregs[targets[t]];
            *target = (greg_t)damage(*target, stack, &seed);
        }
        Frame frames[MAX_DEPTH];
        walker_run(walker, env, &wrong, frames);
    }
    return BATCH;
}
