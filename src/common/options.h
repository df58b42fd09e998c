/* The one option table. The command spells an option `--interval 1ms` or `-i 1ms`, and the agent
 * spells it `interval=1ms`; both hand the value to the same parser. An option that async-profiler
 * also has bears its name. Every function that returns false has told the user why. */
#ifndef SUREFOOT_COMMON_OPTIONS_H
#define SUREFOOT_COMMON_OPTIONS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Below this, delivering the signals would take much of a thread's time. */
enum { SHORTEST_INTERVAL_NS = 100000 };

/* The JDK interrupts blocked I/O with the next signal, and tools such as Valgrind take the last. */
#define LAST_SAMPLE_SIGNAL (SIGRTMAX - 3)

enum event {
    EVENT_CPU,    /* CPU time, by perf where it is allowed and by CPU timers elsewhere */
    EVENT_CTIMER, /* CPU time, by CPU timers alone */
};

/* The strings point into the text that was parsed. */
struct options {
    enum event event;
    uint64_t interval_ns;
    uint64_t memory_limit;
    int signal;        /* 0 lets the agent choose a free one */
    const char *file;  /* NULL if only the summary is wanted */
    const char *parts; /* the folder where `surefoot record` collects each JVM's profile, or NULL */
};

struct option_spec {
    const char *name;
    char letter; /* 0 if there is no short form */
    const char *value_name;
    const char *help; /* NULL for an option that only the command may give to the agent */
    bool (*parse)(struct options *options, const char *value);
};

enum { OPTION_COUNT = 6 };
extern const struct option_spec option_table[OPTION_COUNT];
extern const struct options default_options;

/* Parses the agent's "name=value,name=value", in which ",," is a comma inside a value. Cuts up
 * `text`, which must outlive `options`. */
bool options_parse_agent(struct options *options, char *text);

/* Writes the text that makes an agent sample as `options` says and leave its profile in `parts`. */
void options_write_agent(const struct options *options, const char *parts, FILE *out);

#endif
