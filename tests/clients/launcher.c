/* A program that embeds a JVM: launcher LIBJVM local|global CLASS ARGUMENT [JVM OPTION...] */
#include "check.h"

#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <string.h>

enum { LIBJVM = 1, SCOPE, CLASS, ARGUMENT, FIRST_OPTION, MAX_OPTIONS = 16 };

static void call_main(JNIEnv *jni, const char *name, const char *argument)
{
    jclass program = (*jni)->FindClass(jni, name);
    CHECK(program);
    jmethodID entry = (*jni)->GetStaticMethodID(jni, program, "main", "([Ljava/lang/String;)V");
    jstring text = (*jni)->NewStringUTF(jni, argument);
    jobject arguments = (*jni)->NewObjectArray(jni, 1, (*jni)->GetObjectClass(jni, text), text);
    (*jni)->CallStaticVoidMethod(jni, program, entry, arguments);
    CHECK(!(*jni)->ExceptionCheck(jni));
}

static void *run_jvm(void *words)
{
    char **argv = words;
    int scope = strcmp(argv[SCOPE], "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL;
    void *libjvm = dlopen(argv[LIBJVM], RTLD_NOW | scope);
    CHECK(libjvm);
    JavaVMOption options[MAX_OPTIONS];
    JavaVMInitArgs settings = {.version = JNI_VERSION_1_8, .options = options};
    for (char **word = argv + FIRST_OPTION; *word; word++)
        options[settings.nOptions++] = (JavaVMOption){.optionString = *word};
    JavaVM *vm;
    JNIEnv *jni;
    __typeof__(&JNI_CreateJavaVM) create = dlsym(libjvm, "JNI_CreateJavaVM");
    CHECK(create(&vm, (void **)&jni, &settings) == JNI_OK);
    call_main(jni, argv[CLASS], argv[ARGUMENT]);
    CHECK((*vm)->DestroyJavaVM(vm) == JNI_OK);
    return NULL;
}

/* The JVM does not support running on a process's first thread. */
int main(int argc, char **argv)
{
    CHECK(argc >= FIRST_OPTION && argc <= FIRST_OPTION + MAX_OPTIONS);
    pthread_t thread;
    return pthread_create(&thread, NULL, run_jvm, argv) || pthread_join(thread, NULL);
}
