/* A fingerprint covers the library's first page as it was loaded, which holds its layout and its
 * build id, and the file's size and date, which tell builds with no id apart. */
#include "agent/library.h"

#include <fcntl.h>
#include <libiberty/hashtab.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* `first_page` is NULL for a program at a fixed address: no frame says where that begins. */
static uint64_t fingerprint_of(const void *first_page, const struct stat *file)
{
    int64_t facts[] = {file->st_size, file->st_mtim.tv_sec, file->st_mtim.tv_nsec};
    uint64_t content = first_page ? iterative_hash(first_page, sizeof(library_page), 0) : 0;
    return content << 32 | iterative_hash(facts, sizeof facts, 0);
}

uint64_t library_fingerprint(const surefoot_frame *frame, const surefoot_names *names,
                             library_page *copy)
{
    struct stat file;
    if (stat(names->library, &file) != 0)
        return 0;
    uintptr_t base = frame->address - (frame->is_return_address != 0) - names->offset;
    if (!copy || !base)
        return fingerprint_of((const void *)base, &file);
    struct iovec to = {copy, sizeof *copy};
    struct iovec from = {(void *)base, sizeof *copy};
    return process_vm_readv(surefoot_current_thread().tid, &to, 1, &from, 1, 0) > 0
               ? fingerprint_of(copy, &file)
               : 0;
}

static bool has_fingerprint(int fd, uint64_t fingerprint)
{
    library_page page = {{0}};
    struct stat file;
    return fstat(fd, &file) == 0 && pread(fd, &page, sizeof page, 0) > 0 &&
           fingerprint_of(page.header.e_type == ET_EXEC ? NULL : &page, &file) == fingerprint;
}

static surefoot_symbols *read_symbols(const char *path, uint64_t fingerprint)
{
    if (strcmp(path, SUREFOOT_VDSO) == 0)
        return surefoot_symbols_open(path);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not stall us */
    if (fd < 0)
        return NULL;
    /* Read the very file that was checked. /proc/self has no fds once the first thread ends. */
    char checked[48];
    snprintf(checked, sizeof checked, "/proc/thread-self/fd/%d", fd);
    surefoot_symbols *symbols =
        has_fingerprint(fd, fingerprint) ? surefoot_symbols_open(checked) : NULL;
    close(fd);
    return symbols;
}

static void forget(struct cached_library *library)
{
    free(library->path);
    surefoot_symbols_close(library->symbols);
    *library = (struct cached_library){0};
}

const surefoot_symbols *symbol_cache_get(struct symbol_cache *cache, const char *path,
                                         uint64_t fingerprint)
{
    struct cached_library *stalest = cache->libraries;
    for (size_t i = 0; i < CACHED_LIBRARIES; i++) {
        struct cached_library *library = &cache->libraries[i];
        if (library->path && library->fingerprint == fingerprint && !strcmp(library->path, path)) {
            library->last_use = ++cache->uses;
            return library->symbols;
        }
        stalest = library->last_use < stalest->last_use ? library : stalest;
    }
    forget(stalest);
    *stalest = (struct cached_library){strdup(path), fingerprint, ++cache->uses,
                                       read_symbols(path, fingerprint)};
    return stalest->symbols;
}

void symbol_cache_clear(struct symbol_cache *cache)
{
    for (size_t i = 0; i < CACHED_LIBRARIES; i++)
        forget(&cache->libraries[i]);
}
