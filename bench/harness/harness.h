/* The harness: a JVMTI agent that interrupts Java threads, hands the context to stack walkers, and
 * judges their stacks against the program's bytecode when the JVM exits. bench/harness.py runs it.
 */
#ifndef HARNESS_H
#define HARNESS_H

#include <jvmti.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <surefoot/call_trace.h>

enum { MAX_DEPTH = 1024, NO_BCI = -1 };

typedef enum {
    WALKER_JVM,
    WALKER_AGCT,
    WALKER_ASGST,
    WALKER_ASGST_C,
    WALKER_NATIVE,
    WALKER_COUNT
} Walker;

typedef struct {
    jint bci;         /* negative if there is none */
    uintptr_t method; /* a jmethodID; from WALKER_NATIVE, see walker_prepare() */
} Frame;

/* One walk. Its frames are the Java frames only, innermost first. */
typedef struct {
    uint64_t tick;   /* equal for walks of the same context */
    uint32_t thread; /* counts the sampled threads from 0 */
    Walker walker;
    uintptr_t pc;
    uint32_t nanos; /* inside the walker's own call */
    int code;       /* the walker's error code, if it gave no frames */
    int depth;
    bool full;     /* the buffer filled before the root */
    bool in_pause; /* of the collector; known only in a run with virtual threads */
    const Frame *frames;
} Sample;

/* What the judge needs to know of a run. */
typedef struct {
    const Sample *samples;
    size_t sample_count, thread_count;
    const char *root;         /* the name of the threads' outermost method */
    const char *thread_class; /* the signature of a class whose run() is a root too */
    bool has_virtual_threads;
    long examples;
} Run;

/* agent.c. Each of these dies if it fails. */
_Noreturn void die(const char *what, const char *detail);
void *allocate(size_t count, size_t size);
jvmtiEnv *new_jvmti(JavaVM *vm, const jvmtiCapabilities *wanted,
                    const jvmtiEventCallbacks *callbacks);
void enable_event(jvmtiEnv *jvmti, jvmtiEvent event);

/* walkers.c */
typedef void (*CallTraceFunction)(ASGCT_CallTrace *, jint, void *);
extern const char *const walker_names[WALKER_COUNT];
/* WALKER_NATIVE gives a method as its address, or if `by_names` as names_of_frame(). */
void walker_prepare(Walker walker, JavaVM *vm, bool by_names);
/* For WALKER_JVM and WALKER_AGCT. */
CallTraceFunction walker_call_trace(Walker walker);
/* Signal-safe. `frames` has room for MAX_DEPTH. */
Sample walker_run(Walker walker, JNIEnv *env, void *ucontext, Frame *frames);

/* fuzz.c. Call the first as a thread starts, before it has Java frames. */
void fuzz_start_thread(void);
/* Walks from damaged copies of `ucontext`. `damage_stacks` must be false if the collector reads
 * stacks outside safepoints. Signal-safe. */
void fuzz(Walker walker, JNIEnv *env, const void *ucontext, uint64_t seed, bool damage_stacks);
void fuzz_report(void);

/* storm.c */
void storm_prepare(JavaVM *vm);
void storm_on_tick(void);

/* judge.c. Prints a line of JSON for `walker`, and examples of its bad stacks on stderr. */
void judge(const Run *run, Walker walker);

#endif
