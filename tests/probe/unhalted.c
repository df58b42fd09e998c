/* Walks every thread with no signal, as a wall-clock sampler would. */
#include "probe.h"

enum { MAX_THREADS = 256, DEPTH = 64 };

static void print_stack(FILE *out, surefoot_thread thread)
{
    surefoot_frame frames[DEPTH];
    surefoot_stack stack = {.frames = frames, .capacity = DEPTH};
    fprintf(out, "%s:", surefoot_end_name(surefoot_walk_thread(&stack, thread, 0)));
    for (uint32_t i = stack.count; i-- > 0;) {
        char buffer[NAMES_SIZE];
        surefoot_names names;
        REQUIRE(surefoot_describe(&frames[i], &names, buffer, sizeof buffer));
        fprintf(out, " %s", names.name);
    }
    fputc('\n', out);
}

JNIEXPORT jstring JNICALL Java_Probe_unhaltedStacks(JNIEnv *env, jclass class)
{
    (void)class;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    surefoot_thread threads[MAX_THREADS];
    size_t count = surefoot_list_threads(threads, MAX_THREADS);
    REQUIRE(out && count <= MAX_THREADS);
    for (size_t i = 0; i < count; i++)
        print_stack(out, threads[i]);
    REQUIRE(!fclose(out));
    jstring result = (*env)->NewStringUTF(env, text);
    free(text);
    return result;
}
