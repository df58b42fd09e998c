/* Surefoot's native API: the Java and C stack of any thread of a HotSpot JVM, at any instruction.
 *
 *   start-up    surefoot_init_native(vm)
 *   in a signal surefoot_walk(&stack, ucontext, options), then surefoot_describe() for each frame
 *   handler     that the client has not seen before
 *   later       surefoot_symbols_*() to turn a library and an offset into a C function's name
 *
 * A frame is a 16-byte value: frames with equal bytes are the same place in the same code, so a
 * client can hash and compare them with no lookup. The library keeps no names; the client copies
 * the ones it wants. "Signal-safe" below means: no lock, no allocation, no code of the JVM, and
 * errno and the signal mask as they were. No such function uses more than SUREFOOT_STACK_BYTES of
 * stack. */
#ifndef SUREFOOT_SUREFOOT_H
#define SUREFOOT_SUREFOOT_H

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __powerpc64__
#define SUREFOOT_STACK_BYTES 4096
#else
#define SUREFOOT_STACK_BYTES 3072
#endif

#pragma GCC visibility push(default)

/* Prepares surefoot_walk(), and makes no jmethodIDs. Call it from Agent_OnLoad, Agent_OnAttach or
 * JNI_OnLoad; further calls are harmless. Returns 0, or -1 if this JVM is refused: the reason is
 * then on stderr and in surefoot_refusal(). Walks end with SUREFOOT_END_NOT_READY until the JVM has
 * started and a walk of a known stack has come out right. Not signal-safe. */
int surefoot_init_native(JavaVM *vm);

/* Why this JVM was refused, or NULL. The text lasts as long as the process. Signal-safe. */
const char *surefoot_refusal(void);

enum surefoot_frame_type {
    SUREFOOT_FRAME_JAVA = 1,          /* interpreted, or the outermost method of compiled code */
    SUREFOOT_FRAME_INLINED = 2,       /* inlined into the frame that follows it */
    SUREFOOT_FRAME_NATIVE_METHOD = 3, /* a Java method declared `native` */
    SUREFOOT_FRAME_C = 4,             /* code of a library or of the program */
    SUREFOOT_FRAME_STUB = 5,          /* code that the JVM generated and that is no Java method */
    SUREFOOT_FRAME_GAP = 6,           /* C frames that could not be unwound are missing here */
};

/* The stamp of a gap where Java frames may be missing: see SUREFOOT_END_CONTINUATION. */
enum { SUREFOOT_GAP_OF_JAVA = 1 };

enum { SUREFOOT_NO_BCI = 65535 };

typedef struct surefoot_frame {
    uint8_t type; /* enum surefoot_frame_type */
    int8_t level; /* 0 interpreter, 1 to 3 C1, 4 C2; -1 for every other frame */
    union {
        uint16_t bci;               /* types 1 to 3: a bytecode index, or SUREFOOT_NO_BCI */
        uint16_t is_return_address; /* types 4 and 5: 0 if `address` itself was interrupted */
    };
    uint32_t stamp;    /* tells apart the methods or libraries that take turns at one address */
    uintptr_t address; /* types 1 to 3: identifies the method, with `stamp`; 4 and 5: the pc */
} surefoot_frame;

/* Why a walk ended. Only the first is a whole stack. */
typedef enum surefoot_end {
    SUREFOOT_END_ROOT,         /* the outermost frame was reached */
    SUREFOOT_END_DEPTH,        /* the buffer is full, and more frames follow */
    SUREFOOT_END_NOT_READY,    /* no init call, a JVM that is still starting, or a refused one */
    SUREFOOT_END_FILTERED,     /* the thread's kind or state is not among those asked for */
    SUREFOOT_END_NO_THREAD,    /* the context belongs to no Java thread, or the thread has ended */
    SUREFOOT_END_BAD_CONTEXT,  /* the context's sp is no stack address */
    SUREFOOT_END_UNKNOWN_CODE, /* a pc in no library and in none of the JVM's code */
    SUREFOOT_END_NO_UNWIND_RULE, /* known code whose caller cannot be found */
    SUREFOOT_END_BAD_FRAME,      /* a frame failed a consistency check */
    SUREFOOT_END_FAULT,          /* memory that the walk needed could not be read */
    SUREFOOT_END_CONTINUATION,   /* a virtual thread's frames are being thawed or collected */
    SUREFOOT_END_NEEDS_CONTEXT,  /* only a signal can tell where the thread is */
    SUREFOOT_END_MOVED,          /* the thread ran or ended while it was being walked */
} surefoot_end;

/* A few lower-case words for `end`, such as "depth limit". Never NULL. Signal-safe. */
const char *surefoot_end_name(surefoot_end end);

