/* A file counts only if it has the recorded build id. A library with none must have the recorded
 * size and date, and its debuglink's checksum then vouches for the debug file. libdwfl has a search
 * of its own, but that may ask a debuginfod server. */
#include "cli/sources_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "common/clocks.h"
#include "common/files.h"

#define DEBUG_FOLDER "/usr/lib/debug"

void debug_file_close(struct debug_file *debug)
{
    dwarf_end(debug->dwarf);
    elf_end(debug->elf);
    close_if_open(&debug->fd);
    *debug = (struct debug_file){.fd = -1};
}

/* The path comes from a recording, and merely to open a device can do harm. */
static bool open_elf(struct debug_file *file, const char *path)
{
    struct stat status;
    *file = (struct debug_file){.fd = -1};
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    file->elf = file->fd >= 0 ? elf_begin(file->fd, ELF_C_READ_MMAP, NULL) : NULL;
    return file->elf != NULL;
}

static bool has_build_id(Elf *elf, const char *wanted)
{
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    for (ssize_t i = 0; i < size; i++, wanted += 2) {
        char digits[sizeof "ff"];
        snprintf(digits, sizeof digits, "%02x", ((const uint8_t *)id)[i]);
        if (strncmp(digits, wanted, 2) != 0)
            return false;
    }
    return !*wanted;
}

static bool is_build(const struct debug_file *file, const struct jfr_library *library)
{
    struct stat status;
    if (*library->build_id)
        return has_build_id(file->elf, library->build_id);
    return fstat(file->fd, &status) == 0 && (uint64_t)status.st_size == library->size &&
           to_ns(status.st_mtim) == library->modified_ns;
}

static bool has_checksum(const struct debug_file *file, GElf_Word checksum)
{
    size_t size;
    const char *bytes = elf_rawfile(file->elf, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

/* dwz moves what several debug files share to a further one, which libdw opens unchecked. */
static bool has_true_supplement(Dwarf *dwarf)
{
    const char *name;
    const void *wanted, *found;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &wanted);
    Dwarf *supplement = size > 0 ? dwarf_getalt(dwarf) : NULL;
    return !supplement || (dwelf_elf_gnu_build_id(dwarf_getelf(supplement), &found) == size &&
                           memcmp(wanted, found, (size_t)size) == 0);
}

static bool begin_dwarf(struct debug_file *file)
{
    Dwarf_CU *unit;
    file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    return file->dwarf && dwarf_get_units(file->dwarf, NULL, &unit, NULL, NULL, NULL, NULL) == 0 &&
           has_true_supplement(file->dwarf);
}

static bool try_file(struct debug_file *debug, const char *path, const struct jfr_library *library,
                     GElf_Word checksum)
{
    if (open_elf(debug, path) &&
        (*library->build_id ? is_build(debug, library) : has_checksum(debug, checksum)) &&
        begin_dwarf(debug))
        return true;
    debug_file_close(debug);
    return false;
}

static bool try_build_id(struct debug_file *debug, const struct jfr_library *library)
{
    char path[PATH_MAX];
    const char *id = library->build_id;
    if (strlen(id) <= 2)
        return false;
    snprintf(path, sizeof path, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2);
    return try_file(debug, path, library, 0);
}

static bool try_debuglink(struct debug_file *debug, const struct jfr_library *library, Elf *elf)
{
    static const struct {
        const char *before, *after; /* the library's folder */
    } places[] = {{"", ""}, {"", ".debug/"}, {DEBUG_FOLDER, ""}};
    GElf_Word checksum;
    const char *name = dwelf_elf_gnu_debuglink(elf, &checksum);
    int folder_length = (int)(basename(library->path) - library->path);
    for (size_t i = 0; name && i < sizeof places / sizeof *places; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%.*s%s%s", places[i].before, folder_length, library->path,
                 places[i].after, name);
        if (try_file(debug, path, library, checksum))
            return true;
    }
    return false;
}

enum debug_search debug_file_open(struct debug_file *debug, const struct jfr_library *library)
{
    elf_version(EV_CURRENT);
    struct debug_file own;
    bool exists = open_elf(&own, library->path);
    bool is_same = exists && is_build(&own, library);
    if (is_same && begin_dwarf(&own)) {
        *debug = own;
        return DEBUG_FOUND;
    }
    *debug = (struct debug_file){.fd = -1};
    /* Another build's link may still lead to the right file, if a build id can tell. */
    bool follows_link = is_same || (exists && *library->build_id);
    bool is_found =
        try_build_id(debug, library) || (follows_link && try_debuglink(debug, library, own.elf));
    debug_file_close(&own);
    return is_found ? DEBUG_FOUND : exists && !is_same ? DEBUG_OTHER_BUILD : DEBUG_ABSENT;
}
