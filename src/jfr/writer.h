/* Writes a JFR file that is valid between any two of its writes, so it needs no clean end.
 *
 * Records gather in memory until a flush. After any failure, of memory or of the file, the writer
 * takes no more: the next flush returns false with errno set, and the file stays as the last good
 * flush left it. A writer is for one thread at a time. Nothing here is signal-safe. */
#ifndef SUREFOOT_JFR_WRITER_H
#define SUREFOOT_JFR_WRITER_H

#include "jfr/records.h"

struct jfr_writer;

/* Makes the empty regular file `fd` a recording with no samples. The caller keeps the descriptor,
 * and `settings` with its strings, until the writer is freed. NULL with errno set. */
struct jfr_writer *jfr_writer_create(int fd, const struct jfr_settings *settings);

/* An equal method, class or stack gets the same id again. A thread gets a new one at each call. */
jfr_id jfr_add_method(struct jfr_writer *writer, const struct jfr_method *method);
/* `name` is as the JVM has it: "java/lang/String" or "[I". */
jfr_id jfr_add_class(struct jfr_writer *writer, const char *name);
jfr_id jfr_add_thread(struct jfr_writer *writer, const struct jfr_thread *thread);
/* `frames` come innermost first. */
jfr_id jfr_add_stack(struct jfr_writer *writer, const struct jfr_frame *frames, size_t count,
                     bool is_incomplete);

/* An equal library is written once in a chunk. */
void jfr_add_library(struct jfr_writer *writer, const struct jfr_library *library);
void jfr_add_sample(struct jfr_writer *writer, const struct jfr_sample *sample);
/* All live objects must follow it, and a chunk may have only one. */
void jfr_add_census(struct jfr_writer *writer, uint64_t untested_bytes);
void jfr_add_statistics(struct jfr_writer *writer, const struct jfr_statistics *statistics);
/* Either id may be 0, for none. */
void jfr_add_crash(struct jfr_writer *writer, jfr_id thread, jfr_id stack);

/* How many bytes wait for a flush, and how many the file has. */
size_t jfr_pending_bytes(const struct jfr_writer *writer);
uint64_t jfr_file_bytes(const struct jfr_writer *writer);

bool jfr_flush(struct jfr_writer *writer);

/* Flushes, and begins a chunk in which no earlier id counts. That frees what it remembers. */
bool jfr_next_chunk(struct jfr_writer *writer);

/* Does not flush. Accepts NULL. */
void jfr_writer_free(struct jfr_writer *writer);

#endif