enum surefoot_thread_kind {
    SUREFOOT_THREAD_JAVA = 1,
    SUREFOOT_THREAD_NON_JAVA = 2, /* a GC or compiler thread, or one that the JVM does not know */
    SUREFOOT_THREAD_NEW = 16,     /* a Java thread that is still starting */
};

enum surefoot_option {
    SUREFOOT_C_FRAMES = 1 << 0,          /* report C frames, stubs and gaps too */
    SUREFOOT_STOP_AT_JAVA_ROOT = 1 << 1, /* leave out the C frames that started a Java thread */
    SUREFOOT_THREAD_STATE = 1 << 2,      /* fill in `state` */
    SUREFOOT_OTHER_THREAD = 1 << 3,      /* the context is that of a Java thread that is halted */
    SUREFOOT_UNCACHED = 1 << 4,          /* work everything out afresh: slow, for cross-checks */
    SUREFOOT_BUSY_IN_NATIVE = 1 << 5,    /* see surefoot_walk_thread() */
    SUREFOOT_ASLEEP_IN_JAVA = 1 << 6,    /* likewise */
    SUREFOOT_STOP_AT_VIRTUAL_ROOT = 1 << 7, /* leave out the frames of a virtual thread's carrier */
};

typedef struct surefoot_stack {
    /* Set by the caller. A filter of 0 accepts all; any other needs one bit in common. */
    surefoot_frame *frames; /* receives the frames, innermost first */
    uint32_t capacity;
    uint32_t kind_filter;  /* of enum surefoot_thread_kind */
    uint32_t state_filter; /* of JVMTI_THREAD_STATE_*; applies to Java threads only */

    /* Set by the walk. */
    uint32_t count; /* these frames are true however the walk ended */
    uint32_t kind;  /* enum surefoot_thread_kind, or 0 if no thread was found */
    int32_t state;  /* JVMTI_THREAD_STATE_* but SUSPENDED; -1 if not asked for, or no Java thread */
    bool java_frames_whole; /* no Java frame is missing, even if C frames below them are */
    /* The innermost Java frame was compiled before the init call, and so has no record of its bci
     * or of the methods that are inlined at that instruction. It stands for them all. */
    bool is_inlining_unknown;
    bool is_virtual; /* the frames begin with those of a virtual thread */
} surefoot_stack;

/* Walks the calling thread from `ucontext`, the third argument of a signal handler or the result of
 * getcontext(). NULL starts at the last Java frame that the JVM recorded, as in a JNI method.
 * `options` is a set of enum surefoot_option. Signal-safe, and calls may nest. */
surefoot_end surefoot_walk(surefoot_stack *stack, const void *ucontext, unsigned options);

/* Names a thread until it ends or detaches from the JVM. It is safe to use after that too. */
typedef struct surefoot_thread {
    uintptr_t address; /* the JVM's record of it; with 0, any thread is walked as no Java thread */
    int32_t tid;       /* as gettid() gives it */
} surefoot_thread;

/* The calling thread. Its address is 0 while walks would give SUREFOOT_END_NOT_READY. Signal-safe.
 */
surefoot_thread surefoot_current_thread(void);

/* Stores up to `capacity` of the JVM's Java and compiler threads, and returns how many there are.
 * While threads start or end, the list can miss some and hold some that have ended. Signal-safe. */
size_t surefoot_list_threads(surefoot_thread *threads, size_t capacity);

/* Copies the name that a Java thread has now, in modified UTF-8 and cut to fit, and returns its
 * Thread.getId(). Gives "" and 0 for any other thread, and while a collector is moving the name.
 * Signal-safe. */
int64_t surefoot_thread_name(surefoot_thread thread, char *name, size_t size);

/* The same function for the virtual thread that `carrier` runs now. */
int64_t surefoot_virtual_thread_name(surefoot_thread carrier, char *name, size_t size);

/* Labels say what a thread is working for, such as an endpoint. surefoot.jar keeps them in a
 * ThreadLocal, whose value is an AtomicReference to the innermost. `label_class` has the fields
 * `String key`, `String value` and `Object outer`, which is the next label or null. False if it
 * lacks one, if walks are not ready, under JDK 11's ZGC, or while 64 are followed. Not signal-safe.
 */
bool surefoot_follow_labels(JNIEnv *env, jobject variable, jclass label_class);

enum { SUREFOOT_LABEL_BYTES = 1024 };

/* Copies the labels of a thread, or of the virtual thread that it runs: "key=value" for each key,
 * innermost first, with newlines between. Keys and values are modified UTF-8, cut to 128 bytes, and
 * have '_' for a newline, as keys have for '='. Outer labels that might not fit are left out.
 * False, with "", while a pause of the collector hides them. Signal-safe. */
bool surefoot_labels(surefoot_thread thread, char text[SUREFOOT_LABEL_BYTES]);

