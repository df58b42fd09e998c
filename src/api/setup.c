/* Set-up has two stages. The JVM's tables can be checked at once. Its code and threads can be found
 * only when it runs Java: at VMInit, or at once in a JVM that has started. */
#include "api/setup.h"

#include "api/self_check.h"
#include "hotspot/code_cache.h"
#include "hotspot/code_lock.h"
#include "hotspot/continuation.h"
#include "hotspot/flags.h"
#include "hotspot/heap.h"
#include "hotspot/libjvm.h"
#include "hotspot/thread_state.h"
#include "hotspot/unexported.h"
#include "native/module.h"
#include "safe/fault.h"
#include "safe/hints.h"
#include "walk/methods.h"
#include "walk/walk.h"

#include <dlfcn.h>
#include <jvmti.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

_Atomic sf_readiness sf_setup_state;
void (*sf_setup_before_handler)(JavaVM *vm, sf_last_handler of_jvm);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jvmtiEnv *jvmti; /* set once the first stage has passed */
static int jdk;
static bool wants_ids;
static atomic_bool makes_ids; /* for each class from now on */
static _Atomic(const char *) refusal;

const char *surefoot_refusal(void)
{
    return refusal;
}

__attribute__((format(printf, 1, 2))) static bool refuse(const char *format, ...)
{
    static char text[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "surefoot: this JVM is not supported: %s\n", text);
    refusal = text;
    return false;
}

static void make_method_ids(jvmtiEnv *env, jclass class)
{
    jint count;
    jmethodID *ids;
    if ((*env)->GetClassMethods(env, class, &count, &ids) != JVMTI_ERROR_NONE)
        return;
    sf_methods_catalogue(ids, (size_t)count);
    (*env)->Deallocate(env, (unsigned char *)ids);
}

/* Leaves a local reference to each class. -Xcheck:jni would object to deleting them one by one. */
static void make_all_method_ids(void)
{
    jint count;
    jclass *classes;
    makes_ids = true;
    if ((*jvmti)->GetLoadedClasses(jvmti, &count, &classes) != JVMTI_ERROR_NONE)
        return;
    for (jint i = 0; i < count; i++)
        make_method_ids(jvmti, classes[i]);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
}

static void JNICALL on_class_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass class)
{
    (void)jni, (void)thread;
    if (makes_ids)
        make_method_ids(env, class);
    sf_class_epoch++;
}

/* The later this is, the fewer agents put their handlers on top of ours. */
static void install_fault_handler(JNIEnv *jni)
{
    JavaVM *vm;
    (*jni)->GetJavaVM(jni, &vm);
    /* Under -Xcheck:jni the JVM complains of any handler but its own. */
    if (sf_flag_is_on("CheckJNICalls", false))
        return;
    sf_last_handler of_jvm = (sf_last_handler)dlsym(sf_libjvm_open(vm), "JVM_handle_linux_signal");
    if (sf_setup_before_handler)
        sf_setup_before_handler(vm, of_jvm);
    sf_fault_install(of_jvm);
}

static bool locate_and_check(JNIEnv *jni)
{
    install_fault_handler(jni);
    if (!sf_code_cache_locate())
        return refuse("its code cache has an unknown layout");
    sf_code_lock_locate();
    if (!sf_threads_locate(jni))
        return refuse("it keeps its current thread in an unknown place");
    sf_heap_locate(jni, jdk);
    sf_continuations_locate();
    if (!sf_thread_state_locate(jni, jdk))
        return refuse("its java.lang.Thread has unknown fields");
    const char *problem = sf_self_check(jni);
    return !problem || refuse("%s", problem);
}

static bool finish(JNIEnv *jni)
{
    enum { LOCAL_REFERENCES = 16 };
    if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK)
        return refuse("it is out of memory");
    bool ready = sf_is_ready(SF_READY) || locate_and_check(jni);
    if (ready && wants_ids && !sf_is_ready(SF_READY_WITH_IDS))
        make_all_method_ids();
    (*jni)->PopLocalFrame(jni, NULL);
    if (ready)
        sf_setup_state = wants_ids ? SF_READY_WITH_IDS : SF_READY;
    return ready;
}

SF_RARE static void JNICALL on_vm_init(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    (void)env, (void)thread;
    pthread_mutex_lock(&lock);
    if (!refusal)
        finish(jni);
    pthread_mutex_unlock(&lock);
}

