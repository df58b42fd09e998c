/* Turns an address in a library into functions and source lines. */
#ifndef SUREFOOT_CLI_SOURCES_DWARF_H
#define SUREFOOT_CLI_SOURCES_DWARF_H

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

struct source_place {
    const char *function; /* mangled, or NULL */
    const char *folder;   /* that `file` is in, or "" */
    const char *file;     /* or NULL */
    uint32_t line;        /* 0 if unknown */
};

/* `dwarf` must outlive it. NULL if memory ran out. */
struct source_index *source_index_new(Dwarf *dwarf);
void source_index_free(struct source_index *index); /* accepts NULL */

/* Gives the function at `address` and then those inlined into it, or none. They last until the next
 * call. False if memory ran out. */
bool source_index_find(struct source_index *index, uint64_t address,
                       const struct source_place **places, size_t *count);

#endif
