/* The harness's options, its JVMTI events, and what happens on each tick. */
#include "harness.h"
#include "methods.h"
#include "random.h"
#include "ticker.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MAX_SAMPLES = 1 << 22, MAX_FRAMES = 1 << 27 };

/* bench/harness.py gives every option its meaning and its default. */
static struct {
    const char *walkers, *threads, *root;
    long interval_us, warmup_ms, in_turn, dual, mask, fuzz_seed, examples;
} option;

static Walker walkers[WALKER_COUNT];
static size_t walker_count;
static bool jvm_walker_is_on;

static Sample *samples;
static Frame *frame_pool;
static atomic_size_t sample_count, frame_count, tick_count, fuzzed_walks, ticks_in_progress;
static atomic_bool stopped;
HANDLER_LOCAL JNIEnv *thread_env;

void die(const char *what, const char *detail)
{
    fprintf(stderr, "harness: %s: %s\n", what, detail);
    _Exit(2);
}

/* Once the pools are full, walks go on but are not kept. */
static void take_sample(Walker walker, void *ucontext, uint64_t tick)
{
    Frame frames[MAX_DEPTH];
    Sample sample = walker_run(walker, thread_env, ucontext, frames);
    size_t first = atomic_fetch_add(&frame_count, sample.depth);
    if (first + sample.depth > MAX_FRAMES)
        return;
    sample.tick = tick;
    sample.frames = memcpy(frame_pool + first, frames, sample.depth * sizeof *frames);
    size_t slot = sample_count++;
    if (slot < MAX_SAMPLES)
        samples[slot] = sample;
}

static void run_walkers(void *ucontext)
{
    uint64_t tick = tick_count++;
    Walker next = walkers[tick % walker_count];
    /* The true context comes after the wrong ones, which must leave no trace in a cache. */
    if (option.fuzz_seed)
        fuzzed_walks += fuzz(next, thread_env, ucontext, ((uint64_t)option.fuzz_seed << 32) + tick);
    for (size_t i = 0; i < walker_count; i++)
        if (!option.in_turn || walkers[i] == next)
            take_sample(walkers[i], ucontext, tick);
}

static void on_tick(void *ucontext)
{
    ticks_in_progress++;
    if (!stopped)
        run_walkers(ucontext);
    ticks_in_progress--;
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    jvmtiThreadInfo info;
    if ((*jvmti)->GetThreadInfo(jvmti, thread, &info))
        return; /* the JVM's first threads start before this call is allowed */
    bool chosen = !strncmp(info.name, option.threads, strlen(option.threads));
    (*jvmti)->Deallocate(jvmti, (unsigned char *)info.name);
    thread_env = env;
    if (chosen && !ticker_start())
        die("no timer", strerror(errno));
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti, (void)env, (void)thread;
    ticker_stop();
}

static void JNICALL on_class_load(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jclass class)
{
    (void)jvmti, (void)env, (void)thread, (void)class;
}

static void JNICALL on_class_prepare(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jclass class)
{
    (void)env, (void)thread;
    methods_make_ids(jvmti, class);
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)env, (void)thread;
    methods_make_all_ids(jvmti);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *env)
{
    (void)env;
    stopped = true;
    while (ticks_in_progress)
        sched_yield();
    methods_index(jvmti);
    size_t count = sample_count < MAX_SAMPLES ? sample_count : MAX_SAMPLES;
    for (size_t i = 0; i < walker_count; i++)
        judge(samples, count, walkers[i], option.root, option.examples);
    printf("harness fuzzed: %zu\n", (size_t)fuzzed_walks);
    fflush(stdout);
}

static void set_option(const char *key, const char *value)
{
    static const struct {
        const char *key, **text;
        long *number;
    } table[] = {
        {"walkers", .text = &option.walkers},
        {"threads", .text = &option.threads},
        {"root", .text = &option.root},
        {"interval_us", .number = &option.interval_us},
        {"warmup_ms", .number = &option.warmup_ms},
        {"in_turn", .number = &option.in_turn},
        {"dual", .number = &option.dual},
        {"mask", .number = &option.mask},
        {"fuzz_seed", .number = &option.fuzz_seed},
        {"examples", .number = &option.examples},
    };
    for (size_t i = 0; value && i < sizeof table / sizeof *table; i++) {
        if (strcmp(key, table[i].key) != 0)
            continue;
        if (table[i].text)
            *table[i].text = strdup(value);
        else
            *table[i].number = strtol(value, NULL, 10);
        return;
    }
    die("bad option", key);
}

static void parse_options(char *text)
{
    for (char *item; (item = strsep(&text, ","));) {
        const char *key = strsep(&item, "=");
        set_option(key, item);
    }
    if (!option.walkers || !option.threads || !option.root || option.interval_us <= 0)
        die("missing option", "walkers, threads, root and interval_us are needed");
}

static void choose_walkers(JavaVM *vm)
{
    for (Walker walker = 0; walker < WALKER_COUNT; walker++) {
        char token[32];
        snprintf(token, sizeof token, "[%s]", walker_names[walker]);
        if (strstr(option.walkers, token)) {
            walker_prepare(walker, vm);
            walkers[walker_count++] = walker;
            jvm_walker_is_on |= walker == WALKER_JVM;
        }
    }
    if (!walker_count)
        die("no known walker", option.walkers);
}

static void *reserve(size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (memory == MAP_FAILED)
        die("mmap", strerror(errno));
    return memory;
}

static void enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    if ((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL))
        die("JVMTI failed", "SetEventNotificationMode");
}

static void subscribe(JavaVM *vm)
{
    jvmtiEnv *jvmti;
    jvmtiCapabilities wanted = {.can_get_bytecodes = 1, .can_get_constant_pool = 1};
    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init,
                                     .VMDeath = on_vm_death,
                                     .ThreadStart = on_thread_start,
                                     .ThreadEnd = on_thread_end,
                                     .ClassLoad = on_class_load,
                                     .ClassPrepare = on_class_prepare};
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
        (*jvmti)->AddCapabilities(jvmti, &wanted) ||
        (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks))
        die("JVMTI failed", "to set up an environment");
    enable(jvmti, JVMTI_EVENT_VM_DEATH);
    enable(jvmti, JVMTI_EVENT_THREAD_START);
    enable(jvmti, JVMTI_EVENT_THREAD_END);
    /* Only the JVM's walker may depend on these: it needs ClassLoad events on, and jmethodIDs. */
    if (jvm_walker_is_on) {
        enable(jvmti, JVMTI_EVENT_VM_INIT);
        enable(jvmti, JVMTI_EVENT_CLASS_LOAD);
        enable(jvmti, JVMTI_EVENT_CLASS_PREPARE);
    }
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    parse_options(options);
    choose_walkers(vm);
    samples = reserve(MAX_SAMPLES * sizeof *samples);
    frame_pool = reserve(MAX_FRAMES * sizeof *frame_pool);
    ticker_configure(&(TickerSettings){.on_tick = on_tick,
                                       .interval_ns = option.interval_us * 1000,
                                       .delay_ns = option.warmup_ms * 1000000,
                                       .dual = option.dual,
                                       .mask = option.mask});
    subscribe(vm);
    return JNI_OK;
}
