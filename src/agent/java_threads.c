#include "agent/java_threads.h"

#include <stdlib.h>

#include "agent/threads.h"

/* Fields of java.lang.Thread in every supported JDK: its id, and the address of its JavaThread. */
static _Atomic jfieldID id_field, address_field;
static atomic_bool is_following;

static void introduce(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, surefoot_thread handle)
{
    jvmtiThreadInfo info = {0};
    (*jvmti)->GetThreadInfo(jvmti, thread, &info);
    threads_introduce(handle, info.name,
                      info.name ? (*jni)->GetLongField(jni, thread, id_field) : 0);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)info.name);
}

void introduce_current_thread(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    if (is_following)
        introduce(jvmti, jni, thread, surefoot_current_thread());
}

void settle_current_thread(void)
{
    if (is_following)
        threads_settle_current();
}

static int by_address(const void *left, const void *right)
{
    uintptr_t a = ((const surefoot_thread *)left)->address;
    uintptr_t b = ((const surefoot_thread *)right)->address;
    return (a > b) - (a < b);
}

static void name_threads(jvmtiEnv *jvmti, JNIEnv *jni, surefoot_thread *handles, size_t count)
{
    jint named_count;
    jthread *named;
    if ((*jvmti)->GetAllThreads(jvmti, &named_count, &named) != JVMTI_ERROR_NONE)
        return;
    (*jni)->EnsureLocalCapacity(jni, 3 * named_count); /* each, its group and its class loader */
    qsort(handles, count, sizeof *handles, by_address);
    for (jint i = 0; i < named_count; i++) {
        surefoot_thread key = {(uintptr_t)(*jni)->GetLongField(jni, named[i], address_field), 0};
        const surefoot_thread *handle = bsearch(&key, handles, count, sizeof key, by_address);
        if (handle)
            introduce(jvmti, jni, named[i], *handle);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)named);
}

static void introduce_all_threads(jvmtiEnv *jvmti, JNIEnv *jni)
{
    enum { NEWCOMERS = 64 };
    size_t room = surefoot_list_threads(NULL, 0) + NEWCOMERS;
    surefoot_thread *handles = calloc(room, sizeof *handles);
    if (!handles)
        return;
    size_t count = surefoot_list_threads(handles, room);
    count = count < room ? count : room;
    for (size_t i = 0; i < count; i++) /* JVMTI hides some of them */
        threads_introduce(handles[i], NULL, 0);
    name_threads(jvmti, jni, handles, count);
    free(handles);
}

void follow_java_threads(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jclass thread_class = (*jni)->FindClass(jni, "java/lang/Thread");
    address_field = (*jni)->GetFieldID(jni, thread_class, "eetop", "J");
    id_field = (*jni)->GetFieldID(jni, thread_class, "tid", "J");
    is_following = true;
    introduce_all_threads(jvmti, jni);
}

void stop_following_java_threads(void)
{
    is_following = false;
}
