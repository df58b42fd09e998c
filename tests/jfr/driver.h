#ifndef SUREFOOT_TESTS_JFR_DRIVER_H
#define SUREFOOT_TESTS_JFR_DRIVER_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition);              \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

/* One run of a scene. The same name and seed give the same samples. */
struct play {
    const char *scene;
    unsigned seed;
    bool prints_samples;
    int flushes; /* that have succeeded so far; -1 until the writer exists */
};

/* Returns 0, or the errno of the writer's first failure. */
int play_scene(struct play *play, int fd);

/* What the linker's wrappers do to the writer. */
extern struct faults {
    bool freezes_clock;
    void (*after_page)(bool is_cut);       /* called for each page of each write */
    long failing_page, failing_allocation; /* counted down; the one that reaches 0 fails */
    long live_allocations;
} faults;

#endif
