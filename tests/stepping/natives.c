/* The C code that the stepped thread calls, built with no frame pointers. */
#include "stepping.h"

#include <alloca.h>
#include <string.h>
#include <unistd.h>

/* A frame of variable size, and a realigned one, need more of the unwind table than most. */
__attribute__((noinline)) static jint call_back(JNIEnv *env, jclass class, jint x)
{
    _Alignas(64) volatile char aligned[64] = {1};
    volatile char *variable = alloca(16 + (x & 63));
    variable[0] = aligned[0];
    jmethodID method = (*env)->GetStaticMethodID(env, class, "calledFromC", "(I)I");
    return (*env)->CallStaticIntMethod(env, class, method, x) + variable[0];
}

JNIEXPORT jint JNICALL Java_Stepping_throughC(JNIEnv *env, jclass class, jint x)
{
    return call_back(env, class, x) + (getpagesize() > 0); /* a call through the PLT */
}

JNIEXPORT jdouble JNICALL Java_Stepping_manyArguments(JNIEnv *env, jobject self, jint a, jlong b,
                                                      jobject c, jint d, jlong e, jint f, jdouble g,
                                                      jint h)
{
    (void)self;
    if (a < 0)
        (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/IllegalStateException"), "from C");
    return (double)(a + b + (c != NULL) + d + e + f + h) + g;
}
