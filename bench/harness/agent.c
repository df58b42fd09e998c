/* The harness's options, its JVMTI events, and what happens on each tick. */
#include "harness.h"
#include "methods.h"
#include "random.h"
#include "registers.h"
#include "ticker.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MAX_SAMPLES = 1 << 23, MAX_FRAMES = 1 << 27 };

/* bench/harness.py gives every option its meaning and its default. */
static struct {
    const char *walkers, *threads, *root, *thread_class;
    long interval_us, warmup_ms, in_turn, dual, mask, fuzz_seed, fuzz_stacks, storm, examples;
    long virtual;
} option;

static Walker walkers[WALKER_COUNT];
static size_t walker_count;
static bool jvm_walker_is_on;

static Sample *samples;
static Frame *frame_pool;
static atomic_size_t sample_count, frame_count, tick_count, thread_count, lost_samples,
    ticks_in_progress;
static atomic_size_t pause_edges; /* odd while the collector has stopped the world */
static atomic_bool stopped;
static pthread_key_t last_act;
HANDLER_LOCAL JNIEnv *thread_env;
HANDLER_LOCAL uint32_t thread_number;

void die(const char *what, const char *detail)
{
    fprintf(stderr, "harness: %s: %s\n", what, detail);
    _Exit(2);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        die("calloc", strerror(errno));
    return memory;
}

/* Once the pools are full, walks go on but are not kept. */
static void take_sample(Walker walker, void *ucontext, uint64_t tick)
{
    Frame frames[MAX_DEPTH];
    size_t edges = pause_edges;
    Sample sample = walker_run(walker, thread_env, ucontext, frames);
    sample.in_pause = edges % 2 || edges != pause_edges;
    size_t first = atomic_fetch_add(&frame_count, sample.depth);
    size_t slot = first + sample.depth <= MAX_FRAMES ? sample_count++ : MAX_SAMPLES;
    if (slot >= MAX_SAMPLES) {
        lost_samples++;
        return;
    }
    sample.tick = tick;
    sample.pc = registers_of(ucontext)[REGISTER_PC];
    sample.thread = thread_number;
    sample.frames = memcpy(frame_pool + first, frames, sample.depth * sizeof *frames);
    samples[slot] = sample;
}

static void run_walkers(void *ucontext)
{
    uint64_t tick = tick_count++;
    Walker next = walkers[tick % walker_count];
    /* The true context comes after the wrong ones, which must leave no trace in a cache. */
    if (option.fuzz_seed)
        fuzz(next, thread_env, ucontext, ((uint64_t)option.fuzz_seed << 32) + tick,
             option.fuzz_stacks);
    for (size_t i = 0; i < walker_count; i++)
        if (!option.in_turn || walkers[i] == next)
            take_sample(walkers[i], ucontext, tick);
}

static void on_tick(void *ucontext)
{
    ticks_in_progress++;
    if (!stopped)
        run_walkers(ucontext);
    storm_on_tick();
    ticks_in_progress--;
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    jvmtiThreadInfo info;
    if ((*jvmti)->GetThreadInfo(jvmti, thread, &info))
        return; /* the JVM's first threads start before this call is allowed */
    bool chosen = !strncmp(info.name, option.threads, strlen(option.threads));
    (*jvmti)->Deallocate(jvmti, (unsigned char *)info.name);
    ticker_stop(); /* the main thread comes back under another name, to end the JVM */
    if (!chosen)
        return;
    thread_env = env;
    thread_number = thread_count++;
    fuzz_start_thread();
    pthread_setspecific(last_act, env);
    if (!ticker_start())
        die("no timer", strerror(errno));
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti, (void)env, (void)thread;
    ticker_stop();
}

/* Surefoot's walkers go on until here, while the JVM frees all that it knew of the thread. */
static void on_pthread_end(void *unused)
{
    (void)unused;
    ticker_stop();
}

static void JNICALL on_class_load(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jclass class)
{
    (void)jvmti, (void)env, (void)thread, (void)class;
}

static void JNICALL on_class_prepare(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jclass class)
{
    (void)env, (void)thread;
    if (option.storm)
        methods_capture(jvmti, class);
    else
        methods_make_ids(jvmti, class);
}

