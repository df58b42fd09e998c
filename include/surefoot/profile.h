/* AsyncGetStackTrace: the interface of JEP 435's last prototype, on stock JDKs. */
#ifndef SUREFOOT_PROFILE_H
#define SUREFOOT_PROFILE_H

#include <jni.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The values of `num_frames` that are no count. */
enum ASGST_Error {
    ASGST_NO_JAVA_FRAME = 0,     /* nothing to report */
    ASGST_NO_CLASS_LOAD = -1,    /* no surefoot_init() yet, or the JVM is starting or refused */
    ASGST_GC_ACTIVE = -2,        /* not returned: a collection does not stop a walk */
    ASGST_UNKNOWN_NOT_JAVA = -3, /* outside Java code, and no first frame was found */
    ASGST_NOT_WALKABLE_NOT_JAVA = -4, /* outside Java code, and the walk broke part-way */
    ASGST_UNKNOWN_JAVA = -5,          /* in Java code, and no first frame was found */
    ASGST_NOT_WALKABLE_JAVA = -6,     /* in Java code, and the walk broke part-way */
    ASGST_UNKNOWN_STATE = -7,         /* a fault was recovered before any frame was found */
    ASGST_THREAD_EXIT = -8,           /* the thread has left the JVM; JDK 11 and later */
    ASGST_DEOPT = -9,                 /* not returned: deoptimization does not stop a walk */
    ASGST_THREAD_NOT_JAVA = -10,      /* needs ASGST_INCLUDE_NON_JAVA_THREADS */
    ASGST_NO_THREAD = -11,            /* the context belongs to no Java thread */
    ASGST_UNSAFE_STATE = -12,         /* not returned: a safepoint poll does not stop a walk */
    ASGST_WRONG_STATE = -13,          /* rejected by the `state` filter */
    ASGST_WRONG_KIND = -14,           /* rejected by the `kind` filter */
};

enum ASGST_FrameTypeId {
    ASGST_FRAME_JAVA = 1,         /* interpreted, or the outermost method of compiled code */
    ASGST_FRAME_JAVA_INLINED = 2, /* inlined into the frame that follows it */
    ASGST_FRAME_NATIVE = 3,       /* a Java method declared `native` */
    ASGST_FRAME_CPP = 4,          /* C, C++ and the JVM's stubs */
    ASGST_FRAME_JAVA_NATIVE = ASGST_FRAME_NATIVE,
    ASGST_FRAME_NON_JAVA = ASGST_FRAME_CPP,
};

enum ASGST_TRACE_KIND {
    ASGST_JAVA_TRACE = 1,        /* a Java thread; the only kind with Java frames */
    ASGST_CPP_TRACE = 2,         /* a GC or compiler thread, or one that the JVM does not know */
    ASGST_GC_TRACE = 4,          /* not returned: such a thread is walked as ASGST_JAVA_TRACE */
    ASGST_DEOPT_TRACE = 8,       /* likewise */
    ASGST_NEW_THREAD_TRACE = 16, /* a Java thread that is still starting */
    ASGST_UNKNOWN_TRACE = 32,    /* no Java thread, and an unusable context */
};

enum ASGST_Options {
    ASGST_INCLUDE_C_FRAMES = 1,          /* interleave ASGST_FRAME_CPP frames */
    ASGST_INCLUDE_NON_JAVA_THREADS = 2,  /* walk threads of kind ASGST_CPP_TRACE */
    ASGST_WALK_DURING_UNSAFE_STATES = 4, /* walk the C frames of a thread that is starting */
    ASGST_WALK_SAME_THREAD = 8,          /* the context is the caller's own */
    ASGST_INCLUDE_NON_JAVA_FRAMES = ASGST_INCLUDE_C_FRAMES,
};

typedef struct {
    uint8_t type;        /* 1, 2 or 3 */
    int8_t comp_level;   /* 0 interpreter, 1 to 3 C1, 4 C2; -1 for a native method */
    uint16_t bci;        /* 65535 for a native method, or if unknown */
    jmethodID method_id; /* NULL for a method that has none */
} ASGST_JavaFrame;

typedef struct {
    uint8_t type; /* 4 */
    void *pc;     /* the interrupted pc in the top frame, a return address in the others */
} ASGST_NonJavaFrame;

typedef union {
    uint8_t type; /* selects the member */
    ASGST_JavaFrame java_frame;
    ASGST_NonJavaFrame non_java_frame;
} ASGST_CallFrame;

/* `kind` and `state` are filters on entry and results on return: set both before every call. Zero
 * accepts all; any other value accepts a thread that has one bit in common with it. */
typedef struct {
    jint num_frames;         /* out: a count if positive, otherwise an ASGST_Error */
    uint8_t kind;            /* ASGST_TRACE_KIND */
    jint state;              /* JVMTI_THREAD_STATE_* but SUSPENDED; -1 if the kind is not Java */
    ASGST_CallFrame *frames; /* in: the buffer. Frame 0 is the innermost. */
    void *frame_info;        /* reserved; set to NULL */
} ASGST_CallTrace;

#pragma GCC visibility push(default)

/* All the set-up there is: the library sees to the JVMTI events and the jmethodIDs. Call it from
 * Agent_OnLoad, Agent_OnAttach or JNI_OnLoad; further calls are harmless. It also prepares the API
 * of surefoot.h. Returns 0, or -1 with the reason on stderr if this JVM is refused. Not
 * signal-safe. */
int surefoot_init(JavaVM *vm);

/* Stores up to `depth` frames of the thread that `ucontext` belongs to. A positive count means that
 * the walk reached the thread's first frame or filled `depth`. For a thread with Java frames that
 * is its first Java frame: C frames below code with no unwind table are left out with no mark.
 *
 * Without ASGST_WALK_SAME_THREAD the context may be that of another Java thread, which the caller
 * keeps halted until the call returns. A NULL context starts at the caller's last Java frame.
 *
 * Signal-safe: no lock, no allocation and no code of the JVM. It keeps errno, the signal mask and
 * the context, and calls may nest. */
void AsyncGetStackTrace(ASGST_CallTrace *trace, jint depth, void *ucontext, uint32_t options);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
