/* AsyncGetCallTrace: the JVM's own undeclared interface, served by Surefoot's walker. A client that
 * declares these types itself needs no header. */
#ifndef SUREFOOT_CALL_TRACE_H
#define SUREFOOT_CALL_TRACE_H

#include <surefoot/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    jint lineno; /* a bytecode index, despite its name; -3 for a native method, -1 if unknown */
    jmethodID method_id; /* NULL for a method that has none */
} ASGCT_CallFrame;

typedef struct {
    JNIEnv *env_id;          /* in: that of the calling thread. It is never dereferenced. */
    jint num_frames;         /* out: a count if positive, otherwise an ASGST_Error from 0 to -8 */
    ASGCT_CallFrame *frames; /* in: the buffer. Frame 0 is the innermost. */
} ASGCT_CallTrace;

#pragma GCC visibility push(default)

/* Stores up to `depth` Java frames of the calling thread, from `ucontext`. NULL starts at the last
 * Java frame that the JVM recorded. A positive count means that the walk reached the first frame or
 * filled `depth`. A NULL `env_id` or a thread that is no Java thread gives -8. It gives -1 until
 * surefoot_init() has been called, by the client or as docs/drop-in.md describes.
 *
 * Signal-safe, as AsyncGetStackTrace is. */
void AsyncGetCallTrace(ASGCT_CallTrace *trace, jint depth, void *ucontext);

/* The same function, under a name that libjvm.so does not export too. An agent that links against
 * the library must call this one: the dynamic loader would bind the other name to the JVM's. */
void surefoot_get_call_trace(ASGCT_CallTrace *trace, jint depth, void *ucontext);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
