/* Lets a preloaded library notice the JVM with no call from its client.
 *
 * A preloaded library comes before libjvm.so in the loader's search, so the JDK's own calls of
 * these functions arrive here, and are passed on. No other process ever calls them. Loaded in any
 * other way, the library comes after libjvm.so and they are never called. */
#include "api/setup.h"

#include <dlfcn.h>
#include <jvmti.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <surefoot/profile.h>

typedef jclass (*class_finder)(JNIEnv *env, const void *first, const void *second);

/* JVMTI is not to be had while the JVM runs its own start-up code. */
static bool has_started(JavaVM *vm)
{
    jvmtiEnv *jvmti;
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
           (*jvmti)->DisposeEnvironment(jvmti) == JVMTI_ERROR_NONE;
}

static class_finder notice_jvm(JNIEnv *env, const char *name, _Atomic class_finder *of_jvm)
{
    static atomic_bool noticed;
    JavaVM *vm;
    (*env)->GetJavaVM(env, &vm);
    /* The caller was linked against this name, whatever kind of JVM it is. */
    if (!*of_jvm)
        *of_jvm = (class_finder)dlsym(dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD), name);
    /* A client's own call of an init function loads classes, and so leads here too. */
    if (!noticed && !sf_setup_is_under_way() && has_started(vm) && !atomic_exchange(&noticed, true))
        surefoot_init(vm);
    return *of_jvm;
}

/* The JDK's launcher calls this as soon as it has created the JVM. */
JNIEXPORT jclass JVM_FindClassFromBootLoader(JNIEnv *env, const char *name)
{
    static _Atomic class_finder of_jvm;
    return notice_jvm(env, __func__, &of_jvm)(env, name, NULL);
}

/* Under any other launcher, a class loader calls this before it loads the program's first class. */
JNIEXPORT jclass JVM_FindLoadedClass(JNIEnv *env, jobject loader, jstring name)
{
    static _Atomic class_finder of_jvm;
    return notice_jvm(env, __func__, &of_jvm)(env, loader, name);
}
