#include "native/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <surefoot/surefoot.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

static bool malformed(void)
{
    errno = ENOEXEC;
    return false;
}

/* A copy to free(), followed by a NUL so that every string in it ends. */
static void *read_range(const sf_elf *image, uint64_t offset, uint64_t size)
{
    if (offset > image->size || size > image->size - offset) {
        malformed();
        return NULL;
    }
    char *copy = calloc(size + 1, 1);
    if (!copy)
        return NULL;
    if (image->memory)
        return memcpy(copy, image->memory + offset, size);
    if (pread(image->fd, copy, size, (off_t)offset) == (ssize_t)size)
        return copy;
    free(copy);
    errno = EIO;
    return NULL;
}

void *sf_elf_read_section(const sf_elf *image, const Elf64_Shdr *section)
{
    return section ? read_range(image, section->sh_offset, section->sh_size) : NULL;
}

const Elf64_Shdr *sf_elf_section_at(const sf_elf *image, size_t index)
{
    return index < image->header->e_shnum ? &image->sections[index] : NULL;
}

const Elf64_Shdr *sf_elf_section_of_type(const sf_elf *image, uint32_t type)
{
    for (size_t i = 0; i < image->header->e_shnum; i++)
        if (image->sections[i].sh_type == type)
            return &image->sections[i];
    return NULL;
}

const Elf64_Shdr *sf_elf_section_named(const sf_elf *image, const char *name)
{
    const Elf64_Shdr *table = sf_elf_section_at(image, image->header->e_shstrndx);
    char *names = sf_elf_read_section(image, table);
    const Elf64_Shdr *found = NULL;
    for (size_t i = 0; names && !found && i < image->header->e_shnum; i++) {
        const Elf64_Shdr *section = &image->sections[i];
        if (section->sh_name < table->sh_size && strcmp(names + section->sh_name, name) == 0)
            found = section;
    }
    free(names);
    return found;
}

static bool open_vdso(sf_elf *image)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return false;
    /* The kernel maps the whole file, and its section headers come last. */
    image->memory = (const char *)header;
    image->size = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
    return true;
}

static bool open_file(sf_elf *image, const char *path)
{
    struct stat status;
    image->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not stall us */
    if (image->fd < 0 || fstat(image->fd, &status) != 0)
        return false;
    image->size = (uint64_t)status.st_size;
    return S_ISREG(status.st_mode) || malformed();
}

static bool read_headers(sf_elf *image)
{
    const Elf64_Ehdr *header = image->header = read_range(image, 0, sizeof *header);
    if (!header)
        return false;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_ident[EI_DATA] != ELFDATA2LSB ||
        (header->e_shnum > 0 && header->e_shentsize != sizeof(Elf64_Shdr)))
        return malformed();
    image->sections = read_range(image, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
    return image->sections != NULL;
}

bool sf_elf_read_symbols(const sf_elf *image, const Elf64_Shdr *section, sf_elf_symbols *table)
{
    const Elf64_Shdr *strings = section ? sf_elf_section_at(image, section->sh_link) : NULL;
    if (!strings)
        return malformed();
    table->entries = sf_elf_read_section(image, section);
    table->count = section->sh_size / sizeof(Elf64_Sym);
    table->strings = sf_elf_read_section(image, strings);
    table->strings_size = strings->sh_size;
    return table->entries && table->strings;
}

const char *sf_elf_symbol_name(const sf_elf_symbols *table, size_t index)
{
    if (index >= table->count || table->entries[index].st_name >= table->strings_size)
        return NULL;
    const char *name = table->strings + table->entries[index].st_name;
    return *name ? name : NULL;
}

bool sf_elf_open(sf_elf *image, const char *library)
{
    *image = (sf_elf){.fd = -1};
    bool is_vdso = strcmp(library, SUREFOOT_VDSO) == 0;
    return (is_vdso ? open_vdso(image) : open_file(image, library)) && read_headers(image);
}

void sf_elf_close(sf_elf *image)
{
    int cause = errno;
    free(image->sections);
    free(image->header);
    if (image->fd >= 0)
        close(image->fd);
    errno = cause;
}
