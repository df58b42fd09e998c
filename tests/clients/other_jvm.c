/* A JVM that is not HotSpot, and keeps its JavaVM outside libjvm.so as OpenJ9 does. Built with
 * IS_LIBJVM, this is that library. */
#include <jni.h>
#include <stdio.h>

JNIEXPORT const char *JVM_FindClassFromBootLoader(JNIEnv *env, const char *name);

#ifdef IS_LIBJVM
const char *JVM_FindClassFromBootLoader(JNIEnv *env, const char *name)
{
    (void)env;
    return name;
}
#else
static jint JNICALL get_env(JavaVM *vm, void **env, jint version)
{
    (void)vm, (void)env, (void)version;
    return JNI_EVERSION;
}

static jint JNICALL get_vm(JNIEnv *env, JavaVM **result)
{
    (void)env;
    static const struct JNIInvokeInterface_ functions = {.GetEnv = get_env};
    static JavaVM vm = &functions;
    *result = &vm;
    return JNI_OK;
}

int main(void)
{
    static const struct JNINativeInterface_ functions = {.GetJavaVM = get_vm};
    JNIEnv env = &functions;
    return puts(JVM_FindClassFromBootLoader(&env, "found")) < 0;
}
#endif
