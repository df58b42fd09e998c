/* A sampled object whose fate is followed. Garbage looks alive until it is collected, and to force
 * a collection would stall the program. So each object gets a witness: a piece of garbage that is
 * allocated just after it. Once the witness is gone, a collection has had its chance. */
#ifndef SUREFOOT_AGENT_SPECIMEN_H
#define SUREFOOT_AGENT_SPECIMEN_H

#include <jni.h>
#include <stddef.h>
#include <stdint.h>

struct specimen {
    jweak object, witness;
    uint64_t size;
    struct specimen *next; /* among the discarded */
};

/* NULL if memory ran out. It also frees a few that were discarded. */
struct specimen *specimen_take(JNIEnv *jni, jobject object, uint64_t size);
void specimen_free(JNIEnv *jni, struct specimen *specimen);

/* These two need no thread of the JVM. */
enum fate { FATE_UNTESTED, FATE_ALIVE, FATE_COLLECTED };
enum fate specimen_fate(const struct specimen *specimen);
void specimen_discard(struct specimen *specimen);

void specimens_free_discarded(JNIEnv *jni, size_t most);

#endif
