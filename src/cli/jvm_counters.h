/* The counters that a HotSpot JVM publishes in /tmp/hsperfdata_USER, unless it is told not to. */
#ifndef SUREFOOT_CLI_JVM_COUNTERS_H
#define SUREFOOT_CLI_JVM_COUNTERS_H

#include "cli/premises.h"

struct jvm_counters {
    bool are_published;
    bool has_started, is_attach_disabled; /* false if that is unknown */
};

struct jvm_counters read_jvm_counters(const struct premises *premises);

#endif
