#include "damage.h"
#include "random.h"
#include "registers.h"

#include <stdatomic.h>

enum { KEPT_WORDS = 4096, KEPT_CONTEXTS = 1024, WORDS_NEAR_SP = 32 };

/* Threads overwrite these with no lock. A torn context is as good as any. */
static volatile uintptr_t pcs[KEPT_WORDS], stack_words[KEPT_WORDS];
static volatile Register contexts[KEPT_CONTEXTS][REGISTER_COUNT];
static atomic_size_t context_count;

void damage_remember(const ucontext_t *real, uint64_t *random)
{
    const Register *registers = registers_of(real);
    const uintptr_t *stack = (const uintptr_t *)registers[REGISTER_SP];
    pcs[random_next(random) % KEPT_WORDS] = registers[REGISTER_PC];
    stack_words[random_next(random) % KEPT_WORDS] = stack[random_next(random) % WORDS_NEAR_SP];
    size_t slot = context_count++ % KEPT_CONTEXTS;
    for (int i = 0; i < REGISTER_COUNT; i++)
        contexts[slot][i] = registers[i];
}

/* From 0 to `limit` - 1, with each order of magnitude as likely as any other. */
static size_t mostly_small(size_t limit, uint64_t *random)
{
    size_t bound = limit >> random_next(random) % (64 - __builtin_clzl(limit));
    return random_next(random) % bound;
}

/* The thread of a recent context is running or ending. That of an old one may be gone. */
void damage_borrow_registers(ucontext_t *context, uint64_t *random)
{
    size_t slot = (context_count - 1 - mostly_small(KEPT_CONTEXTS, random)) % KEPT_CONTEXTS;
    for (int i = 0; i < REGISTER_COUNT; i++)
        registers_of(context)[i] = contexts[slot][i];
}

static uintptr_t damaged(uintptr_t value, uint64_t *random)
{
    uint64_t n = random_next(random);
    switch (random_next(random) % 8) {
    case 0:
        return value + n % 64 - 32;
    case 1:
        return value + n % 64 * 8;
    case 2:
        return value + n % 8192 * 8 - 32768;
    case 3:
        return stack_words[n % KEPT_WORDS];
    case 4:
        return pcs[n % KEPT_WORDS];
    case 5:
        return contexts[n % KEPT_CONTEXTS][random_next(random) % REGISTER_COUNT];
    case 6:
        return value ^ (uintptr_t)1 << n % 64;
    default:
        return n >> random_next(random) % 64;
    }
}

void damage_registers(ucontext_t *context, uint64_t *random)
{
    Register *registers = registers_of(context);
    for (int i = 0; i < REGISTER_COUNT; i++)
        if (random_next(random) % 2)
            registers[i] = damaged(registers[i], random);
}

void damage_frame(surefoot_frame *frame, uint64_t *random)
{
    uint64_t n = random_next(random);
    switch (random_next(random) % 4) {
    case 0:
        frame->type = n % 8;
        break;
    case 1:
        frame->bci = (uint16_t)n;
        break;
    case 2:
        frame->stamp = (uint32_t)n;
        break;
    default:
        frame->address = damaged(frame->address, random);
    }
}

/* A thread that locks an object may keep the object's header on its stack. Another thread that
 * wants the lock or the hash code reads it there, with no safepoint. */
static bool may_be_object_header(uintptr_t word)
{
    enum { LOCK_BITS = 3, UNLOCKED = 1, HEADER_BITS = 42 };
    return (word & LOCK_BITS) == UNLOCKED && word >> HEADER_BITS == 0;
}

StackDamage damage_stack(uintptr_t sp, uintptr_t end, uint64_t *random)
{
    StackDamage damage = {0};
    volatile uintptr_t *stack = (uintptr_t *)sp;
    size_t words = (end - sp) / sizeof *stack;
    for (size_t tries = 1 + random_next(random) % MAX_DAMAGED_WORDS; tries > 0; tries--) {
        volatile uintptr_t *at = stack + mostly_small(words, random);
        if (may_be_object_header(*at))
            continue;
        damage.at[damage.count] = at;
        damage.was[damage.count++] = *at;
        /* Another word of the same stack makes loops, and frames that are true elsewhere. */
        *at = random_next(random) % 4 ? damaged(*at, random) : stack[mostly_small(words, random)];
    }
    return damage;
}

void damage_undo(StackDamage *damage)
{
    while (damage->count > 0) {
        damage->count--;
        *damage->at[damage->count] = damage->was[damage->count];
    }
}
