/* An ELF file on disk, or the vDSO. The file is untrusted: each piece of it is copied with its
 * bounds checked, so one that is malformed or shrinks meanwhile cannot cause a fault. Failures set
 * errno. Not signal-safe. */
#ifndef SF_NATIVE_ELF_FILE_H
#define SF_NATIVE_ELF_FILE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int fd;             /* -1 for the vDSO */
    const char *memory; /* the vDSO */
    uint64_t size;
    Elf64_Ehdr *header;
    Elf64_Shdr *sections;
} sf_elf;

typedef struct {
    Elf64_Sym *entries;
    size_t count;
    char *strings;
    size_t strings_size;
} sf_elf_symbols;

/* `library` is a path or SUREFOOT_VDSO. Close the image after a failure too; that keeps errno. */
bool sf_elf_open(sf_elf *image, const char *library);
void sf_elf_close(sf_elf *image);

/* Each gives NULL if there is none. */
const Elf64_Shdr *sf_elf_section_at(const sf_elf *image, size_t index);
const Elf64_Shdr *sf_elf_section_of_type(const sf_elf *image, uint32_t type);
const Elf64_Shdr *sf_elf_section_named(const sf_elf *image, const char *name);

/* A copy to free(). Accepts NULL. */
void *sf_elf_read_section(const sf_elf *image, const Elf64_Shdr *section);

/* The caller frees `entries` and `strings`, also after a failure. */
bool sf_elf_read_symbols(const sf_elf *image, const Elf64_Shdr *section, sf_elf_symbols *table);

/* NULL for a symbol with no name. */
const char *sf_elf_symbol_name(const sf_elf_symbols *table, size_t index);

#endif
