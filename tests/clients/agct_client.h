/* A client of AsyncGetCallTrace as profilers have always written them, with types of its own. It
 * finds the function in both of the usual ways, and prints a line for each call:
 *
 *     walk LABEL LOOKUP RESULT METHOD:LINENO...
 */
#ifndef CLIENTS_AGCT_CLIENT_H
#define CLIENTS_AGCT_CLIENT_H

#include "check.h"

#include <jvmti.h>

enum { DEPTH = 64 };
enum lookup { GLOBAL, HANDLE, LOOKUPS };

typedef struct {
    jint lineno;
    jmethodID method_id;
} CallFrame;

typedef struct {
    JNIEnv *env_id;
    jint num_frames;
    CallFrame *frames;
} CallTrace;

typedef void (*CallTraceFunction)(CallTrace *trace, jint depth, void *ucontext);

/* One call of each function. */
typedef struct {
    jint results[LOOKUPS];
    CallFrame frames[LOOKUPS][DEPTH + 1];
} Walks;

extern JavaVM *the_vm;

/* Signal-safe. */
void walk(Walks *walks, JNIEnv *jni, jint depth, void *ucontext);
void print_walks(const char *label, const Walks *walks);
void walk_and_print(const char *label, JNIEnv *jni, jint depth, void *ucontext);

/* Walks with no context, and prints JVMTI's answer too, under the lookup "jvmti". */
void walk_beside_jvmti(const char *label, JNIEnv *jni);

#endif
