/* The agent. Its option is the signature of a class: it walks when that class is prepared. */
#include "agct_client.h"

#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

static const char *const lookup_names[LOOKUPS] = {"global", "handle"};
static CallTraceFunction functions[LOOKUPS];
static jvmtiEnv *jvmti;
static char *awaited_class;
JavaVM *the_vm;

void walk(Walks *walks, JNIEnv *jni, jint depth, void *ucontext)
{
    enum { UNTOUCHED = 0x5a5a5a5a };
    for (int i = 0; i < LOOKUPS; i++) {
        CallFrame *past_the_end = &walks->frames[i][depth > 0 ? depth : 0];
        past_the_end->lineno = UNTOUCHED;
        CallTrace trace = {jni, UNTOUCHED, walks->frames[i]};
        functions[i](&trace, depth, ucontext);
        CHECK(past_the_end->lineno == UNTOUCHED);
        CHECK(trace.env_id == jni && trace.frames == walks->frames[i]);
        walks->results[i] = trace.num_frames;
    }
}

static void print_walk(const char *label, const char *lookup, jint result, const CallFrame *frames)
{
    printf("walk %s %s %d", label, lookup, result);
    for (jint i = 0; i < result; i++) {
        char *name;
        CHECK(!(*jvmti)->GetMethodName(jvmti, frames[i].method_id, &name, NULL, NULL));
        printf(" %s:%d", name, frames[i].lineno);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    }
    putchar('\n');
    fflush(stdout);
}

void print_walks(const char *label, const Walks *walks)
{
    for (int i = 0; i < LOOKUPS; i++)
        print_walk(label, lookup_names[i], walks->results[i], walks->frames[i]);
}

void walk_and_print(const char *label, JNIEnv *jni, jint depth, void *ucontext)
{
    Walks walks;
    walk(&walks, jni, depth, ucontext);
    print_walks(label, &walks);
}

void walk_beside_jvmti(const char *label, JNIEnv *jni)
{
    enum { NATIVE_METHOD = -3 };
    walk_and_print(label, jni, DEPTH, NULL);
    jvmtiFrameInfo truth[DEPTH];
    CallFrame frames[DEPTH];
    jint count;
    CHECK(!(*jvmti)->GetStackTrace(jvmti, NULL, 0, DEPTH, truth, &count));
    for (jint i = 0; i < count; i++)
        frames[i] = (CallFrame){truth[i].location < 0 ? NATIVE_METHOD : (jint)truth[i].location,
                                truth[i].method};
    print_walk(label, "jvmti", count, frames);
}

/* Prints a function's file, whether its first bytes are the file's, and its mapping's permissions
 * and size. */
static void print_origin(enum lookup lookup)
{
    uintptr_t address = (uintptr_t)functions[lookup];
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    uintptr_t begin = 0, end = 0, offset = 0;
    char line[4096], permissions[5], path[4096];
    while (address < begin || address >= end) {
        CHECK(fgets(line, sizeof line, maps));
        sscanf(line, "%lx-%lx %4s %lx %*s %*s %4095[^\n]", &begin, &end, permissions, &offset,
               path);
    }
    fclose(maps);
    char on_disk[32];
    FILE *file = fopen(path, "r");
    CHECK(file && !fseek(file, (long)(address - begin + offset), SEEK_SET));
    CHECK(fread(on_disk, sizeof on_disk, 1, file) == 1);
    fclose(file);
    printf("origin %s %s %s %s %lu\n", lookup_names[lookup], strrchr(path, '/') + 1,
           memcmp(on_disk, (void *)address, sizeof on_disk) == 0 ? "untouched" : "changed",
           permissions, end - begin);
}

static void make_method_ids(jclass class)
{
    jint count;
    jmethodID *ids;
    if (!(*jvmti)->GetClassMethods(jvmti, class, &count, &ids))
        (*jvmti)->Deallocate(jvmti, (unsigned char *)ids);
}

static void JNICALL on_class_load(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass class)
{
    (void)env, (void)jni, (void)thread, (void)class;
}

static void JNICALL on_class_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass class)
{
    (void)thread;
    make_method_ids(class);
    char *signature;
    jvmtiError error = (*env)->GetClassSignature(env, class, &signature, NULL);
    if (error == JVMTI_ERROR_WRONG_PHASE) /* a daemon thread outlives the JVM */
        return;
    CHECK(!error);
    if (strcmp(signature, awaited_class) == 0)
        walk_beside_jvmti("prepare", jni);
    (*env)->Deallocate(env, (unsigned char *)signature);
}

static void JNICALL on_vm_start(jvmtiEnv *env, JNIEnv *jni)
{
    (void)env;
    walk_and_print("vm-start", jni, DEPTH, NULL);
}

static void JNICALL on_vm_init(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    (void)thread;
    jint count;
    jclass *classes;
    CHECK(!(*env)->GetLoadedClasses(env, &count, &classes));
    CHECK(!(*jni)->EnsureLocalCapacity(jni, count));
    for (jint i = 0; i < count; i++) {
        make_method_ids(classes[i]);
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    (*env)->Deallocate(env, (unsigned char *)classes);
    print_origin(GLOBAL);
    print_origin(HANDLE);
}

static void listen(void)
{
    static const jvmtiEvent events[] = {JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_INIT,
                                        JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_CLASS_PREPARE};
    jvmtiEventCallbacks callbacks = {.VMStart = on_vm_start,
                                     .VMInit = on_vm_init,
                                     .ClassLoad = on_class_load,
                                     .ClassPrepare = on_class_prepare};
    CHECK(!(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        CHECK(!(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    the_vm = vm;
    awaited_class = strdup(options ? options : "");
    functions[GLOBAL] = dlsym(RTLD_DEFAULT, "AsyncGetCallTrace");
    functions[HANDLE] = dlsym(dlopen("libjvm.so", RTLD_LAZY), "AsyncGetCallTrace");
    CHECK(functions[GLOBAL] && functions[HANDLE]);
    CHECK(!(*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2));
    listen();
    return JNI_OK;
}
