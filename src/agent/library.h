/* A sample holds an offset into a library, and its name is read from the library's file later. By
 * then the file may be another build. A fingerprint tells. */
#ifndef SUREFOOT_AGENT_LIBRARY_H
#define SUREFOOT_AGENT_LIBRARY_H

#include <elf.h>

#include "surefoot/surefoot.h"

typedef union {
    char bytes[4096];
    Elf64_Ehdr header;
} library_page;

/* Of the library with `frame`. `copy` is NULL if the frame is on the calling thread's stack. Any
 * other library may be unloaded at this moment, and is read into `copy`. Signal-safe. */
uint64_t library_fingerprint(const surefoot_frame *frame, const surefoot_names *names,
                             library_page *copy);

enum { LONGEST_BUILD_ID = 64 };

/* What tells a reader of a recording whether a file is the build that was sampled. */
struct library_build {
    char id[2 * LONGEST_BUILD_ID + 1]; /* in hexadecimal, or "" */
    uint64_t size, modified_ns;
};

enum { CACHED_LIBRARIES = 64 };

/* The symbols of the libraries that were last met. It starts as all zeros. */
struct symbol_cache {
    struct cached_library {
        char *path;
        uint64_t fingerprint, last_use;
        surefoot_symbols *symbols; /* NULL unless the file is the one that was loaded */
        char *real_path;           /* likewise, and NULL for the vDSO */
        struct library_build build;
    } libraries[CACHED_LIBRARIES];
    uint64_t uses;
};

/* The result lasts until the next call. */
const struct cached_library *symbol_cache_get(struct symbol_cache *cache, const char *path,
                                              uint64_t fingerprint);
void symbol_cache_clear(struct symbol_cache *cache);

#endif
