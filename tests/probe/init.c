/* The three ways into a JVM. PROBE_INIT_FROM names the one that initialises Surefoot, and
 * PROBE_INIT the function to call. */
#include "probe.h"

#include <string.h>

JavaVM *probe_vm;
jvmtiEnv *probe_jvmti;

static bool setting_is(const char *name, const char *value)
{
    const char *setting = getenv(name);
    return setting && !strcmp(setting, value);
}

static jint init_if_chosen(JavaVM *vm, const char *entry_point)
{
    if (!setting_is("PROBE_INIT_FROM", entry_point))
        return JNI_OK;
    bool native_only = setting_is("PROBE_INIT", "surefoot_init_native");
    int (*init)(JavaVM *) = native_only ? surefoot_init_native : surefoot_init;
    REQUIRE(init(vm) == 0);
    REQUIRE(init(vm) == 0); /* a second call must be harmless */
    REQUIRE(surefoot_refusal() == NULL);
    return JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    return init_if_chosen(vm, "Agent_OnLoad");
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    return init_if_chosen(vm, "Agent_OnAttach");
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved)
{
    (void)reserved;
    probe_vm = vm;
    init_if_chosen(vm, "JNI_OnLoad");
    REQUIRE((*vm)->GetEnv(vm, (void **)&probe_jvmti, JVMTI_VERSION_1_2) == JNI_OK);
    jvmtiCapabilities wanted = {.can_get_line_numbers = 1, .can_get_source_file_name = 1};
    REQUIRE(!(*probe_jvmti)->AddCapabilities(probe_jvmti, &wanted));
    return JNI_VERSION_1_8;
}
