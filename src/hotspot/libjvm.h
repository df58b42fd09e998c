/* The library that a JavaVM belongs to, however it was named and loaded. */
#ifndef SF_HOTSPOT_LIBJVM_H
#define SF_HOTSPOT_LIBJVM_H

#include <dlfcn.h>
#include <jni.h>

static inline const void *sf_address_in_libjvm(JavaVM *vm)
{
    return (const void *)(*vm)->GetEnv;
}

/* A handle for dlsym, or NULL. The library is never unloaded after this. Not signal-safe. */
static inline void *sf_library_hold(const void *address)
{
    Dl_info library;
    return dladdr(address, &library)
               ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)
               : NULL;
}

static inline void *sf_libjvm_open(JavaVM *vm)
{
    return sf_library_hold(sf_address_in_libjvm(vm));
}

#endif
