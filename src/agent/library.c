/* A fingerprint covers the library's first page as it was loaded, which holds its layout and its
 * build id, and the file's size and date, which tell builds with no id apart. */
#include "agent/library.h"

#include <fcntl.h>
#include <libiberty/hashtab.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clocks.h"
#include "hotspot/thread.h"
#include "native/elf_file.h"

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
    sf_reader reader = {.own_stack = sf_current_stack()};
    sf_read_bytes(&reader, base, copy, sizeof *copy);
    sf_reader_close(&reader);
    return reader.faults ? 0 : fingerprint_of(copy, &file);
}

static bool has_fingerprint(int fd, uint64_t fingerprint)
{
    library_page page = {{0}};
    struct stat file;
    return fstat(fd, &file) == 0 && pread(fd, &page, sizeof page, 0) > 0 &&
           fingerprint_of(page.header.e_type == ET_EXEC ? NULL : &page, &file) == fingerprint;
}

/* It leads to the very file that is open. /proc/self has no fds once the first thread ends. */
struct open_path {
    char text[48];
};

static struct open_path path_of(int fd)
{
    struct open_path path;
    snprintf(path.text, sizeof path.text, "/proc/thread-self/fd/%d", fd);
    return path;
}

/* realpath() would allocate within libc, which a crash report must not. */
static char *real_path_of(int fd)
{
    char path[PATH_MAX];
    ssize_t length = readlink(path_of(fd).text, path, sizeof path);
    return length > 0 ? strndup(path, (size_t)length) : NULL;
}

static void read_build_id(const sf_elf *image, char *id)
{
    const Elf64_Shdr *section = sf_elf_section_named(image, ".note.gnu.build-id");
    struct {
        Elf64_Nhdr header;
        char owner[sizeof ELF_NOTE_GNU];
        uint8_t id[];
    } *note = sf_elf_read_section(image, section);
    if (note && section->sh_size >= sizeof *note && note->header.n_descsz <= LONGEST_BUILD_ID &&
        note->header.n_descsz <= section->sh_size - sizeof *note)
        for (size_t i = 0; i < note->header.n_descsz; i++)
            sprintf(id + 2 * i, "%02x", note->id[i]);
    free(note);
}

static struct library_build build_of(int fd)
{
    struct stat file = {0};
    fstat(fd, &file);
    struct library_build build = {.size = (uint64_t)file.st_size,
                                  .modified_ns = to_ns(file.st_mtim)};
    sf_elf image;
    if (sf_elf_open(&image, path_of(fd).text))
        read_build_id(&image, build.id);
    sf_elf_close(&image);
    return build;
}

static void read_library(struct cached_library *library, const char *path)
{
    if (strcmp(path, SUREFOOT_VDSO) == 0) {
        library->symbols = surefoot_symbols_open(path);
        return;
    }
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not stall us */
    if (fd < 0)
        return;
    if (has_fingerprint(fd, library->fingerprint)) {
        library->symbols = surefoot_symbols_open(path_of(fd).text);
        library->real_path = real_path_of(fd);
        library->build = build_of(fd);
    }
    close(fd);
}

static void forget(struct cached_library *library)
{
    free(library->path);
    free(library->real_path);
    surefoot_symbols_close(library->symbols);
    *library = (struct cached_library){0};
}

const struct cached_library *symbol_cache_get(struct symbol_cache *cache, const char *path,
                                              uint64_t fingerprint)
{
    struct cached_library *stalest = cache->libraries;
    for (size_t i = 0; i < CACHED_LIBRARIES; i++) {
        struct cached_library *library = &cache->libraries[i];
        if (library->path && library->fingerprint == fingerprint && !strcmp(library->path, path)) {
            library->last_use = ++cache->uses;
            return library;
        }
        stalest = library->last_use < stalest->last_use ? library : stalest;
    }
    forget(stalest);
    *stalest = (struct cached_library){
        .path = strdup(path), .fingerprint = fingerprint, .last_use = ++cache->uses};
    read_library(stalest, path);
    return stalest;
}

void symbol_cache_clear(struct symbol_cache *cache)
{
    for (size_t i = 0; i < CACHED_LIBRARIES; i++)
        forget(&cache->libraries[i]);
}
