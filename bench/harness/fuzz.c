/* Calls every entry point with damaged input and random options. Whatever comes out is accepted,
 * but the call must return, stay inside its buffer and keep errno. */
#include "damage.h"
#include "harness.h"
#include "random.h"
#include "registers.h"
#include "ticker.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <surefoot/call_trace.h>

enum { BATCH = 32, SMALL_DEPTH = 8, TEXT_SIZE = 256, CANARY = 0xa5, ODD_ERRNO = 12345 };

typedef struct {
    Walker walker;
    JNIEnv *env;
    ucontext_t context;
    bool other_thread;
    uint64_t random;
} Trial;

typedef union {
    surefoot_frame native[MAX_DEPTH + 1];
    ASGST_CallFrame asgst[MAX_DEPTH + 1];
    ASGCT_CallFrame agct[MAX_DEPTH + 1];
} Buffer;

static struct {
    atomic_size_t walks, with_frames, damaged_stacks, other_thread, describes, described;
} count;

/* Every Java frame of the thread lies below this address. */
HANDLER_LOCAL uintptr_t stack_end;

static bool one_in(Trial *trial, unsigned n)
{
    return random_next(&trial->random) % n == 0;
}

static void describe(Trial *trial, const surefoot_frame *frame)
{
    char text[TEXT_SIZE + 1];
    size_t size = one_in(trial, 2) ? TEXT_SIZE : random_next(&trial->random) % TEXT_SIZE;
    surefoot_names names;
    text[size] = (char)CANARY;
    count.described += surefoot_describe(frame, &names, text, size);
    count.describes++;
    if (text[size] != (char)CANARY)
        die("a buffer was overrun", "by surefoot_describe");
}

static int walk_native(Trial *trial, surefoot_frame *frames, int depth)
{
    unsigned free_choice = SUREFOOT_C_FRAMES | SUREFOOT_STOP_AT_JAVA_ROOT | SUREFOOT_THREAD_STATE;
    unsigned options = (random_next(&trial->random) & free_choice) |
                       (one_in(trial, 8) ? SUREFOOT_UNCACHED : 0) |
                       (trial->other_thread ? SUREFOOT_OTHER_THREAD : 0);
    surefoot_stack stack = {.frames = frames, .capacity = depth};
    surefoot_walk(&stack, &trial->context, options);
    if (stack.count) {
        surefoot_frame frame = frames[random_next(&trial->random) % stack.count];
        describe(trial, &frame);
        damage_frame(&frame, &trial->random);
        describe(trial, &frame);
    }
    return (int)stack.count;
}

static int walk_asgst(Trial *trial, ASGST_CallFrame *frames, int depth)
{
    uint32_t free_choice = ASGST_INCLUDE_NON_JAVA_THREADS | ASGST_WALK_DURING_UNSAFE_STATES;
    uint32_t options = (random_next(&trial->random) & free_choice) |
                       (trial->walker == WALKER_ASGST_C ? ASGST_INCLUDE_C_FRAMES : 0) |
                       (trial->other_thread ? 0 : ASGST_WALK_SAME_THREAD);
    ASGST_CallTrace trace = {.frames = frames};
    AsyncGetStackTrace(&trace, depth, &trial->context, options);
    return trace.num_frames;
}

static int walk(Trial *trial, Buffer *buffer, int depth)
{
    if (trial->walker == WALKER_NATIVE)
        return walk_native(trial, buffer->native, depth);
    if (trial->walker == WALKER_ASGST || trial->walker == WALKER_ASGST_C)
        return walk_asgst(trial, buffer->asgst, depth);
    ASGCT_CallTrace trace = {.env_id = trial->env, .frames = buffer->agct};
    walker_call_trace(trial->walker)(&trace, depth, &trial->context);
    return trace.num_frames;
}

static void walk_and_check(Trial *trial)
{
    Buffer buffer;
    surefoot_frame canary;
    int depth = one_in(trial, 4) ? (int)(random_next(&trial->random) % SMALL_DEPTH) : MAX_DEPTH;
    memset(&canary, CANARY, sizeof canary);
    buffer.native[depth] = canary;
    errno = ODD_ERRNO;
    int frames = walk(trial, &buffer, depth);
    if (errno != ODD_ERRNO)
        die("errno was changed", walker_names[trial->walker]);
    if (frames > depth || memcmp(&buffer.native[depth], &canary, sizeof canary) != 0)
        die("a buffer was overrun", walker_names[trial->walker]);
    count.walks++;
    count.with_frames += frames > 0;
}

/* While a thread runs Java code no safepoint completes, so the JVM does not read its frames. */
static bool has_stack_to_itself(const ucontext_t *real)
{
    surefoot_frame top;
    surefoot_stack stack = {.frames = &top, .capacity = 1};
    surefoot_walk(&stack, real, SUREFOOT_C_FRAMES);
    return stack.count && (top.type == SUREFOOT_FRAME_JAVA || top.type == SUREFOOT_FRAME_INLINED) &&
           registers_of(real)[REGISTER_SP] + sizeof(uintptr_t) <= stack_end;
}

static void try_damaged_stack(Trial *trial)
{
    uintptr_t sp = registers_of(&trial->context)[REGISTER_SP];
    StackDamage damage = damage_stack(sp, stack_end, &trial->random);
    if (!damage.count || one_in(trial, 4))
        damage_registers(&trial->context, &trial->random);
    count.damaged_stacks += damage.count > 0;
    walk_and_check(trial);
    damage_undo(&damage);
}

static void try_borrowed_context(Trial *trial)
{
    damage_borrow_registers(&trial->context, &trial->random);
    if (one_in(trial, 2))
        damage_registers(&trial->context, &trial->random);
    bool has_the_mode = trial->walker != WALKER_JVM && trial->walker != WALKER_AGCT;
    trial->other_thread = has_the_mode && !one_in(trial, 4);
    count.other_thread += trial->other_thread;
    walk_and_check(trial);
}

void fuzz(Walker walker, JNIEnv *env, const void *ucontext, uint64_t seed, bool damage_stacks)
{
    const ucontext_t *real = ucontext;
    /* A nested tick would take its true sample from a damaged stack. */
    sigset_t mask = ticker_hold();
    damage_stacks = damage_stacks && has_stack_to_itself(real);
    damage_remember(real, &seed);
    for (int i = 0; i < BATCH; i++) {
        Trial trial = {.walker = walker, .env = env, .random = random_next(&seed)};
        trial.context.uc_mcontext = real->uc_mcontext;
        if (damage_stacks && one_in(&trial, 2)) {
            try_damaged_stack(&trial);
        } else if (one_in(&trial, 3)) {
            try_borrowed_context(&trial);
        } else {
            damage_registers(&trial.context, &trial.random);
            walk_and_check(&trial);
        }
    }
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

void fuzz_start_thread(void)
{
    stack_end = (uintptr_t)__builtin_frame_address(0);
}

void fuzz_report(void)
{
    printf("harness fuzzed: {\"walks\":%zu,\"with_frames\":%zu,\"damaged_stacks\":%zu,"
           "\"other_thread\":%zu,\"describes\":%zu,\"described\":%zu}\n",
           (size_t)count.walks, (size_t)count.with_frames, (size_t)count.damaged_stacks,
           (size_t)count.other_thread, (size_t)count.describes, (size_t)count.described);
}
