/* The input is a file. Its pieces are copied to the heap, where ASan sees every read. */
#include "fuzz.h"

#include "native/elf_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <surefoot/surefoot.h>
#include <sys/mman.h>
#include <unistd.h>

static bool has_name(const surefoot_symbols *symbols, uintptr_t offset, size_t file_size)
{
    const char *name = surefoot_symbols_find(symbols, offset);
    assert(!name || (*name && strlen(name) <= file_size + strlen("@plt")));
    return name != NULL;
}

/* Whichever of several names wins, both ends of a function that has a size must get one. */
static void check_functions(const surefoot_symbols *symbols, const sf_elf *image)
{
    const Elf64_Shdr *full = sf_elf_section_of_type(image, SHT_SYMTAB);
    const Elf64_Shdr *section = full ? full : sf_elf_section_of_type(image, SHT_DYNSYM);
    sf_elf_symbols table = {0};
    bool has_table = sf_elf_read_symbols(image, section, &table);
    assert(has_table == (section != NULL));
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Sym *entry = &table.entries[i];
        uintptr_t end = entry->st_value + entry->st_size;
        bool is_function = ELF64_ST_TYPE(entry->st_info) == STT_FUNC && entry->st_shndx &&
                           end > entry->st_value && sf_elf_symbol_name(&table, i);
        bool first = has_name(symbols, entry->st_value, image->size);
        bool last = has_name(symbols, end - 1, image->size);
        assert(!is_function || (first && last));
    }
    free(table.entries);
    free(table.strings);
}

static void read_file(const char *path)
{
    errno = 0;
    surefoot_symbols *symbols = surefoot_symbols_open(path);
    if (!symbols) {
        assert(errno == ENOEXEC);
        return;
    }
    sf_elf image;
    bool opened = sf_elf_open(&image, path);
    assert(opened);
    check_functions(symbols, &image);
    for (size_t i = 0; i < image.header->e_shnum; i++) /* one of these is an entry of the PLT */
        has_name(symbols, image.sections[i].sh_addr + image.sections[i].sh_size - 1, image.size);
    assert(!surefoot_symbols_find(symbols, UINTPTR_MAX));
    sf_elf_close(&image);
    surefoot_symbols_close(symbols);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("input", 0);
    ssize_t written = write(file, data, size);
    assert(written == (ssize_t)size);
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    int free_before = dup(file);
    close(free_before);
    read_file(path);
    int free_after = dup(file);
    assert(free_after == free_before);
    close(free_after);
    close(file);
    return 0;
}
