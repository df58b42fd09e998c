/* The native half of CodeChurn.java: walks each signal's context with and without the cache, and
 * counts disagreements beside the evidence that code and methods really were replaced. */
#include "probe.h"
#include "ticker.h"

#include <stdatomic.h>
#include <string.h>

enum { DEPTH = 256, SLOTS = 1 << 16, INTERVAL_NS = 200000 };
static const char guest_prefix[] = "Guest";

static atomic_long walks, whole_walks, disagreements, guest_frames, compiled_guest_frames;
static atomic_long misnamed_frames, reused_methods, reused_identities;
static atomic_long flushed_code, reused_code;
static atomic_long running_guest;

/* A lossy memory of addresses: forgetting one only lowers a count. */
static size_t slot_of(uintptr_t address)
{
    return address / 8 % SLOTS;
}

static void check_guest_frame(const surefoot_frame *frame, long guest)
{
    static struct {
        surefoot_frame frame;
        long guest;
    } seen[SLOTS];
    guest_frames++;
    compiled_guest_frames += frame->level > 0;
    misnamed_frames += guest != running_guest;
    size_t slot = slot_of(frame->address);
    if (seen[slot].frame.address == frame->address && seen[slot].guest != guest) {
        reused_methods++;
        reused_identities += seen[slot].frame.stamp == frame->stamp;
    }
    seen[slot].frame = *frame;
    seen[slot].guest = guest;
}

static void check_names(const surefoot_frame *frame)
{
    surefoot_names names;
    char buffer[NAMES_SIZE];
    if (!surefoot_describe(frame, &names, buffer, sizeof buffer))
        misnamed_frames++;
    else if (!strncmp(names.class_name, guest_prefix, strlen(guest_prefix)))
        check_guest_frame(frame, strtol(names.class_name + strlen(guest_prefix), NULL, 10));
}

static void compare_walks(void *context)
{
    static surefoot_frame cached_frames[DEPTH], uncached_frames[DEPTH];
    surefoot_stack cached = {.frames = cached_frames, .capacity = DEPTH};
    surefoot_stack uncached = {.frames = uncached_frames, .capacity = DEPTH};
    unsigned options = walks++ % 2 ? SUREFOOT_C_FRAMES : 0;
    surefoot_end end = surefoot_walk(&cached, context, options);
    whole_walks += end == SUREFOOT_END_ROOT;
    disagreements +=
        surefoot_walk(&uncached, context, options | SUREFOOT_UNCACHED) != end ||
        cached.count != uncached.count ||
        memcmp(cached_frames, uncached_frames, cached.count * sizeof *cached_frames) != 0;
    for (uint32_t i = 0; i < cached.count; i++)
        if (cached_frames[i].type <= SUREFOOT_FRAME_NATIVE_METHOD)
            check_names(&cached_frames[i]);
}

static void JNICALL on_code_load(jvmtiEnv *jvmti, jmethodID method, jint size, const void *code,
                                 jint map_length, const jvmtiAddrLocationMap *map, const void *info)
{
    (void)jvmti, (void)method, (void)map_length, (void)map, (void)info;
    static uintptr_t seen[SLOTS];
    enum { GRAIN = 64 }; /* the code heap's segments are no smaller */
    bool reused = false;
    for (uintptr_t at = (uintptr_t)code / GRAIN; at < ((uintptr_t)code + size) / GRAIN; at++) {
        reused |= seen[at % SLOTS] == at;
        seen[at % SLOTS] = at;
    }
    reused_code += reused;
}

static void JNICALL on_code_unload(jvmtiEnv *jvmti, jmethodID method, const void *code)
{
    (void)jvmti, (void)method, (void)code;
    flushed_code++;
}

static void watch_code_cache(jvmtiEnv *jvmti)
{
    jvmtiCapabilities wanted = {.can_generate_compiled_method_load_events = 1};
    jvmtiEventCallbacks callbacks = {.CompiledMethodLoad = on_code_load,
                                     .CompiledMethodUnload = on_code_unload};
    REQUIRE(!(*jvmti)->AddCapabilities(jvmti, &wanted));
    REQUIRE(!(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
    const jvmtiEvent events[] = {JVMTI_EVENT_COMPILED_METHOD_LOAD,
                                 JVMTI_EVENT_COMPILED_METHOD_UNLOAD};
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        REQUIRE(!(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL));
}

JNIEXPORT void JNICALL Java_CodeChurn_startWalking(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    watch_code_cache(probe_jvmti);
    ticker_configure(&(TickerSettings){.on_tick = compare_walks, .interval_ns = INTERVAL_NS});
    REQUIRE(ticker_start());
}

JNIEXPORT void JNICALL Java_CodeChurn_announce(JNIEnv *env, jclass class, jint guest)
{
    (void)env, (void)class;
    running_guest = guest;
}

JNIEXPORT void JNICALL Java_CodeChurn_stopAndReport(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    ticker_stop();
    REPORT(walks);
    REPORT(whole_walks);
    REPORT(disagreements);
    REPORT(guest_frames);
    REPORT(compiled_guest_frames);
    REPORT(misnamed_frames);
    REPORT(reused_methods);
    REPORT(reused_identities);
    REPORT(flushed_code);
    REPORT(reused_code);
}
