/* Gives each walker the same face. Only the walker's own call is timed. */
#include "harness.h"
#include "names.h"

#include <dlfcn.h>
#include <surefoot/profile.h>
#include <surefoot/surefoot.h>
#include <time.h>

const char *const walker_names[WALKER_COUNT] = {"jvm", "agct", "asgst", "asgst+c", "native"};

_Static_assert(sizeof(Frame) == sizeof(ASGCT_CallFrame), "AsyncGetCallTrace writes Frames");

static CallTraceFunction async_get_call_trace;
static bool native_by_names;

void walker_prepare(Walker walker, JavaVM *vm, bool by_names)
{
    native_by_names = by_names;
    if (walker != WALKER_JVM) {
        if (surefoot_init(vm))
            die("Surefoot refused this JVM", surefoot_refusal());
        return;
    }
    async_get_call_trace = dlsym(dlopen("libjvm.so", RTLD_NOW | RTLD_NOLOAD), "AsyncGetCallTrace");
    if (!async_get_call_trace)
        die("no AsyncGetCallTrace", dlerror());
}

CallTraceFunction walker_call_trace(Walker walker)
{
    return walker == WALKER_JVM ? async_get_call_trace : surefoot_get_call_trace;
}

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static Frame java_frame(uint16_t bci, uintptr_t method)
{
    return (Frame){bci == SUREFOOT_NO_BCI ? NO_BCI : bci, method};
}

static void run_call_trace(Sample *sample, JNIEnv *env, void *ucontext, Frame *frames)
{
    CallTraceFunction call = walker_call_trace(sample->walker);
    ASGCT_CallTrace trace = {.env_id = env, .frames = (ASGCT_CallFrame *)frames};
    uint64_t start = now_ns();
    call(&trace, MAX_DEPTH, ucontext);
    sample->nanos = now_ns() - start;
    sample->code = trace.num_frames;
    sample->depth = trace.num_frames > 0 ? trace.num_frames : 0;
    sample->full = trace.num_frames == MAX_DEPTH;
}

static void run_asgst(Sample *sample, uint32_t options, void *ucontext, Frame *frames)
{
    ASGST_CallFrame raw[MAX_DEPTH];
    ASGST_CallTrace trace = {.frames = raw};
    uint64_t start = now_ns();
    AsyncGetStackTrace(&trace, MAX_DEPTH, ucontext, ASGST_WALK_SAME_THREAD | options);
    sample->nanos = now_ns() - start;
    sample->code = trace.num_frames;
    sample->full = trace.num_frames == MAX_DEPTH;
    for (int i = 0; i < trace.num_frames; i++) {
        const ASGST_JavaFrame *frame = &raw[i].java_frame;
        if (frame->type != ASGST_FRAME_CPP)
            frames[sample->depth++] = java_frame(frame->bci, (uintptr_t)frame->method_id);
    }
}

static void run_native(Sample *sample, void *ucontext, Frame *frames)
{
    surefoot_frame raw[MAX_DEPTH];
    surefoot_stack stack = {.frames = raw, .capacity = MAX_DEPTH};
    uint64_t start = now_ns();
    surefoot_end end = surefoot_walk(&stack, ucontext, 0);
    sample->nanos = now_ns() - start;
    sample->code = end;
    sample->full = end == SUREFOOT_END_DEPTH;
    for (uint32_t i = 0; i < stack.count; i++)
        frames[sample->depth++] =
            java_frame(raw[i].bci, native_by_names ? names_of_frame(&raw[i]) : raw[i].address);
}

Sample walker_run(Walker walker, JNIEnv *env, void *ucontext, Frame *frames)
{
    Sample sample = {.walker = walker, .frames = frames};
    if (walker == WALKER_JVM || walker == WALKER_AGCT)
        run_call_trace(&sample, env, ucontext, frames);
    else if (walker == WALKER_NATIVE)
        run_native(&sample, ucontext, frames);
    else
        run_asgst(&sample, walker == WALKER_ASGST_C ? ASGST_INCLUDE_C_FRAMES : 0, ucontext, frames);
    return sample;
}
