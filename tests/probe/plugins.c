/* The native half of Plugins.java: runs code in builds of plugin.c, and keeps a frame of each. */
#include "probe.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <ucontext.h>
#include <unistd.h>

enum { DEPTH = 2, MAX_KEPT = 16 };

typedef struct {
    JNIEnv *env;
    jobject runnable;
} Callback;

static surefoot_frame kept[MAX_KEPT];
static int kept_count;
static atomic_int spinning_tid;

static void *open_plugin(JNIEnv *env, jstring path)
{
    const char *text = (*env)->GetStringUTFChars(env, path, NULL);
    void *library = dlopen(text, RTLD_NOW);
    REQUIRE(library);
    (*env)->ReleaseStringUTFChars(env, path, text);
    return library;
}

static void keep_caller_and_run(void *argument)
{
    const Callback *callback = argument;
    surefoot_frame frames[DEPTH];
    surefoot_stack stack = {.frames = frames, .capacity = DEPTH};
    ucontext_t here;
    REQUIRE(!getcontext(&here));
    surefoot_walk(&stack, &here, SUREFOOT_C_FRAMES);
    REQUIRE(stack.count == DEPTH && frames[1].address == (uintptr_t)__builtin_return_address(0));
    REQUIRE(kept_count < MAX_KEPT);
    kept[kept_count++] = frames[1];
    probe_c_inner(callback->env, callback->runnable);
}

JNIEXPORT void JNICALL Java_Plugins_callThrough(JNIEnv *env, jclass class, jstring path,
                                                jobject runnable)
{
    (void)class;
    void *library = open_plugin(env, path);
    void (*call)(void (*)(void *), void *) = dlsym(library, "plugin_call");
    call(keep_caller_and_run, &(Callback){env, runnable});
    REQUIRE(!dlclose(library));
}

JNIEXPORT jlong JNICALL Java_Plugins_keptAddress(JNIEnv *env, jclass class, jint turn)
{
    (void)env, (void)class;
    return (jlong)kept[turn].address;
}

JNIEXPORT jstring JNICALL Java_Plugins_keptLibrary(JNIEnv *env, jclass class, jint turn)
{
    (void)class;
    surefoot_names names;
    char buffer[NAMES_SIZE];
    bool described = surefoot_describe(&kept[turn], &names, buffer, sizeof buffer);
    return described ? (*env)->NewStringUTF(env, names.library) : NULL;
}

JNIEXPORT void JNICALL Java_Plugins_spinIn(JNIEnv *env, jclass class, jstring path,
                                           jboolean forever)
{
    (void)class;
    const char *name = forever ? "plugin_spin_forever" : "plugin_spin";
    void (*spin)(atomic_int *, int) = dlsym(open_plugin(env, path), name);
    spin(&spinning_tid, gettid());
}

JNIEXPORT jint JNICALL Java_Plugins_spinningThread(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    return spinning_tid;
}
