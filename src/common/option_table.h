/* The one option table. The command spells an option `--interval 1ms` or `-i 1ms`, and the agent
 * spells it `interval=1ms`; both hand the value to the same parser. An option that async-profiler
 * also has bears its name. Every function that returns false has told the user why. */
#ifndef SUREFOOT_COMMON_OPTION_TABLE_H
#define SUREFOOT_COMMON_OPTION_TABLE_H

#include "common/options.h"

/* Who takes an option. The agent takes those of record. */
enum { FOR_RECORD = 1, FOR_DUMP = 2, FOR_REPORT = 4, FOR_DIFF = 8, FOR_TOP = 16 };

struct option_spec {
    const char *name;
    char letter; /* 0 if there is no short form */
    unsigned takers;
    const char *value_name; /* NULL for a flag, whose parser gets NULL */
    const char *help;       /* NULL for an option that only the command may give to the agent */
    bool (*parse)(struct options *options, const char *value);
};

enum { MOST_OPTIONS = 32 };
extern const struct option_spec option_table[MOST_OPTIONS + 1]; /* ends with a NULL name */

bool options_apply(struct options *options, const struct option_spec *spec, const char *value);

#endif
