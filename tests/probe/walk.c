/* One walk through one API, with a watch on everything that the walk must leave alone. */
#include "probe.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <ucontext.h>

enum { UNMAPPED = 0x1230, CANARY = 0xa5, SMALL_NAMES_SIZE = 12 };

jmethodID probe_victim;

static void walk_asgst(Walk *walk, void *context)
{
    const Request *request = &walk->request;
    ASGST_CallTrace trace = {.kind = request->kind_filter,
                             .state = (jint)request->state_filter,
                             .frames = walk->asgst_frames};
    trace.frames[request->depth].type = CANARY;
    AsyncGetStackTrace(&trace, (jint)request->depth, context, request->options);
    walk->kept_bounds = trace.frames[request->depth].type == CANARY;
    walk->result = walk->count = trace.num_frames;
    walk->kind = trace.kind;
    walk->state = trace.state;
}

static void walk_native(Walk *walk, void *context)
{
    const Request *request = &walk->request;
    surefoot_stack stack = {.frames = walk->native_frames,
                            .capacity = request->depth,
                            .kind_filter = request->kind_filter,
                            .state_filter = request->state_filter};
    stack.frames[request->depth].type = CANARY;
    walk->result = request->source == FROM_UNHALTED
                       ? surefoot_walk_thread(&stack, walk->thread, request->options)
                       : surefoot_walk(&stack, context, request->options);
    walk->kept_bounds = stack.frames[request->depth].type == CANARY;
    walk->count = (int)stack.count;
    walk->kind = (int)stack.kind;
    walk->state = stack.state;
    walk->java_frames_whole = stack.java_frames_whole;
    walk->is_inlining_unknown = stack.is_inlining_unknown;
    size_t size = request->twists & SMALL_BUFFER ? SMALL_NAMES_SIZE : NAMES_SIZE - 1;
    for (uint32_t i = 0; i < stack.count; i++) {
        NamedFrame *named = &walk->named_frames[i];
        named->frame = stack.frames[i];
        named->buffer[size] = (char)CANARY;
        named->described = surefoot_describe(&named->frame, &named->names, named->buffer, size);
        walk->kept_bounds &= named->buffer[size] == (char)CANARY;
    }
}

static void JNICALL ignore_class(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jclass class)
{
    (void)jvmti, (void)env, (void)thread, (void)class;
}

/* The JVM's own walker only looks jmethodIDs up, so it shows which ones exist. Not signal-safe. */
static void walk_jvm(Walk *walk, void *context)
{
    struct {
        JNIEnv *env;
        jint num_frames;
        JvmFrame *frames;
    } trace = {.frames = walk->jvm_frames};
    jvmtiEnv *jvmti = probe_jvmti;
    jvmtiEventCallbacks callbacks = {.ClassLoad = ignore_class}; /* or it refuses to walk */
    REQUIRE(!(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
    REQUIRE(!(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_CLASS_LOAD, NULL));
    REQUIRE((*probe_vm)->GetEnv(probe_vm, (void **)&trace.env, JNI_VERSION_1_8) == JNI_OK);
    void (*async_get_call_trace)(void *, jint, void *) =
        dlsym(dlopen("libjvm.so", RTLD_NOW | RTLD_NOLOAD), "AsyncGetCallTrace");
    async_get_call_trace(&trace, (jint)walk->request.depth, context);
    walk->result = walk->count = trace.num_frames;
    walk->kept_bounds = true;
}

static void walk_watched(Walk *walk, ucontext_t *context)
{
    static void (*const apis[])(Walk *, void *) = {walk_asgst, walk_native, walk_jvm};
    sigset_t before, after;
    sigemptyset(&before);
    sigemptyset(&after);
    pthread_sigmask(SIG_BLOCK, NULL, &before);
    errno = EDOM;
    apis[walk->request.api](walk, context);
    walk->kept_errno = errno == EDOM;
    pthread_sigmask(SIG_BLOCK, NULL, &after);
    walk->kept_mask = true;
    for (int signo = 1; signo < NSIG; signo++)
        walk->kept_mask &= sigismember(&before, signo) == sigismember(&after, signo);
}

/* glibc keeps a thread's descriptor at the top of its stack. */
static void replace_on_stack(uintptr_t sp, uintptr_t old, uintptr_t new)
{
    for (uintptr_t *word = (uintptr_t *)sp; word < (uintptr_t *)pthread_self(); word++)
        if (*word == old)
            *word = new;
}

static void walk_with_bad_method(Walk *walk, ucontext_t *context)
{
    const uintptr_t garbage = 0x7bad00001230;
    uintptr_t method = *(uintptr_t *)probe_victim; /* a jmethodID points at its Method* */
    uintptr_t sp = registers_of(context)[REGISTER_SP];
    replace_on_stack(sp, method, garbage);
    walk_watched(walk, context);
    replace_on_stack(sp, garbage, method);
}

static void walk_from_copy(Walk *walk, const ucontext_t *context)
{
    unsigned twists = walk->request.twists;
    ucontext_t copy = *context;
    Register *registers = registers_of(&copy);
    if (twists & BAD_SP)
        registers[REGISTER_SP] = UNMAPPED;
    if (twists & BAD_PC)
        registers[REGISTER_PC] = registers[REGISTER_FP] = UNMAPPED;
    mcontext_t before = copy.uc_mcontext;
    (twists & BAD_METHOD ? walk_with_bad_method : walk_watched)(walk, &copy);
    walk->kept_context =
        !memcmp(&before.REGISTERS_IN_CONTEXT, registers, REGISTER_COUNT * sizeof *registers);
}

void probe_walk(Walk *walk, const void *context)
{
    sigset_t all, original;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, walk->request.twists & BLOCK_SIGNALS ? &all : NULL, &original);
    walk->kept_context = true;
    if (context)
        walk_from_copy(walk, context);
    else
        walk_watched(walk, NULL);
    pthread_sigmask(SIG_SETMASK, &original, NULL);
}
