/* The way in, and what all scenarios share. */
#include "hazards.h"

#include "arch/machine.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

JavaVM *vm;
uintptr_t unmapped, past_end;
uintptr_t (*on_guarded_load)(uintptr_t address);
_Atomic long guarded_loads;

sf_loaded_word real_load(uintptr_t address) __asm__("__real_sf_guarded_load");
sf_loaded_word watched_load(uintptr_t address) __asm__("__wrap_sf_guarded_load");

sf_loaded_word watched_load(uintptr_t address)
{
    guarded_loads++;
    return real_load(on_guarded_load ? on_guarded_load(address) : address);
}

Result *prepare(Result *result)
{
    result->stack = (surefoot_stack){.frames = result->frames, .capacity = DEPTH};
    return result;
}

void walk(Result *result, const ucontext_t *context, unsigned options)
{
    result->end = surefoot_walk(&prepare(result)->stack, context, options);
}

bool same_stack(const Result *a, const Result *b)
{
    return a->end == b->end && a->stack.count == b->stack.count &&
           !memcmp(a->frames, b->frames, a->stack.count * sizeof *a->frames);
}

void require_true(const Result *result)
{
    static const char *const methods[] = {"perform", "inner", "throughC",
                                          "middle",  "outer", "descend"};
    enum { METHODS = sizeof methods / sizeof *methods };
    size_t found = 0;
    REQUIRE(result->end == SUREFOOT_END_ROOT);
    for (uint32_t i = 0; i < result->stack.count && found < METHODS; i++) {
        char buffer[NAMES_SIZE];
        surefoot_names names;
        if (result->frames[i].type > SUREFOOT_FRAME_NATIVE_METHOD)
            continue;
        REQUIRE(surefoot_describe(&result->frames[i], &names, buffer, sizeof buffer));
        REQUIRE(!strcmp(names.name, methods[found++]));
    }
    REQUIRE(found == METHODS);
}

static uint64_t blocked_signals(void)
{
    uint64_t mask = 0;
    sf_syscall(SYS_rt_sigprocmask, SIG_BLOCK, 0, (long)&mask, sizeof mask, 0, 0);
    return mask;
}

/* Its variables are static, because some scenarios have little stack to spare. */
void walk_into_fault(uintptr_t sp)
{
    static ucontext_t context;
    static Result result;
    context.uc_mcontext.gregs[REG_RSP] = (greg_t)sp;
    uint64_t mask = blocked_signals();
    errno = EDOM;
    surefoot_end end = surefoot_walk(&prepare(&result)->stack, &context, SUREFOOT_C_FRAMES);
    REQUIRE(end == SUREFOOT_END_BAD_CONTEXT && errno == EDOM && blocked_signals() == mask);
}

void handle(int signo, void (*handler)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    REQUIRE(!sigaction(signo, &action, NULL));
}

/* The JVM unloads a library whose JNI_OnLoad fails, or whose class loader is collected. */
static void unload_copy(void)
{
    void *copy = dlopen(getenv("COPY"), RTLD_NOW);
    REQUIRE(copy);
    int (*init)(JavaVM *) = dlsym(copy, "surefoot_init_native");
    REQUIRE(init(vm) == 0 && dlclose(copy) == 0);
}

static void perform(const char *scenario)
{
#define ROW(function)                                                                              \
    {                                                                                              \
        #function, function                                                                        \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        ROW(be_subject),      ROW(move_subject),      ROW(unmap_subject),
        ROW(end_subject),     ROW(inject_faults),     ROW(nest_faults),
        ROW(squeeze_names),   ROW(recover),           ROW(install_handler),
        ROW(crash),           ROW(use_small_stacks),  ROW(near_overflow),
        ROW(measure_stack),   ROW(follow_loops),      ROW(hold_code_lock),
        ROW(pin_nmethods),    ROW(pin_methods),       ROW(describe_on_agent_thread),
        ROW(spoil_method_id), ROW(step_thread_start), ROW(report_events),
        ROW(use_local_stack), ROW(step_upcall),       ROW(walk_after_a_new_class),
        ROW(unload_copy),
    };
    size_t i = 0;
    while (strcmp(scenarios[i].name, scenario) != 0)
        REQUIRE(++i < sizeof scenarios / sizeof *scenarios);
    scenarios[i].run();
}

JNIEXPORT void JNICALL Java_Hazards_perform(JNIEnv *env, jclass class, jstring scenario)
{
    (void)class;
    if (scenario)
        perform((*env)->GetStringUTFChars(env, scenario, NULL));
}

JNIEXPORT void JNICALL Java_Hazards_throughC(JNIEnv *env, jclass class, jstring scenario)
{
    jmethodID inner = (*env)->GetStaticMethodID(env, class, "inner", "(Ljava/lang/String;)V");
    (*env)->CallStaticVoidMethod(env, class, inner, scenario);
    REQUIRE(!(*env)->ExceptionCheck(env));
}

/* The option names a scenario to run before Surefoot starts. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *java_vm, char *options, void *reserved)
{
    (void)reserved;
    vm = java_vm;
    unmapped = (uintptr_t)mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    past_end = (uintptr_t)mmap(NULL, PAGE, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
    if (options && *options)
        perform(options);
    return surefoot_init(vm);
}
