/* The native half of Visits.java: a C thread joins and leaves the JVM again and again under
 * constant walks, which meet it at every stage of both. */
#include "probe.h"
#include "ticker.h"

#include <stdatomic.h>

enum { DEPTH = 64, INTERVAL_NS = 20000, ENOUGH = 20, MAX_VISITS = 200000 };

static atomic_long outside, inside, leaving;

static void classify(void *context)
{
    ASGST_CallFrame frames[DEPTH];
    ASGST_CallTrace trace = {.frames = frames};
    AsyncGetStackTrace(&trace, DEPTH, context, ASGST_WALK_SAME_THREAD);
    if (trace.num_frames == ASGST_THREAD_NOT_JAVA)
        outside++;
    else if (trace.num_frames == ASGST_THREAD_EXIT)
        leaving++;
    else if (trace.num_frames >= 0)
        inside++;
}

static void *visit_until_seen_everywhere(void *unused)
{
    REQUIRE(ticker_start());
    for (int i = 0; i < MAX_VISITS; i++) {
        JNIEnv *env;
        REQUIRE((*probe_vm)->AttachCurrentThread(probe_vm, (void **)&env, NULL) == JNI_OK);
        REQUIRE((*probe_vm)->DetachCurrentThread(probe_vm) == JNI_OK);
        if (outside >= ENOUGH && inside >= ENOUGH && leaving >= ENOUGH)
            break;
    }
    ticker_stop();
    return unused;
}

JNIEXPORT void JNICALL Java_Visits_visitAndReport(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    ticker_configure(&(TickerSettings){.on_tick = classify, .interval_ns = INTERVAL_NS});
    run_c_thread(visit_until_seen_everywhere);
    REPORT(outside);
    REPORT(inside);
    REPORT(leaving);
}
