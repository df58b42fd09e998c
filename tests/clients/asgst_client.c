/* The native methods of LibraryClient.java: a profiler on AsyncGetStackTrace, with a timer of its
 * own. It samples the main thread, and only counts. */
#include "check.h"
#include "ticker.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <surefoot/profile.h>
#include <surefoot/surefoot.h>

enum { DEPTH = 1024, MAX_PHASES = 64, INTERVAL_NS = 200000 };

static jmethodID root, descend, known;
static atomic_int by_phase[MAX_PHASES], whole, broken, in_other_handler;

static int count_calls(const ASGST_CallTrace *trace, jmethodID method)
{
    int calls = 0;
    for (const ASGST_CallFrame *f = trace->frames; f < trace->frames + trace->num_frames; f++)
        calls += f->type != ASGST_FRAME_CPP && f->java_frame.method_id == method;
    return calls;
}

static int has_frame_of_async_profiler(const ASGST_CallTrace *trace)
{
    struct dl_find_object found;
    for (const ASGST_CallFrame *f = trace->frames; f < trace->frames + trace->num_frames; f++)
        if (f->type == ASGST_FRAME_CPP && _dl_find_object(f->non_java_frame.pc, &found) == 0 &&
            strstr(found.dlfo_link_map->l_name, "libasyncProfiler"))
            return 1;
    return 0;
}

static surefoot_frame broken_frames[DEPTH];
static surefoot_stack broken_stack = {.frames = broken_frames, .capacity = DEPTH};
static surefoot_end broken_end;

static void print_broken_stack(void)
{
    printf("last broken stack, with end %d:", broken_end);
    for (const surefoot_frame *f = broken_frames; f < broken_frames + broken_stack.count; f++) {
        Dl_info place;
        if (f->type == SUREFOOT_FRAME_C && dladdr((void *)f->address, &place))
            printf(" %s+%#lx", place.dli_fname, f->address - (uintptr_t)place.dli_fbase);
        else
            printf(" type-%d", f->type);
    }
    putchar('\n');
}

static void take_sample(void *ucontext)
{
    static ASGST_CallFrame frames[DEPTH];
    ASGST_CallTrace trace = {.frames = frames};
    AsyncGetStackTrace(&trace, DEPTH, ucontext, ASGST_WALK_SAME_THREAD | ASGST_INCLUDE_C_FRAMES);
    if (count_calls(&trace, root) != 1) {
        broken++;
        broken_end = surefoot_walk(&broken_stack, ucontext, SUREFOOT_C_FRAMES);
        return;
    }
    whole++;
    if (count_calls(&trace, known) == 1) {
        by_phase[count_calls(&trace, descend) % MAX_PHASES]++;
        /* The known method never calls async-profiler, so only a signal can have led there. */
        in_other_handler += has_frame_of_async_profiler(&trace);
    }
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved)
{
    (void)reserved;
    CHECK(surefoot_init(vm) == 0);
    ticker_configure(&(TickerSettings){.on_tick = take_sample, .interval_ns = INTERVAL_NS});
    return JNI_VERSION_1_6;
}

JNIEXPORT void JNICALL Java_LibraryClient_startTimer(JNIEnv *jni, jclass class, jclass program)
{
    (void)class;
    root = (*jni)->GetStaticMethodID(jni, program, "main", "([Ljava/lang/String;)V");
    descend = (*jni)->GetStaticMethodID(jni, program, "descend", "(I)V");
    known = (*jni)->GetStaticMethodID(jni, program, "known", "()V");
    CHECK(root && descend && known);
    for (int i = 0; i < MAX_PHASES; i++)
        by_phase[i] = 0;
    CHECK(ticker_start());
}

JNIEXPORT void JNICALL Java_LibraryClient_stopTimer(JNIEnv *jni, jclass class)
{
    (void)jni, (void)class;
    ticker_stop();
    if (broken)
        print_broken_stack();
    printf("client whole=%d broken=%d in_other_handler=%d\n", whole, broken, in_other_handler);
    fflush(stdout);
}

JNIEXPORT jint JNICALL Java_LibraryClient_samplesOfPhase(JNIEnv *jni, jclass class, jint phase)
{
    (void)jni, (void)class;
    return by_phase[phase % MAX_PHASES];
}

JNIEXPORT jint JNICALL Java_LibraryClient_samplesInOtherHandler(JNIEnv *jni, jclass class)
{
    (void)jni, (void)class;
    return in_other_handler;
}
