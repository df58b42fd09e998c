/* Hands a recording's samples to the JFR writer. It reads library files, and nothing of the JVM. */
#ifndef SUREFOOT_AGENT_EXPORT_H
#define SUREFOOT_AGENT_EXPORT_H

#include "agent/kernel_symbols.h"
#include "agent/library.h"
#include "agent/live_set.h"
#include "agent/recompile.h"
#include "agent/recording.h"
#include "common/options.h"
#include "jfr/writer.h"

struct exporter {
    struct symbol_cache symbols;
    struct kernel_symbols kernel;
    const struct options *options;
    struct recompiler recompiler;
    struct live_set live;     /* takes the samples of `live`, until a census */
    struct jfr_frame *frames; /* a stack, and its marker */
    struct recent_function *functions;
};

/* False if memory ran out. Call exporter_destroy() in either case. */
bool exporter_create(struct exporter *exporter, const struct options *options);
void exporter_destroy(struct exporter *exporter);

/* Exports the samples that have come since the last call. Every call for one generation must be
 * within one chunk of the writer. False with errno set. */
bool export_samples(struct exporter *exporter, struct generation *generation,
                    struct jfr_writer *writer);

/* Drops them instead. */
void export_nothing(struct generation *generation);

/* As export_samples(), for the samples that have no stack. */
void export_losses(struct recording *recording, struct jfr_writer *writer);

/* Likewise for the objects that are alive now, once in a chunk. */
bool export_census(struct exporter *exporter, struct generation *generation,
                   struct jfr_writer *writer);

/* Likewise for the thread and the stack of a crash. */
void export_crash(struct exporter *exporter, struct generation *generation,
                  struct jfr_writer *writer, const struct recorded_sample *place);

#endif
