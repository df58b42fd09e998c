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

enum { CACHED_LIBRARIES = 64 };

/* The symbols of the libraries that were last met. It starts as all zeros. */
struct symbol_cache {
    struct cached_library {
        char *path;
        uint64_t fingerprint, last_use;
        surefoot_symbols *symbols;
    } libraries[CACHED_LIBRARIES];
    uint64_t uses;
};

/* NULL unless the file at `path` is the one that was loaded. It lasts until the next call. */
const surefoot_symbols *symbol_cache_get(struct symbol_cache *cache, const char *path,
                                         uint64_t fingerprint);
void symbol_cache_clear(struct symbol_cache *cache);

#endif
