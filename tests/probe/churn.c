/* The native half of CodeChurn.java: walks each signal's context with and without the cache, and
 * counts disagreements beside the evidence that code and methods really were replaced. */
#include "probe.h"
#include "ticker.h"

#include <stdatomic.h>
#include <string.h>

enum { DEPTH = 256, SLOTS = 1 << 16, INTERVAL_NS = 200000 };
static const char guest_prefix[] = "Guest";

static atomic_long walks, whole_walks, disagreements, guest_frames, compiled_guest_frames;
static atomic_long nameless_frames, misnamed_frames, reused_methods, reused_identities;
static atomic_long flushed_code, reused_code, nameless_old_frames, misnamed_old_frames;
static atomic_long running_guest;

/* A lossy memory of addresses: forgetting one only lowers a count. */
static size_t slot_of(uintptr_t address)
{
    return address / 8 % SLOTS;
}

static struct {
    surefoot_frame frame;
    long guest;
} guest_methods[SLOTS];

/* The number in the name of a frame's class; 0 if it is no guest, -1 if it has no name. */
static long guest_of(const surefoot_frame *frame)
{
    surefoot_names names;
    char buffer[NAMES_SIZE];
    size_t length = strlen(guest_prefix);
    if (!surefoot_describe(frame, &names, buffer, sizeof buffer))
        return -1;
    bool is_guest = !strncmp(names.class_name, guest_prefix, length);
    return is_guest ? strtol(names.class_name + length, NULL, 10) : 0;
}

static void check_guest_frame(const surefoot_frame *frame, long guest)
{
    guest_frames++;
    compiled_guest_frames += frame->level > 0;
    misnamed_frames += guest != running_guest;
    size_t slot = slot_of(frame->address);
    if (guest_methods[slot].frame.address == frame->address && guest_methods[slot].guest != guest) {
        reused_methods++;
        reused_identities += guest_methods[slot].frame.stamp == frame->stamp;
    }
    guest_methods[slot].frame = *frame;
    guest_methods[slot].guest = guest;
}

static void check_names(const surefoot_frame *frame)
{
    long guest = guest_of(frame);
    nameless_frames += guest < 0;
    if (guest > 0)
        check_guest_frame(frame, guest);
}

/* A frame that has outlived its class may lose its name, but must not get another's. */
static void check_old_frames(void)
{
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (!guest_methods[slot].guest)
            continue;
        long guest = guest_of(&guest_methods[slot].frame);
        nameless_old_frames += guest < 0;
        misnamed_old_frames += guest >= 0 && guest != guest_methods[slot].guest;
    }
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
    check_old_frames();
    REPORT(nameless_old_frames);
    REPORT(misnamed_old_frames);
    REPORT(walks);
    REPORT(whole_walks);
    REPORT(disagreements);
    REPORT(guest_frames);
    REPORT(compiled_guest_frames);
    REPORT(nameless_frames);
    REPORT(misnamed_frames);
    REPORT(reused_methods);
    REPORT(reused_identities);
    REPORT(flushed_code);
    REPORT(reused_code);
}