static bool open_tables(JavaVM *vm, sf_vmstructs *tables)
{
    void *handle = sf_libjvm_open(vm);
    const char *missing = handle ? sf_vmstructs_open(tables, handle) : "gHotSpotVMStructs";
    if (missing)
        return refuse("it is not HotSpot (it does not export %s)", missing);
    sf_unexported_load(dlsym(handle, "gHotSpotVMStructs"));
    return true;
}

/* JVMTI's major version is the JDK's since JDK 9. */
int sf_jdk_version(jvmtiEnv *env)
{
    jint version = 0;
    (*env)->GetVersionNumber(env, &version);
    int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    return major == 1 ? SF_OLDEST_JDK : major;
}

static bool listen(jvmtiEnv *env)
{
    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init, .ClassPrepare = on_class_prepare};
    jvmtiError error = (*env)->SetEventCallbacks(env, &callbacks, sizeof callbacks);
    if (!error)
        error = (*env)->SetEventNotificationMode(env, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
    if (!error)
        error =
            (*env)->SetEventNotificationMode(env, JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE, NULL);
    return !error || refuse("it does not report class loading (JVMTI error %d)", (int)error);
}

static void ask_for_fine_records(jvmtiEnv *env)
{
    jvmtiPhase phase = JVMTI_PHASE_LIVE;
    (*env)->GetPhase(env, &phase);
    bool was_on = sf_flag_is_on("DebugNonSafepoints", false);
    sf_flag_turn_on_by_default("DebugNonSafepoints");
    bool is_on_in_time = phase == JVMTI_PHASE_ONLOAD && sf_flag_is_on("DebugNonSafepoints", false);
    sf_vm.assumed.has_coarse_code = !was_on && !is_on_in_time;
}

/* Asking for JVMTI makes the JVM call into itself at each mount and unmount of a virtual thread,
 * which nearly doubles their cost and serves nothing of ours. Before Java runs, that can be taken
 * back. Any later agent turns it on again as it asks. */
bool sf_get_jvmti(JavaVM *vm, jvmtiEnv **env)
{
    bool *tells_of_mounts = (bool *)sf_vm.unexported.tells_of_mounts;
    bool was_off = tells_of_mounts && !*tells_of_mounts;
    jvmtiPhase phase;
    if ((*vm)->GetEnv(vm, (void **)env, JVMTI_VERSION_1_2) != JNI_OK)
        return false;
    if (was_off && (**env)->GetPhase(*env, &phase) == JVMTI_ERROR_NONE &&
        phase == JVMTI_PHASE_ONLOAD)
        *tells_of_mounts = false;
    return true;
}

static bool begin(JavaVM *vm)
{
    sf_vmstructs tables;
    jvmtiEnv *env;
    if (!open_tables(vm, &tables))
        return false;
    const char *missing = sf_layout_load(&tables);
    if (missing)
        return refuse("its VMStructs tables lack %s", missing);
    if (!sf_get_jvmti(vm, &env))
        return refuse("it has no JVMTI");
    jdk = sf_jdk_version(env);
    if (jdk > SF_NEWEST_JDK)
        return refuse("it is JDK %d, and Surefoot knows %d to %d", jdk, SF_OLDEST_JDK,
                      SF_NEWEST_JDK);
    sf_layout_assume(jdk);
    if (!sf_walk_prepare())
        return refuse("there is no memory for the frame cache");
    /* Callbacks and the fault handler lead here for good, also in a client that has the archive. */
    sf_library_hold(&lock);
    if (!listen(env))
        return false;
    sf_modules_init(sf_address_in_libjvm(vm));
    ask_for_fine_records(env);
    jvmti = env;
    return true;
}

static bool set_up(JavaVM *vm)
{
    if (refusal || (!jvmti && !begin(vm)))
        return false;
    jvmtiPhase phase;
    if ((*jvmti)->GetPhase(jvmti, &phase) != JVMTI_ERROR_NONE || phase != JVMTI_PHASE_LIVE)
        return true;
    JNIEnv *jni;
    if ((*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_6) != JNI_OK) {
        (void)fputs("surefoot: initialise it from a thread that is attached to the JVM\n", stderr);
        return false;
    }
    return finish(jni);
}

bool sf_setup_is_under_way(void)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return true;
    pthread_mutex_unlock(&lock);
    return false;
}

SF_RARE int sf_setup(JavaVM *vm, sf_readiness wanted)
{
    pthread_mutex_lock(&lock);
    if (wanted == SF_READY_WITH_IDS)
        wants_ids = true;
    bool accepted = sf_is_ready(wanted) || set_up(vm);
    pthread_mutex_unlock(&lock);
    return accepted ? 0 : -1;
}
