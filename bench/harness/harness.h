/* The harness: a JVMTI agent that interrupts Java threads, hands the context to stack walkers, and
 * judges their stacks against the program's bytecode when the JVM exits. bench/harness.py runs it.
 */
#ifndef HARNESS_H
#define HARNESS_H

#include <jvmti.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_DEPTH = 1024, NO_BCI = -1 };

typedef enum { WALKER_JVM, WALKER_ASGST, WALKER_ASGST_C, WALKER_NATIVE, WALKER_COUNT } Walker;

typedef struct {
    jint bci;         /* negative if there is none */
    uintptr_t method; /* a jmethodID; from WALKER_NATIVE, the Method* that one points at */
} Frame;

/* One walk. Its frames are the Java frames only, innermost first. */
typedef struct {
    uint64_t tick; /* equal for walks of the same context */
    Walker walker;
    uint32_t nanos; /* inside the walker's own call */
    int code;       /* the walker's error code, if it gave no frames */
    int depth;
    bool full; /* the buffer filled before the root */
    const Frame *frames;
} Sample;

/* agent.c */
_Noreturn void die(const char *what, const char *detail);

/* walkers.c */
extern const char *const walker_names[WALKER_COUNT];
void walker_prepare(Walker walker, JavaVM *vm);
/* Signal-safe. `frames` has room for MAX_DEPTH. */
Sample walker_run(Walker walker, JNIEnv *env, void *ucontext, Frame *frames);

/* fuzz.c. Walks from damaged copies of `ucontext`, and returns how many. Signal-safe. */
unsigned fuzz(Walker walker, JNIEnv *env, const void *ucontext, uint64_t seed);

/* judge.c. Prints a line of JSON for `walker`, and up to `examples` of its bad stacks on stderr. */
void judge(const Sample *samples, size_t count, Walker walker, const char *root, long examples);

#endif
