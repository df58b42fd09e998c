/* The JVM's threads, and the anchors that record where a thread last left Java code. */
#ifndef SF_HOTSPOT_THREAD_H
#define SF_HOTSPOT_THREAD_H

#include "hotspot/layout.h"

#include <jni.h>

/* A frame of full size. There is none if sp is 0. A pc of 0 is still to be read from the stack. */
typedef struct {
    uintptr_t pc, sp, fp;
} sf_anchor;

sf_anchor sf_anchor_read(sf_reader *reader, uintptr_t address);

typedef struct {
    uintptr_t address; /* of the JVM's Thread; 0 for a thread that it does not know */
    sf_range stack;    /* with its guard pages */
    bool is_java;      /* the rest is 0 unless this is set */
    bool has_exited;
    int32_t state;
    sf_anchor anchor;
    uintptr_t deoptimization; /* the frames that are being replaced, or 0 */
} sf_thread;

/* Learns from the calling Java thread how to find any thread. Not signal-safe. */
bool sf_threads_locate(JNIEnv *env);

/* 0 and an empty range on a thread that the JVM does not know. */
uintptr_t sf_current_thread_address(void);
sf_range sf_current_stack(void);

/* These two return false after a fault. The first also tells the reader the caller's stack. */
bool sf_thread_current(sf_reader *reader, sf_thread *thread);
bool sf_thread_at(sf_reader *reader, uintptr_t address, sf_thread *thread);

/* The kernel's id of the Thread at `address`, or 0. */
int32_t sf_thread_tid(sf_reader *reader, uintptr_t address);

/* Finds the Java thread whose stack holds `sp`. */
bool sf_thread_with_stack(sf_reader *reader, uintptr_t sp, sf_thread *thread);

/* While it is deoptimized, a compiled frame is missing from the stack or is there in pieces, but
 * the JVM holds a list of its methods. */
typedef struct {
    uintptr_t elements;
    int32_t count;
    sf_anchor caller;
} sf_deoptimization;

sf_deoptimization sf_deoptimization_read(sf_reader *reader, uintptr_t address);

/* Returns the Method* of element `index`, where 0 is the innermost. */
uintptr_t sf_deoptimization_method(sf_reader *reader, const sf_deoptimization *deoptimization,
                                   int32_t index, int32_t *bci);

#endif