static void JNICALL on_pause_edge(jvmtiEnv *jvmti)
{
    (void)jvmti;
    pause_edges++;
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)env, (void)thread;
    if (option.storm)
        methods_capture_all(jvmti);
    else
        methods_make_all_ids(jvmti);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *env)
{
    (void)env;
    stopped = true;
    while (ticks_in_progress)
        sched_yield();
    if (option.storm)
        methods_freeze();
    else
        methods_index(jvmti);
    Run run = {.samples = samples,
               .sample_count = sample_count < MAX_SAMPLES ? sample_count : MAX_SAMPLES,
               .thread_count = thread_count,
               .root = option.root,
               .thread_class = option.thread_class,
               .has_virtual_threads = option.virtual,
               .examples = option.examples};
    for (size_t i = 0; i < walker_count; i++)
        judge(&run, walkers[i]);
    fuzz_report();
    printf("harness lost: %zu\n", (size_t)lost_samples);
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
        {"thread_class", .text = &option.thread_class},
        {"interval_us", .number = &option.interval_us},
        {"warmup_ms", .number = &option.warmup_ms},
        {"in_turn", .number = &option.in_turn},
        {"dual", .number = &option.dual},
        {"mask", .number = &option.mask},
        {"fuzz_seed", .number = &option.fuzz_seed},
        {"fuzz_stacks", .number = &option.fuzz_stacks},
        {"storm", .number = &option.storm},
        {"virtual", .number = &option.virtual},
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
    if (!option.walkers || !option.threads || !option.root || !option.thread_class ||
        option.interval_us <= 0)
        die("missing option", "walkers, threads, root, thread_class and interval_us are needed");
}

static void choose_walkers(JavaVM *vm)
{
    for (Walker walker = 0; walker < WALKER_COUNT; walker++) {
        char token[32];
        snprintf(token, sizeof token, "[%s]", walker_names[walker]);
        if (strstr(option.walkers, token)) {
            walker_prepare(walker, vm, option.storm);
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

void enable_event(jvmtiEnv *jvmti, jvmtiEvent event)
{
    if ((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL))
        die("JVMTI failed", "SetEventNotificationMode");
}

jvmtiEnv *new_jvmti(JavaVM *vm, const jvmtiCapabilities *wanted,
                    const jvmtiEventCallbacks *callbacks)
{
    jvmtiEnv *jvmti;
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
        (*jvmti)->AddCapabilities(jvmti, wanted) ||
        (*jvmti)->SetEventCallbacks(jvmti, callbacks, sizeof *callbacks))
        die("JVMTI failed", "to set up an environment");
    return jvmti;
}

static void subscribe(JavaVM *vm)
{
    jvmtiCapabilities wanted = {.can_get_bytecodes = 1,
                                .can_get_constant_pool = 1,
                                .can_generate_garbage_collection_events = 1};
    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init,
                                     .VMDeath = on_vm_death,
                                     .ThreadStart = on_thread_start,
                                     .ThreadEnd = on_thread_end,
                                     .ClassLoad = on_class_load,
                                     .ClassPrepare = on_class_prepare,
                                     .GarbageCollectionStart = on_pause_edge,
                                     .GarbageCollectionFinish = on_pause_edge};
    jvmtiEnv *jvmti = new_jvmti(vm, &wanted, &callbacks);
    enable_event(jvmti, JVMTI_EVENT_VM_DEATH);
    enable_event(jvmti, JVMTI_EVENT_THREAD_START);
    if (option.virtual) {
        enable_event(jvmti, JVMTI_EVENT_GARBAGE_COLLECTION_START);
        enable_event(jvmti, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH);
    }
    /* Only the JVM's walker may depend on these: it needs a live JNIEnv, ClassLoad events on, and
     * jmethodIDs. */
    if (jvm_walker_is_on) {
        enable_event(jvmti, JVMTI_EVENT_THREAD_END);
        enable_event(jvmti, JVMTI_EVENT_CLASS_LOAD);
    }
    if (jvm_walker_is_on || option.storm) {
        enable_event(jvmti, JVMTI_EVENT_VM_INIT);
        enable_event(jvmti, JVMTI_EVENT_CLASS_PREPARE);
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
    pthread_key_create(&last_act, on_pthread_end);
    if (option.storm)
        storm_prepare(vm);
    subscribe(vm);
    return JNI_OK;
}
