/* Memory that can be read, but must not be believed. */
#include "hazards.h"

#include "walk/start.h"

#include <string.h>

void empty_cache(void)
{
    memset(sf_frame_cache, 0, SF_CACHE_LINES * sizeof *sf_frame_cache);
}

static long compiled_sites_after_a_walk(void)
{
    Result result;
    empty_cache();
    walk(&result, NULL, 0);
    require_true(&result);
    long count = 0;
    const sf_source source = {0};
    for (const sf_cache *line = sf_frame_cache; line < sf_frame_cache + SF_CACHE_LINES; line++)
        count += line->key >> SF_ADDRESS_BITS ==
                     sf_key(&source, SF_KEY_FULL_FRAME, 0) >> SF_ADDRESS_BITS &&
                 ((const sf_site *)line->payload)->kind == SF_SITE_COMPILED;
    return count;
}

/* On JDK 8 only the lock tells that an nmethod may be half built. */
void hold_code_lock(void)
{
    static const uint8_t held = 1, *const lock = &held;
    REQUIRE(sf_vm.unexported.code_lock);
    long sites_if_free = compiled_sites_after_a_walk();
    sf_vm.unexported.code_lock = (uintptr_t)&lock;
    long sites_if_held = compiled_sites_after_a_walk();
    REPORT(sites_if_free), REPORT(sites_if_held);
}

/* The stack has methods of the application's loader. */
void walk_after_a_new_class(void)
{
    Result before, after;
    ASGST_CallFrame frames[DEPTH];
    walk(&before, NULL, 0);
    AsyncGetStackTrace(&(ASGST_CallTrace){.frames = frames}, DEPTH, NULL, 0);
    long loads = guarded_loads;
    AsyncGetStackTrace(&(ASGST_CallTrace){.frames = frames}, DEPTH, NULL, 0);
    long loads_for_state = guarded_loads - loads;

    sf_class_epoch++;
    loads = guarded_loads;
    walk(&after, NULL, 0);
    long loads_by_names = guarded_loads - loads;
    AsyncGetStackTrace(&(ASGST_CallTrace){.frames = frames}, DEPTH, NULL, 0);
    long loads_by_ids = guarded_loads - loads - loads_by_names - loads_for_state;
    require_true(&after);
    REQUIRE(same_stack(&before, &after));
    REPORT(loads_for_state), REPORT(loads_by_names), REPORT(loads_by_ids);
}

static uintptr_t true_id;

static uintptr_t spoil_id(uintptr_t address)
{
    static const void *const garbage[64] = {garbage};
    return address == true_id ? (uintptr_t)garbage : address;
}

/* A client would hand such an id to JVMTI, which would crash on it. */
void spoil_method_id(void)
{
    ASGST_CallFrame frames[DEPTH];
    ASGST_CallTrace trace = {.frames = frames};
    sf_frame_cache = NULL;
    AsyncGetStackTrace(&trace, DEPTH, NULL, 0);
    REQUIRE(trace.num_frames > 1);
    true_id = (uintptr_t)frames[1].java_frame.method_id;
    on_guarded_load = spoil_id;
    trace = (ASGST_CallTrace){.frames = frames};
    AsyncGetStackTrace(&trace, DEPTH, NULL, 0);
    on_guarded_load = NULL;
    long num_frames = trace.num_frames;
    REPORT(num_frames);
}
