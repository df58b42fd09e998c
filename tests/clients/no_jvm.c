/* A program with no JVM that prints the result of AsyncGetCallTrace. */
#include "agct_client.h"

#include <dlfcn.h>

int main(void)
{
    CallTraceFunction function = dlsym(RTLD_DEFAULT, "AsyncGetCallTrace");
    CHECK(function);
    JNIEnv stranger = NULL;
    CallFrame frame;
    CallTrace trace = {.env_id = &stranger, .frames = &frame};
    function(&trace, 1, NULL);
    return printf("%d\n", trace.num_frames) < 0;
}
