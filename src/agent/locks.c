/* A wait is timed in one of three ways:
 *
 *   for a monitor                     between two events of JVMTI
 *   parked, on a thread or a carrier  around Unsafe.park()
 *   parked, with no carrier           from HotSpot's event for the unmount to that for the mount
 *
 * One that lasts the interval is always recorded. A shorter one is recorded by that much less of a
 * chance and then stands for the interval, so sums are true at a bounded cost. */
#include "agent/locks.h"

#include <string.h>

#include "agent/jvm_event.h"
#include "agent/park_hook.h"
#include "agent/waits.h"
#include "common/clocks.h"
#include "common/message.h"

static jvmtiEnv *environment;
static jclass locks[LOCK_CLASS_COUNT];
static jfieldID id_field, blocker_field;
static _Atomic uint64_t interval_ns; /* 0 while waits are not timed */
static _Atomic uint64_t since_ns;

/* Fills in the sample, and returns whether it is to be recorded. */
static bool is_chosen(uint64_t start_ns, struct recorded_sample *sample)
{
    uint64_t interval = interval_ns;
    if (!interval || start_ns < since_ns)
        return false;
    uint64_t now = clock_ns(CLOCK_MONOTONIC), wait_ns = now - start_ns;
    *sample = (struct recorded_sample){.event = JFR_LOCK,
                                       .time_ns = start_ns,
                                       .amount = wait_ns > interval ? wait_ns : interval,
                                       .wait_ns = wait_ns};
    return wait_ns >= interval || part_drawn_from(now, interval) < wait_ns;
}

static void record(JNIEnv *jni, jobject lock, enum jfr_thread_state state,
                   struct recorded_sample *sample)
{
    sample->state = (uint8_t)state;
    jvm_event_record(environment, (*jni)->GetObjectClass(jni, lock), sample, 1);
}

static void begin_wait(JNIEnv *jni, jthread thread)
{
    waits_note((*jni)->GetLongField(jni, thread, id_field), clock_ns(CLOCK_MONOTONIC));
}

static void end_wait(JNIEnv *jni, jthread thread, jobject lock, enum jfr_thread_state state)
{
    struct recorded_sample sample;
    if (is_chosen(waits_take((*jni)->GetLongField(jni, thread, id_field)), &sample))
        record(jni, lock, state, &sample);
}

void JNICALL on_monitor_wanted(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor)
{
    (void)jvmti, (void)monitor;
    if (thread) /* the JVM may still be attaching it */
        begin_wait(jni, thread);
}

void JNICALL on_monitor_entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor)
{
    (void)jvmti;
    if (thread)
        end_wait(jni, thread, monitor, JFR_BLOCKED_ON_MONITOR);
}

/* What the thread parks on, or NULL unless that is a lock. */
static jobject lock_wanted_by(JNIEnv *jni, jthread thread)
{
    jobject blocker = (*jni)->GetObjectField(jni, thread, blocker_field);
    for (size_t i = 0; blocker && i < LOCK_CLASS_COUNT; i++)
        if ((*jni)->IsInstanceOf(jni, blocker, locks[i]))
            return blocker;
    return NULL;
}

static void after_park(JNIEnv *jni, uint64_t start_ns)
{
    struct recorded_sample sample;
    jthread thread;
    if (!is_chosen(start_ns, &sample) || (*jni)->ExceptionCheck(jni) ||
        (*environment)->GetCurrentThread(environment, &thread) != JVMTI_ERROR_NONE || !thread)
        return;
    jobject lock = lock_wanted_by(jni, thread);
    if (lock)
        record(jni, lock, JFR_PARKED, &sample);
}

static void JNICALL on_unmount(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti;
    if (lock_wanted_by(jni, thread))
        begin_wait(jni, thread);
}

static void JNICALL on_mount(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti;
    jobject lock = lock_wanted_by(jni, thread);
    if (lock)
        end_wait(jni, thread, lock, JFR_PARKED);
}

