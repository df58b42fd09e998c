#include "agent/park_hook.h"

#include "common/clocks.h"
#include "hotspot/handles.h"

typedef void(JNICALL *park_function)(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time);

static jclass unsafe_class, binder_class;
static jmethodID park_method, bind_method;
/* Ours always goes on to the first that it found. A later one might lead back to ours. */
static park_function first_found, displaced;
static _Atomic park_listener current_listener;

static void JNICALL park(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time)
{
    uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    first_found(jni, unsafe, is_absolute, time);
    current_listener(jni, start_ns);
}

/* The JVM warns on stdout of a change to one of its own native methods, unless the method that
 * makes it was called by the boot loader's code. So this one belongs to that loader, and calls
 * itself. */
static void JNICALL bind_park(JNIEnv *jni, jclass binder, jlong function, jboolean is_inner)
{
    if (is_inner)
        (*jni)->RegisterNatives(jni, unsafe_class,
                                &(JNINativeMethod){"park", "(ZJ)V", (void *)function}, 1);
    else
        (*jni)->CallStaticVoidMethod(jni, binder, bind_method, function, JNI_TRUE);
}

/* final class surefoot.Binder { static native void bind(long, boolean); } */
/* clang-format off */
static const char binder_file[] =
    "\xca\xfe\xba\xbe\0\0\0\x34"            /* for Java 8 */
    "\0\7"                                  /* constants 1 to 6: */
    "\1\0\x0f" "surefoot/Binder" "\7\0\1"
    "\1\0\x10" "java/lang/Object" "\7\0\3"
    "\1\0\4" "bind" "\1\0\5" "(JZ)V"
    "\0\x30\0\2\0\4"                        /* final, class 2 extends 4 */
    "\0\0\0\0"                              /* no interfaces and no fields */
    "\0\1" "\1\x08\0\5\0\6\0\0"             /* one method: static native, 5 of type 6 */
    "\0\0";                                 /* no attributes */
/* clang-format on */

static jclass find_class(JNIEnv *jni, const char *name)
{
    jclass class = (*jni)->FindClass(jni, name);
    (*jni)->ExceptionClear(jni);
    return class;
}

/* Another copy of the agent may have defined the binder. */
static bool prepare(JNIEnv *jni)
{
    jclass unsafe = find_class(jni, "jdk/internal/misc/Unsafe");
    unsafe = unsafe ? unsafe : find_class(jni, "sun/misc/Unsafe");
    jclass binder =
        (*jni)->DefineClass(jni, NULL, NULL, (const jbyte *)binder_file, sizeof binder_file - 1);
    (*jni)->ExceptionClear(jni);
    binder = binder ? binder : find_class(jni, "surefoot/Binder");
    park_method = unsafe && binder ? (*jni)->GetMethodID(jni, unsafe, "park", "(ZJ)V") : NULL;
    bind_method = park_method ? (*jni)->GetStaticMethodID(jni, binder, "bind", "(JZ)V") : NULL;
    (*jni)->ExceptionClear(jni);
    if (!bind_method)
        return false;
    unsafe_class = (*jni)->NewGlobalRef(jni, unsafe);
    binder_class = (*jni)->NewGlobalRef(jni, binder);
    first_found = (park_function)sf_native_function_of(park_method);
    return true;
}

static park_function bound_function(void)
{
    return (park_function)sf_native_function_of(park_method);
}

static void bind(JNIEnv *jni, park_function function)
{
    if ((*jni)->RegisterNatives(jni, binder_class, &(JNINativeMethod){"bind", "(JZ)V", bind_park},
                                1) == JNI_OK)
        (*jni)->CallStaticVoidMethod(jni, binder_class, bind_method, (jlong)function, JNI_FALSE);
    (*jni)->ExceptionClear(jni);
}

bool park_hook_is_in_place(void)
{
    return bound_function() == park;
}

bool park_hook_install(JNIEnv *jni, park_listener listener)
{
    if (!bind_method && !prepare(jni))
        return false;
    current_listener = listener;
    displaced = park_hook_is_in_place() ? displaced : bound_function();
    bind(jni, park);
    return park_hook_is_in_place();
}

void park_hook_remove(JNIEnv *jni)
{
    if (bind_method && park_hook_is_in_place())
        bind(jni, displaced);
}
