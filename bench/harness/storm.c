/* The native half of workloads/Storm.java. The JVM finds these methods in the agent. */
#include "harness.h"
#include "random.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <surefoot/surefoot.h>

typedef struct {
    JNIEnv *env;
    jclass storm;
    void (*spin)(atomic_int *, int);
} Visit;

static jvmtiEnv *jvmti;
static atomic_long freed_code;
/* A library's code sets this, and spins until a tick clears it. */
HANDLER_LOCAL atomic_int awaits_tick;

static void JNICALL on_code_unload(jvmtiEnv *env, jmethodID method, const void *code)
{
    (void)env, (void)method, (void)code;
    freed_code++;
}

static void JNICALL on_code_load(jvmtiEnv *env, jmethodID method, jint size, const void *code,
                                 jint map_length, const jvmtiAddrLocationMap *map, const void *info)
{
    (void)env, (void)method, (void)size, (void)code, (void)map_length, (void)map, (void)info;
}

void storm_prepare(JavaVM *vm)
{
    jvmtiCapabilities wanted = {.can_redefine_classes = 1,
                                .can_generate_compiled_method_load_events = 1};
    jvmtiEventCallbacks callbacks = {.CompiledMethodLoad = on_code_load,
                                     .CompiledMethodUnload = on_code_unload};
    jvmti = new_jvmti(vm, &wanted, &callbacks);
    /* Newer JDKs report the end only of code whose start they reported. */
    enable_event(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
    enable_event(jvmti, JVMTI_EVENT_COMPILED_METHOD_UNLOAD);
}

void storm_on_tick(void)
{
    awaits_tick = 0;
}

JNIEXPORT jlong JNICALL Java_Storm_freedCode(JNIEnv *env, jclass storm)
{
    (void)env, (void)storm;
    return freed_code;
}

JNIEXPORT jint JNICALL Java_Storm_callerLevel(JNIEnv *env, jclass storm)
{
    (void)env, (void)storm;
    surefoot_frame frames[2];
    surefoot_stack stack = {.frames = frames, .capacity = 2};
    surefoot_end end = surefoot_walk(&stack, NULL, 0);
    if (stack.count < 2)
        die("a native method has no caller", surefoot_end_name(end));
    return frames[1].level;
}

JNIEXPORT void JNICALL Java_Storm_redefine(JNIEnv *env, jclass storm, jclass class,
                                           jbyteArray array)
{
    (void)storm;
    jbyte *bytes = (*env)->GetByteArrayElements(env, array, NULL);
    jvmtiClassDefinition definition = {class, (*env)->GetArrayLength(env, array),
                                       (const unsigned char *)bytes};
    if ((*jvmti)->RedefineClasses(jvmti, 1, &definition))
        die("JVMTI failed", "RedefineClasses");
    (*env)->ReleaseByteArrayElements(env, array, bytes, JNI_ABORT);
}

static void inside_library(void *argument)
{
    const Visit *visit = argument;
    JNIEnv *env = visit->env;
    visit->spin(&awaits_tick, 1);
    jmethodID method = (*env)->GetStaticMethodID(env, visit->storm, "underLibrary", "()V");
    (*env)->CallStaticVoidMethod(env, visit->storm, method);
}

/* `path` is a build of tests/probe/plugin.c. */
JNIEXPORT jboolean JNICALL Java_Storm_visitLibrary(JNIEnv *env, jclass storm, jstring path)
{
    const char *file = (*env)->GetStringUTFChars(env, path, NULL);
    void *library = dlopen(file, RTLD_NOW);
    if (!library)
        die("dlopen", dlerror());
    (*env)->ReleaseStringUTFChars(env, path, file);
    void (*call)(void (*)(void *), void *) = dlsym(library, "plugin_call");
    call(inside_library, &(Visit){env, storm, dlsym(library, "plugin_spin")});
    dlclose(library);
    return !dladdr(call, &(Dl_info){0});
}
