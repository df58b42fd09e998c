/* What JNI's handles stand for, read with no call into the JVM. */
#ifndef SF_HOTSPOT_HANDLES_H
#define SF_HOTSPOT_HANDLES_H

#include "hotspot/layout.h"

#include <jni.h>

/* A weak handle is the address of a slot, with a tag in its low bits. Generational ZGC keeps
 * colours in the low 16 bits even of a null, and no heap lies as low as that. */
static inline bool sf_weak_is_cleared(jweak weak)
{
    enum { TAGS = 3, COLOURS = 0xffff };
    return *(const volatile uintptr_t *)((uintptr_t)weak & ~(uintptr_t)TAGS) <= COLOURS;
}

/* A jmethodID points to its Method*, and a native method's function follows the Method. */
static inline uintptr_t sf_native_function_of(jmethodID method)
{
    return sf_word_at(sf_word_at((uintptr_t)method) + (uintptr_t)sf_vm.method.size);
}

#endif
