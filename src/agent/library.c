/* A fingerprint covers the library's first page as it was loaded, which holds its layout and its
 * build id, and the file's size and date, which tell builds with no id apart. */
#include "agent/library.h"

#include <elf.h>
#include <fcntl.h>
#include <libiberty/hashtab.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_PAGE = 4096 };

/* `first_page` is NULL for a program at a fixed address: no frame says where that begins. */
static uint64_t fingerprint_of(const void *first_page, const struct stat *file)
{
    int64_t facts[] = {file->st_size, file->st_mtim.tv_sec, file->st_mtim.tv_nsec};
    uint64_t content = first_page ? iterative_hash(first_page, FIRST_PAGE, 0) : 0;
    return content << 32 | iterative_hash(facts, sizeof facts, 0);
}

uint64_t library_fingerprint(const surefoot_frame *frame, const surefoot_names *names)
{
    struct stat file;
    if (stat(names->library, &file) != 0)
        return 0;
    uintptr_t base = frame->address - (frame->is_return_address != 0) - names->offset;
    return fingerprint_of((const void *)base, &file);
}

static bool has_fingerprint(int fd, uint64_t fingerprint)
{
    union {
        char bytes[FIRST_PAGE];
        Elf64_Ehdr header;
    } page = {{0}};
    struct stat file;
    return fstat(fd, &file) == 0 && pread(fd, &page, sizeof page, 0) > 0 &&
           fingerprint_of(page.header.e_type == ET_EXEC ? NULL : &page, &file) == fingerprint;
}

surefoot_symbols *library_symbols(const char *path, uint64_t fingerprint)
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