/* Walks a thread that is blocked or in native code, with no signal and without waking it. C frames
 * are known while it sleeps in a system call, and are otherwise a gap. A thread in Java code gives
 * SUREFOOT_END_NEEDS_CONTEXT. With SUREFOOT_ASLEEP_IN_JAVA and SUREFOOT_C_FRAMES, one is walked all
 * the same if it sleeps in a system call, as in a signal handler or a critical native call.
 *
 * If the thread used any CPU time meanwhile, the result is SUREFOOT_END_MOVED, with no frames.
 * SUREFOOT_BUSY_IN_NATIVE also accepts a thread that is computing in native code, if two walks in a
 * row agree. That is no proof for a thread whose native calls last only microseconds. Signal-safe.
 */
surefoot_end surefoot_walk_thread(surefoot_stack *stack, surefoot_thread thread, unsigned options);

typedef struct surefoot_unmounted {
    int64_t id;
    char name[256];     /* as from surefoot_thread_name() */
    surefoot_end end;   /* of its walk */
    uint64_t weight;    /* it is met once in this many turns */
    const char *labels; /* as from surefoot_labels(); NULL if they could not be read */
} surefoot_unmounted;

/* The JDK keeps virtual threads in hash tables. A round takes some threads from each, and the
 * next turn takes the next ones. So the cost has a bound, and the weights add up without bias. */
typedef struct surefoot_round {
    /* The most threads to take from an executor. The scopes that they own share that number again,
     * at each depth. With `is_once`, it is the buckets to take from each table. */
    uint32_t budget;
    uint64_t turn; /* turn 0 can take some milliseconds, to find the large among many executors */
    bool is_once;  /* turns 0 to sweep - 1 meet each thread once, whatever its weight */
    /* NULL, or gets each thread's name first. Returns false to spare its walk and its visit. */
    bool (*wants)(struct surefoot_round *round, const char *name);
    /* Gets each thread, with its frames and state. Returns false to end the round. */
    bool (*visit)(struct surefoot_round *round, const surefoot_unmounted *thread,
                  const surefoot_stack *stack);
    void *client;
    uint64_t sweep;     /* set by the round: the greatest weight that it could have given */
    uint32_t notes[16]; /* 0 at first, and then left as the last round left them */
} surefoot_round;

/* Walks virtual threads that have begun to run and have no carrier now, each into `stack`. Gives
 * SUREFOOT_END_ROOT for a whole round. Otherwise the visits were true, but some are missing:
 * SUREFOOT_END_FILTERED if `visit` ended it, SUREFOOT_END_MOVED if a pause of the collector did,
 * and SUREFOOT_END_DEPTH if scopes nest more than 64 deep or the round reached its limit of steps.
 * It takes no lock, allocates nothing and runs none of the JVM's code, but is not signal-safe. */
surefoot_end surefoot_walk_unmounted(surefoot_stack *stack, surefoot_round *round);

/* The names of one frame. Each string ends in NUL and is "" where it does not apply. Java names are
 * as the JVM has them: modified UTF-8, with '/' between packages. */
typedef struct surefoot_names {
    const char *class_name;  /* "java/lang/String" */
    const char *name;        /* of the method or the stub; C functions need surefoot_symbols */
    const char *signature;   /* "(I)C" */
    const char *source_file; /* "String.java" */
    int32_t line;            /* -1 if unknown */
    const char *library;     /* C frames: a path, or SUREFOOT_VDSO */
    uintptr_t offset;        /* C frames: an ELF address in `library`, inside the instruction */
    bool truncated;          /* the buffer was too small, and a string is cut */
} surefoot_names;

#define SUREFOOT_VDSO "[vdso]"

/* Copies the names of `frame` into `buffer` and points `names` at them. Call it before the thread
 * leaves the frame: in the same handler. Later calls are safe too, and never give the names of
 * other code, but may return false once the class or library is unloaded. Gaps and pcs in no known
 * code give false as well. Signal-safe. */
bool surefoot_describe(const surefoot_frame *frame, surefoot_names *names, char *buffer,
                       size_t size);

/* The function symbols of one library. None of these three functions is signal-safe. */
typedef struct surefoot_symbols surefoot_symbols;

/* Reads the symbols of the `library` that surefoot_describe() named. NULL with errno set if it
 * cannot be read or is no ELF file. */
surefoot_symbols *surefoot_symbols_open(const char *library);

/* The name, still mangled, of the function that holds `offset`, or NULL if no symbol covers it. It
 * lasts until `symbols` is closed. */
const char *surefoot_symbols_find(const surefoot_symbols *symbols, uintptr_t offset);

/* Accepts NULL. */
void surefoot_symbols_close(surefoot_symbols *symbols);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
