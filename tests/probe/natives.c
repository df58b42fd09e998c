/* The native methods of Probe.java. C functions that tests look for in a stack are exported, so
 * that dladdr() can name them. */
#include "probe.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define VISIBLE_FRAME JNIEXPORT __attribute__((noinline))

static void probe_labelled(JNIEnv *env, jstring label, int tid, jthread thread)
{
    const char *text = (*env)->GetStringUTFChars(env, label, NULL);
    probe_thread(text, tid, thread);
    (*env)->ReleaseStringUTFChars(env, label, text);
}

JNIEXPORT void JNICALL Java_Probe_self(JNIEnv *env, jclass class, jstring label)
{
    (void)class;
    if (!label)
        return;
    jthread thread;
    REQUIRE(!(*probe_jvmti)->GetCurrentThread(probe_jvmti, &thread));
    probe_labelled(env, label, gettid(), thread);
}

JNIEXPORT void JNICALL Java_Probe_other(JNIEnv *env, jclass class, jstring label, jint tid,
                                        jthread thread)
{
    (void)class;
    probe_labelled(env, label, tid, thread);
}

JNIEXPORT void JNICALL Java_Probe_chooseVictim(JNIEnv *env, jclass class, jobject method)
{
    (void)class;
    probe_victim = (*env)->FromReflectedMethod(env, method);
}

JNIEXPORT void JNICALL Java_Probe_redefine(JNIEnv *env, jclass class, jclass type, jbyteArray file)
{
    (void)class;
    jvmtiCapabilities wanted = {.can_redefine_classes = 1};
    jbyte *bytes = (*env)->GetByteArrayElements(env, file, NULL);
    jvmtiClassDefinition definition = {type, (*env)->GetArrayLength(env, file), (void *)bytes};
    REQUIRE(!(*probe_jvmti)->AddCapabilities(probe_jvmti, &wanted));
    REQUIRE(!(*probe_jvmti)->RedefineClasses(probe_jvmti, 1, &definition));
    (*env)->ReleaseByteArrayElements(env, file, bytes, JNI_ABORT);
}

VISIBLE_FRAME void probe_c_inner(JNIEnv *env, jobject runnable)
{
    jmethodID run = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, runnable), "run", "()V");
    SPOIL_FRAME_POINTER();
    (*env)->CallVoidMethod(env, runnable, run);
}

VISIBLE_FRAME void probe_c_outer(JNIEnv *env, jobject runnable)
{
    SPOIL_FRAME_POINTER();
    probe_c_inner(env, runnable);
}

JNIEXPORT void JNICALL Java_Probe_callThroughC(JNIEnv *env, jclass class, jobject runnable)
{
    (void)class;
    probe_c_outer(env, runnable);
}

static atomic_int waiting_tid;

VISIBLE_FRAME void probe_wait_forever(void)
{
    waiting_tid = gettid();
    SPOIL_FRAME_POINTER();
    while (waiting_tid)
        pause();
}

JNIEXPORT void JNICALL Java_Probe_waitInC(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    probe_wait_forever();
}

JNIEXPORT jboolean JNICALL Java_Probe_isWaitingInC(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    return waiting_tid != 0;
}

VISIBLE_FRAME void *probe_foreign_main(void *unused)
{
    probe_wait_forever();
    return unused;
}

JNIEXPORT jint JNICALL Java_Probe_startForeignThread(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    pthread_t thread;
    REQUIRE(!waiting_tid && !pthread_create(&thread, NULL, probe_foreign_main, NULL));
    while (!waiting_tid)
        sched_yield();
    return waiting_tid;
}

void run_c_thread(void *(*body)(void *))
{
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, body, NULL));
    REQUIRE(!pthread_join(thread, NULL));
}

VISIBLE_FRAME void *probe_visitor_main(void *unused)
{
    JNIEnv *env;
    probe_thread("before attaching", gettid(), NULL);
    REQUIRE((*probe_vm)->AttachCurrentThread(probe_vm, (void **)&env, NULL) == JNI_OK);
    probe_thread("attached", gettid(), NULL);
    REQUIRE((*probe_vm)->DetachCurrentThread(probe_vm) == JNI_OK);
    probe_thread("detached", gettid(), NULL);
    return unused;
}

JNIEXPORT void JNICALL Java_Probe_runVisitingThread(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    run_c_thread(probe_visitor_main);
}
