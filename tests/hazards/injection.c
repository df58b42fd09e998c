/* Real faults at chosen guarded loads. */
#include "hazards.h"

#include <string.h>

static long loads_to_fault; /* the fault comes when this reaches 0 */

static uintptr_t fault_in_turn(uintptr_t address)
{
    static bool by_bus;
    if (--loads_to_fault)
        return address;
    by_bus = !by_bus;
    return by_bus ? past_end : unmapped;
}

static bool is_java(const surefoot_frame *frame)
{
    return frame->type <= SUREFOOT_FRAME_NATIVE_METHOD;
}

/* Its frames must be the first of the truth. Only C frames may be missing between them, and only
 * under the mark of a gap. */
static void require_no_lie(const Result *result, const Result *truth)
{
    const surefoot_frame *expected = truth->frames, *end = expected + truth->stack.count;
    for (uint32_t i = 0; i < result->stack.count; i++) {
        if (result->frames[i].type != SUREFOOT_FRAME_GAP) {
            REQUIRE(expected < end && !memcmp(&result->frames[i], expected++, sizeof *expected));
            continue;
        }
        while (expected < end && !is_java(expected))
            expected++;
    }
    REQUIRE(result->end != SUREFOOT_END_ROOT || expected == end);
    for (; result->stack.java_frames_whole && expected < end; expected++)
        REQUIRE(!is_java(expected));
}

static long faults, broken_walks, codes_of_minus_7;

/* Makes `attempt` once for each of its guarded loads, with a fault at that load. */
static void at_each_load(void (*attempt)(void))
{
    on_guarded_load = fault_in_turn;
    for (long turn = 1; loads_to_fault = turn, attempt(), loads_to_fault <= 0; turn++)
        faults++;
    on_guarded_load = NULL;
}

static const ucontext_t *context;
static const Subject *subject;
static unsigned options;
static Result truth;

static void walk_as_set(Result *result)
{
    if (context)
        walk(result, context, options);
    else
        result->end = surefoot_walk_thread(&prepare(result)->stack, subject->thread, options);
}

static void attempt_walk(void)
{
    Result result;
    walk_as_set(&result);
    require_no_lie(&result, &truth);
    broken_walks += result.end != SUREFOOT_END_ROOT;
}

/* The cache must not keep anything that a fault spoilt. */
static void attempt_learning(void)
{
    empty_cache();
    attempt_walk();
    Result after;
    on_guarded_load = NULL;
    walk_as_set(&after);
    on_guarded_load = fault_in_turn;
    REQUIRE(same_stack(&after, &truth));
}

static void inject_into_walks(const ucontext_t *from, unsigned how)
{
    context = from;
    options = how;
    walk_as_set(&truth);
    require_true(&truth);
    at_each_load(attempt_learning);
    at_each_load(attempt_walk);
}

static void attempt_jep_walk(void)
{
    ASGST_CallFrame frames[DEPTH];
    ASGST_CallTrace trace = {.frames = frames};
    empty_cache();
    AsyncGetStackTrace(&trace, DEPTH, (void *)context, 0);
    jint code = trace.num_frames;
    codes_of_minus_7 += code == ASGST_UNKNOWN_STATE;
    REQUIRE(code == (jint)truth.stack.count || code == ASGST_UNKNOWN_STATE ||
            code == ASGST_NOT_WALKABLE_NOT_JAVA);
    for (jint i = 0; i < code; i++)
        REQUIRE(*(uintptr_t *)frames[i].java_frame.method_id == truth.frames[i].address &&
                frames[i].java_frame.bci == truth.frames[i].bci);
}

static const surefoot_frame *frame;
static char true_text[NAMES_SIZE];
static surefoot_names true_names;

static void attempt_describe(void)
{
    char text[NAMES_SIZE] = {0};
    surefoot_names names;
    if (surefoot_describe(frame, &names, text, sizeof text))
        REQUIRE(!memcmp(text, true_text, sizeof text) && names.line == true_names.line);
}

static void describe_each(const Result *result, void (*then)(void))
{
    for (frame = result->frames; frame < result->frames + result->stack.count; frame++) {
        memset(true_text, 0, sizeof true_text);
        REQUIRE(surefoot_describe(frame, &true_names, true_text, sizeof true_text));
        then();
    }
}

static void inject_into_describe(void)
{
    at_each_load(attempt_describe);
}

void inject_faults(void)
{
    ucontext_t here;
    subject = await_subject();
    getcontext(&here);
    inject_into_walks(&here, SUREFOOT_C_FRAMES);
    describe_each(&truth, inject_into_describe);
    inject_into_walks(NULL, SUREFOOT_C_FRAMES | SUREFOOT_THREAD_STATE);
    inject_into_walks(&subject->context, SUREFOOT_OTHER_THREAD | SUREFOOT_C_FRAMES);
    inject_into_walks(&subject->context, SUREFOOT_OTHER_THREAD);
    at_each_load(attempt_jep_walk);
    context = NULL;
    REPORT(faults), REPORT(broken_walks), REPORT(codes_of_minus_7);
}

static long cut_names;

static void describe_into_every_size(void)
{
    enum { CANARY = 0x5a };
    char text[NAMES_SIZE];
    surefoot_names names = {.truncated = true};
    for (size_t size = 0; names.truncated; size++) {
        memset(text, CANARY, sizeof text);
        REQUIRE(surefoot_describe(frame, &names, text, size) && text[size] == CANARY);
        REQUIRE(!strncmp(names.name, true_names.name, strlen(names.name)));
        cut_names += names.truncated;
    }
}

void squeeze_names(void)
{
    walk(&truth, NULL, SUREFOOT_C_FRAMES);
    describe_each(&truth, describe_into_every_size);
    REPORT(cut_names);
}

static long deepest;

/* Each walk is interrupted between arming and faulting, by another that is too. */
static uintptr_t interrupt_before_fault(uintptr_t address)
{
    enum { MAX_DEPTH = 40 };
    sigset_t only, before;
    sigemptyset(&only);
    sigaddset(&only, SIGUSR1);
    if (deepest < MAX_DEPTH) {
        pthread_sigmask(SIG_UNBLOCK, &only, &before);
        raise(SIGUSR1);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    return address;
}

static void walk_nested(int signo, siginfo_t *info, void *interrupted)
{
    (void)signo, (void)info, (void)interrupted;
    walk_into_fault(++deepest % 2 ? unmapped : past_end);
}

void nest_faults(void)
{
    struct sigaction action = {.sa_sigaction = walk_nested, .sa_flags = SA_SIGINFO};
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    on_guarded_load = interrupt_before_fault;
    walk_into_fault(unmapped);
    on_guarded_load = NULL;
    REPORT(deepest);
}
