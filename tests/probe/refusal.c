/* An agent that shows Surefoot a JVM it must refuse, and prints the outcome. Its option is "mock",
 * for a JavaVM that is not HotSpot, or "Type::_field", to hide that entry of the VMStructs table.
 */
#include "probe.h"

#include <dlfcn.h>
#include <string.h>

static jint JNICALL mock_get_env(JavaVM *vm, void **env, jint version)
{
    (void)vm, (void)version;
    *env = NULL;
    return JNI_EVERSION;
}

static const struct JNIInvokeInterface_ mock_functions = {.GetEnv = mock_get_env};
static JavaVM mock_vm = &mock_functions;

static uintptr_t jvm_variable(const char *name)
{
    const uintptr_t *variable = dlsym(dlopen("libjvm.so", RTLD_NOW | RTLD_NOLOAD), name);
    REQUIRE(variable);
    return *variable;
}

/* The JVM itself never reads the table, so renaming an entry does it no harm. */
static void hide_field(const char *qualified_name)
{
    uintptr_t stride = jvm_variable("gHotSpotVMStructEntryArrayStride");
    uintptr_t type_offset = jvm_variable("gHotSpotVMStructEntryTypeNameOffset");
    uintptr_t field_offset = jvm_variable("gHotSpotVMStructEntryFieldNameOffset");
    for (uintptr_t entry = jvm_variable("gHotSpotVMStructs");; entry += stride) {
        const char *type = *(const char **)(entry + type_offset);
        const char **field = (const char **)(entry + field_offset);
        REQUIRE(type);
        char name[256];
        snprintf(name, sizeof name, "%s::%s", type, *field);
        if (!strcmp(name, qualified_name)) {
            *field = "_hidden";
            return;
        }
    }
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    if (!strcmp(options, "mock"))
        vm = &mock_vm;
    else
        hide_field(options);
    printf("init=%d\n", surefoot_init(vm));
    printf("init_native=%d\n", surefoot_init_native(vm));
    const char *refusal = surefoot_refusal();
    printf("refusal=%s\n", refusal ? refusal : "");

    ASGST_CallFrame frame;
    ASGST_CallTrace trace = {.frames = &frame};
    AsyncGetStackTrace(&trace, 1, NULL, ASGST_WALK_SAME_THREAD);
    printf("num_frames=%d\n", trace.num_frames);
    return fflush(stdout) ? JNI_ERR : JNI_OK;
}
