/* The probe: a JNI library that walks stacks through Surefoot's public headers and writes down what
 * it got, beside what JVMTI says. It judges nothing. A Java program sets up a situation and calls
 * Probe.java; tests/probing.py chooses the walks and reads the records. */
#ifndef PROBE_H
#define PROBE_H

#include "registers.h"

#include <jvmti.h>
#include <stdio.h>
#include <stdlib.h>
#include <surefoot/profile.h>
#include <surefoot/surefoot.h>

/* The probe's own failures end the JVM, so that no test mistakes them for a result. */
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), _Exit(3)))

/* Prints a count for Outcome.counters in tests/probing.py. */
#define REPORT(counter) (printf(#counter "=%ld\n", (long)(counter)), fflush(stdout))

enum { MAX_FRAMES = 8192, NAMES_SIZE = 1024 };

/* These three match their namesakes in tests/probing.py. */
typedef enum { API_ASGST, API_NATIVE, API_JVM } Api;
typedef enum { FROM_NULL, FROM_GETCONTEXT, FROM_SIGNAL, FROM_HALTED, FROM_UNHALTED } Source;
enum Twist {
    BLOCK_SIGNALS = 1 << 0,
    BAD_SP = 1 << 1,
    BAD_PC = 1 << 2,
    BAD_METHOD = 1 << 3,   /* the Method* in probe_victim's frame points at unmapped memory */
    SMALL_BUFFER = 1 << 4, /* for the names */
};

typedef struct {
    unsigned api, source, twists, options, depth, kind_filter, state_filter;
} Request;

/* AsyncGetCallTrace's frame, for which the JDK has no header. */
typedef struct {
    jint bci;
    jmethodID method;
} JvmFrame;

typedef struct {
    surefoot_frame frame;
    bool described;
    surefoot_names names;
    char buffer[NAMES_SIZE];
} NamedFrame;

typedef struct {
    Request request;
    surefoot_thread thread; /* for FROM_UNHALTED */

    int result; /* num_frames, or a surefoot_end */
    int count, kind, state;
    bool java_frames_whole, is_inlining_unknown;
    bool kept_errno, kept_mask, kept_context, kept_bounds;
    JvmFrame jvm_frames[MAX_FRAMES];
    ASGST_CallFrame asgst_frames[MAX_FRAMES];
    surefoot_frame native_frames[MAX_FRAMES];
    NamedFrame named_frames[MAX_FRAMES];
} Walk;

extern JavaVM *probe_vm;
extern jvmtiEnv *probe_jvmti;
extern jmethodID probe_victim;

/* Runs `body` on a new thread that the JVM does not know, and waits for it. */
void run_c_thread(void *(*body)(void *));

/* Calls `runnable.run()`. */
JNIEXPORT void probe_c_inner(JNIEnv *env, jobject runnable);

/* Makes the walk that `walk->request` asks for, from `context`, on the calling thread. */
void probe_walk(Walk *walk, const void *context);

/* Makes every requested walk of the thread `tid` and records it. Then records JVMTI's account of
 * `thread`, if that is not NULL. */
void probe_thread(const char *label, int tid, jthread thread);

/* Each writes one line of JSON to the file named by PROBE_OUTPUT. */
void record_walk(const char *label, const Walk *walk);
void record_truth(const char *label, jthread thread);

#endif
