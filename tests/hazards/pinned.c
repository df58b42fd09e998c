/* What a walk reads unguarded while its thread holds off the collector, and only then. */
#include "hazards.h"

#include "hotspot/thread.h"

/* No pause is under way or due, so the JVM does not mind. */
static void enter_state(int32_t state)
{
    *(volatile int32_t *)(sf_current_thread_address() + sf_vm.thread.state) = state;
}

static long loads_of_walk(int32_t state)
{
    Result result;
    long before = guarded_loads;
    enter_state(state);
    walk(&result, NULL, SUREFOOT_UNCACHED);
    enter_state(sf_vm.state.in_native);
    long loads = guarded_loads - before;
    require_true(&result);
    return loads;
}

void pin_nmethods(void)
{
    static const uintptr_t another_thread = 1;
    loads_of_walk(sf_vm.state.in_native); /* the first looks for the built-in loaders */
    long in_native = loads_of_walk(sf_vm.state.in_native);
    long spared_in_java = in_native - loads_of_walk(sf_vm.state.in_java);
    long spared_in_vm = in_native - loads_of_walk(sf_vm.state.in_vm);
    sf_vm.code_lock_owner = (uintptr_t)&another_thread;
    long spared_while_locked = in_native - loads_of_walk(sf_vm.state.in_java);
    REPORT(spared_in_java), REPORT(spared_in_vm), REPORT(spared_while_locked);
}

/* Another handler has replaced ours, so a load that is not vouched for goes through the kernel. */
static long is_vouched_for(surefoot_frame frame, int32_t state, bool has_names)
{
    char buffer[NAMES_SIZE];
    surefoot_names names;
    long before = guarded_loads;
    enter_state(state);
    bool is_described = surefoot_describe(&frame, &names, buffer, sizeof buffer);
    enter_state(sf_vm.state.in_native);
    REQUIRE(is_described == has_names && !strcmp(names.name, has_names ? "inner" : ""));
    return guarded_loads > before;
}

void pin_methods(void)
{
    static const uintptr_t redefinitions = 1;
    Result result;
    walk(&result, NULL, 0);
    surefoot_frame frame = result.frames[1];
    surefoot_frame stale = frame;
    stale.stamp++;
    long in_java = is_vouched_for(frame, sf_vm.state.in_java, true);
    long in_native = is_vouched_for(frame, sf_vm.state.in_native, true);
    long if_stale = is_vouched_for(stale, sf_vm.state.in_java, false);
    sf_vm.unexported.redefinition_count = (uintptr_t)&redefinitions;
    long if_redefined = is_vouched_for(frame, sf_vm.state.in_java, true);
    REPORT(in_java), REPORT(in_native), REPORT(if_stale), REPORT(if_redefined);
}
