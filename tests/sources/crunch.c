/* tests/test_sources.py builds this in several ways, and finds the lines by their comments. */
#include <jni.h>

static volatile unsigned sink;

static inline __attribute__((always_inline)) void mix(void)
{
    for (unsigned i = 0; i < 100000; i++)
        sink = sink * 31 / (i | 1); /* spins */
}

static __attribute__((noinline)) void work(void)
{
    mix(); /* calls mix */
    sink++;
}

static inline __attribute__((always_inline)) void step(void)
{
    work(); /* calls work */
}

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved)
{
    (void)vm;
    (void)reserved;
    for (int i = 0; i < 400; i++) {
        step(); /* calls step */
        sink += 2;
    }
    return JNI_VERSION_1_8;
}