static void free_description(const jvmtiExtensionEventInfo *event)
{
    for (jint i = 0; i < event->param_count; i++)
        (*environment)->Deallocate(environment, (unsigned char *)event->params[i].name);
    (*environment)->Deallocate(environment, (unsigned char *)event->params);
    (*environment)->Deallocate(environment, (unsigned char *)event->id);
    (*environment)->Deallocate(environment, (unsigned char *)event->short_description);
}

/* A JVM with no virtual threads has neither event. */
static void set_mount_events(jvmtiEventMode mode)
{
    jint count = 0;
    jvmtiExtensionEventInfo *events = NULL;
    (*environment)->GetExtensionEvents(environment, &count, &events);
    for (jint i = 0; i < count; i++) {
        bool is_mount = strcmp(events[i].id, "com.sun.hotspot.events.VirtualThreadMount") == 0;
        bool is_unmount = strcmp(events[i].id, "com.sun.hotspot.events.VirtualThreadUnmount") == 0;
        jint index = events[i].extension_event_index;
        if (is_mount || is_unmount) {
            (*environment)
                ->SetExtensionEventCallback(environment, index,
                                            (void *)(is_mount ? on_mount : on_unmount));
            (*environment)->SetEventNotificationMode(environment, mode, (jvmtiEvent)index, NULL);
        }
        free_description(&events[i]);
    }
    (*environment)->Deallocate(environment, (unsigned char *)events);
}

static bool set_events(jvmtiEventMode mode)
{
    set_mount_events(mode);
    return !(*environment)
                ->SetEventNotificationMode(environment, mode, JVMTI_EVENT_MONITOR_CONTENDED_ENTER,
                                           NULL) &&
           !(*environment)
                ->SetEventNotificationMode(environment, mode, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
                                           NULL);
}

/* sf_get_jvmti() has kept the JVM from telling of mounts. It does so again once anyone asks for
 * JVMTI. */
static void ask_for_mounts(JNIEnv *jni)
{
    JavaVM *vm;
    jvmtiEnv *spare;
    if ((*jni)->GetJavaVM(jni, &vm) == JNI_OK &&
        (*vm)->GetEnv(vm, (void **)&spare, JVMTI_VERSION_1_2) == JNI_OK)
        (*spare)->DisposeEnvironment(spare);
}

static bool prepare(jvmtiEnv *jvmti, JNIEnv *jni)
{
    for (size_t i = 0; i < LOCK_CLASS_COUNT; i++) {
        jclass class = (*jni)->FindClass(jni, lock_classes[i]);
        if (!class)
            return false;
        locks[i] = (*jni)->NewGlobalRef(jni, class);
    }
    jclass thread_class = (*jni)->FindClass(jni, "java/lang/Thread");
    id_field = (*jni)->GetFieldID(jni, thread_class, "tid", "J");
    blocker_field = (*jni)->GetFieldID(jni, thread_class, "parkBlocker", "Ljava/lang/Object;");
    jvmtiCapabilities monitors = {.can_generate_monitor_events = 1};
    if (!blocker_field || (*jvmti)->AddCapabilities(jvmti, &monitors) != JVMTI_ERROR_NONE)
        return false;
    ask_for_mounts(jni);
    environment = jvmti;
    return true;
}

bool locks_start(jvmtiEnv *jvmti, JNIEnv *jni, const struct options *options)
{
    if (!options_interval(options, JFR_LOCK))
        return true;
    bool is_prepared = environment || prepare(jvmti, jni);
    (*jni)->ExceptionClear(jni);
    since_ns = clock_ns(CLOCK_MONOTONIC);
    interval_ns = is_prepared ? options_interval(options, JFR_LOCK) : 0;
    return (is_prepared && set_events(JVMTI_ENABLE) && park_hook_install(jni, after_park)) ||
           complain("this JVM does not let its locks be timed");
}

void locks_stop(JNIEnv *jni)
{
    if (!atomic_exchange(&interval_ns, 0))
        return;
    park_hook_remove(jni);
    set_events(JVMTI_DISABLE);
    waits_clear();
}

void locks_own_up(void)
{
    if (interval_ns && !park_hook_is_in_place())
        complain("another profiler of locks has taken over Unsafe.park(), so waits for those of "
                 "java.util.concurrent are missing: start Surefoot after it");
}
