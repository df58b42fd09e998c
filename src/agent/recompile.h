/* Has hot code that lacks debug records compiled again. It is for the session alone. */
#ifndef SUREFOOT_AGENT_RECOMPILE_H
#define SUREFOOT_AGENT_RECOMPILE_H

#include <stddef.h>
#include <stdint.h>

/* It starts as all zeros. If memory runs out, code stays as it is, and its samples stay marked. */
struct recompiler {
    struct htab *classes;
};

/* Counts samples in such code of a class, named as in "java/lang/String". */
void recompiler_note(struct recompiler *recompiler, const char *class_name, uint32_t samples);

/* Has the JVM discard the code of the classes that have become hot. Does not wait for that. */
void recompiler_run(struct recompiler *recompiler);

void recompiler_clear(struct recompiler *recompiler);

#endif
