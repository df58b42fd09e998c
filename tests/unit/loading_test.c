/* The shared libraries load with this C library, for which there may be no JVM to load them. */
#include "unit.h"

#include <dlfcn.h>

static void assert_loads(const char *path, const char *entry)
{
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        fail_msg("%s", dlerror());
    assert_non_null(dlsym(library, entry));
}

static void library_loads(void **state)
{
    (void)state;
    assert_loads(LIBRARY, "AsyncGetStackTrace");
}

static void agent_loads(void **state)
{
    (void)state;
    assert_loads(AGENT, "Agent_OnLoad");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(library_loads),
                                       cmocka_unit_test(agent_loads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
