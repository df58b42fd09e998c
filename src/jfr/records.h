/* What a recording holds, as the writer takes it. Times are nanoseconds of CLOCK_MONOTONIC. */
#ifndef SUREFOOT_JFR_RECORDS_H
#define SUREFOOT_JFR_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/events.h"

typedef uint64_t jfr_id; /* of a method, class, stack or thread, within one chunk; never 0 */

enum jfr_frame_type {
    JFR_INTERPRETED,
    JFR_C2,
    JFR_INLINED,
    JFR_NATIVE, /* a native method or a C function */
    JFR_CPP,    /* a C++ function, a stub, or a marker such as "[incomplete: REASON]" */
    JFR_KERNEL,
    JFR_C1,
};

enum jfr_thread_state {
    JFR_RUNNING,
    JFR_WAITING_IN_NATIVE, /* off the CPU, in native code or the JVM's own: I/O, as a rule */
    JFR_SLEEPING,
    JFR_IN_OBJECT_WAIT,
    JFR_PARKED,
    JFR_BLOCKED_ON_MONITOR,
    JFR_STATE_COUNT,
};

/* Strings may hold any bytes, at any length. Java's are modified UTF-8, with '/' between packages.
 * Code that is no Java method has a NULL signature, its finished name in `name`, and as its class
 * the file name of its library, or "". */
struct jfr_method {
    const char *class_name, *name, *signature;
};

struct jfr_frame {
    jfr_id method;
    int32_t line, bci; /* -1 if unknown. A C frame's bci is its address in its library's file. */
    enum jfr_frame_type type;
};

/* `name` is the class of its functions. */
struct jfr_library {
    const char *name, *path;
    const char *build_id;       /* in hexadecimal, or "" */
    uint64_t size, modified_ns; /* of the file; the date counts from 1970 */
};

struct jfr_thread {
    const char *name;
    int32_t tid;
    int64_t java_id; /* 0 for no Java thread */
    bool is_virtual;
    const char *labels; /* lines of "key=value", or NULL. With other labels it is another record. */
};

/* Of cpu and wall: `amount` samples with one stack, from `time_ns` on, each for an interval. Of any
 * other event: one sample, which stands for `amount` of its unit. */
struct jfr_sample {
    enum jfr_event event;
    enum jfr_thread_state state; /* of a lock: JFR_PARKED unless it is a monitor */
    uint64_t time_ns;            /* a wait's start, or a live object's allocation */
    jfr_id thread, stack;
    uint64_t amount;
    jfr_id class;  /* of the object or the lock, or 0 */
    uint64_t size; /* of a live object, or a wait's true length */
};

/* The same in every chunk of one recording. */
struct jfr_settings {
    uint64_t intervals[JFR_EVENT_COUNT]; /* each in its event's unit; 0 for one that is off */
    uint64_t tick_ns;                    /* the kernel's */
    int32_t pid;
    uint64_t start_ns; /* with the pid, tells this recording from others in the same file */
    const char *jvm_name, *jvm_version, *java_arguments;
};

/* What has happened since the last such record. A reader adds them up. */
struct jfr_statistics {
    uint64_t cpu_ns; /* all that the process used */
    uint64_t walks, walk_ns;
    uint64_t perf_threads, timer_threads, unsampled_threads;
    uint64_t samples_over_memory_limit;
    uint64_t other_threads; /* those whose events need no timer */
};

#endif
