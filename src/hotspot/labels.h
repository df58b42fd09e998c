/* The labels that Java code has given a thread. They are in a ThreadLocal, so they follow a virtual
 * thread, and cost the program no call into C. */
#ifndef SF_HOTSPOT_LABELS_H
#define SF_HOTSPOT_LABELS_H

#include "hotspot/layout.h"

#include <jni.h>

/* Not signal-safe, and calls must not overlap. */
bool sf_labels_follow(JNIEnv *env, jobject variable, jclass label_class);

bool sf_labels_are_followed(void);

/* Of a java.lang.Thread, as surefoot_labels() gives them. The caller must watch for the
 * collector's pauses. `size` is not 0. */
bool sf_labels_of(sf_reader *reader, uintptr_t thread, char *text, size_t size);

#endif
