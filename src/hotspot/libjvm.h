/* The library that a JavaVM belongs to, however it was named and loaded. */
#ifndef SF_HOTSPOT_LIBJVM_H
#define SF_HOTSPOT_LIBJVM_H

#include <dlfcn.h>
#include <jni.h>

static inline const void *sf_address_in_libjvm(JavaVM *vm)
{
    return (const void *)(*vm)->GetEnv;
}

/* A handle for dlsym, or NULL. Not signal-safe. */
static inline void *sf_libjvm_open(JavaVM *vm)
{
    Dl_info library;
    return dladdr(sf_address_in_libjvm(vm), &library)
               ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
               : NULL;
}

#endif
