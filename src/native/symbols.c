/* The function symbols of one ELF file, as address ranges sorted by their start.
 *
 * A symbol covers exactly its
 * size: code with no symbol of its own gets no name, never that of its neighbour. For a symbol
 * that states no size, see measure_sizeless(). */
#include "native/elf_file.h"

#include "safe/hints.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <surefoot/surefoot.h>

struct symbol {
    uint64_t start, end;
    uint64_t reach; /* the highest end of this symbol and all before it: symbols can nest */
    uint64_t limit; /* if it states no size: the furthest that it could reach; else 0 */
    const char *name;
    bool is_local;
    bool owns_name; /* otherwise the name lies in `strings` */
};

struct surefoot_symbols {
    struct symbol *symbols;
    size_t count;
    char *strings;
};

static bool make_room(surefoot_symbols *all, size_t more)
{
    struct symbol *grown = realloc(all->symbols, (all->count + more + 1) * sizeof *grown);
    if (grown)
        all->symbols = grown;
    return grown != NULL;
}

static bool is_defined_function(const Elf64_Sym *entry)
{
    unsigned type = ELF64_ST_TYPE(entry->st_info);
    return (type == STT_FUNC || type == STT_GNU_IFUNC) && entry->st_shndx != SHN_UNDEF &&
           entry->st_value + entry->st_size >= entry->st_value;
}

/* Stripping takes the local functions first, and .dynsym never has them. */
static bool lists_every_function(const sf_elf_symbols *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (is_defined_function(&table->entries[i]) &&
            ELF64_ST_BIND(table->entries[i].st_info) == STB_LOCAL)
            return true;
    return false;
}

static uint64_t end_of_section(const sf_elf *image, size_t index)
{
    const Elf64_Shdr *section = sf_elf_section_at(image, index);
    return section ? section->sh_addr + section->sh_size : 0;
}

static bool add_functions(surefoot_symbols *all, const sf_elf *image)
{
    const Elf64_Shdr *section = sf_elf_section_of_type(image, SHT_SYMTAB);
    if (!section)
        section = sf_elf_section_of_type(image, SHT_DYNSYM);
    if (!section)
        return true;

    sf_elf_symbols table = {0};
    bool ok = sf_elf_read_symbols(image, section, &table) && make_room(all, table.count);
    bool is_whole = ok && lists_every_function(&table);
    for (size_t i = 0; ok && i < table.count; i++) {
        const Elf64_Sym *entry = &table.entries[i];
        const char *name = sf_elf_symbol_name(&table, i);
        if (name && is_defined_function(entry))
            all->symbols[all->count++] = (struct symbol){
                .start = entry->st_value,
                .end = entry->st_value + entry->st_size,
                .limit = is_whole && !entry->st_size ? end_of_section(image, entry->st_shndx) : 0,
                .name = name,
                .is_local = ELF64_ST_BIND(entry->st_info) == STB_LOCAL,
            };
    }
    all->strings = table.strings;
    free(table.entries);
    return ok;
}

enum { PLT_ENTRY_SIZE = 16, LONGEST_PLT_NAME = 1024 };

/* The address of the first of `count` entries, or 0 if the PLT has a layout that is not known. */
static uint64_t first_plt_entry(const sf_elf *image, size_t count)
{
    bool is_arm = image->header->e_machine == EM_AARCH64;
    if (image->header->e_machine != EM_X86_64 && !is_arm)
        return 0;
    /* With indirect branch tracking, calls go through a second table that has no header entry. */
    const Elf64_Shdr *second = sf_elf_section_named(image, ".plt.sec");
    const Elf64_Shdr *plt = second ? second : sf_elf_section_named(image, ".plt");
    uint64_t header_size = second ? 0 : is_arm ? 2 * PLT_ENTRY_SIZE : PLT_ENTRY_SIZE;
    bool known = plt && plt->sh_size == header_size + count * PLT_ENTRY_SIZE;
    return known ? plt->sh_addr + header_size : 0;
}

/* PLT entries are in the order of their GOT slots, which need not be that of the relocations. */
static void name_plt_entries(surefoot_symbols *all, uint64_t first_entry, const Elf64_Rela *slots,
                             size_t count, const sf_elf_symbols *table)
{
    uint64_t first_slot = UINT64_MAX;
    for (size_t i = 0; i < count; i++)
        if (slots[i].r_offset < first_slot)
            first_slot = slots[i].r_offset;

    for (size_t i = 0; i < count; i++) {
        uint64_t index = (slots[i].r_offset - first_slot) / sizeof(Elf64_Addr);
        uint64_t start = first_entry + index * PLT_ENTRY_SIZE;
        const char *target = sf_elf_symbol_name(table, ELF64_R_SYM(slots[i].r_info));
        char *name;
        if (target && index < count && asprintf(&name, "%.*s@plt", LONGEST_PLT_NAME, target) > 0)
            all->symbols[all->count++] = (struct symbol){
                .start = start, .end = start + PLT_ENTRY_SIZE, .name = name, .owns_name = true};
    }
}

/* No symbol table lists the PLT. If it cannot be read, it merely stays unnamed. */
static void add_plt_entries(surefoot_symbols *all, const sf_elf *image)
{
    const Elf64_Shdr *relocations = sf_elf_section_named(image, ".rela.plt");
    if (!relocations)
        return;
    size_t count = relocations->sh_size / sizeof(Elf64_Rela);
    uint64_t first_entry = first_plt_entry(image, count);
    Elf64_Rela *slots = first_entry ? sf_elf_read_section(image, relocations) : NULL;
    sf_elf_symbols table = {0};
    if (slots &&
        sf_elf_read_symbols(image, sf_elf_section_at(image, relocations->sh_link), &table) &&
        make_room(all, count))
        name_plt_entries(all, first_entry, slots, count, &table);
    free(table.strings);
    free(table.entries);
    free(slots);
}

/* A search takes the last symbol that covers an address, so of several names for one function the
 * best known sorts last: "write" after "__write" and "__GI___libc_write". */
static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->is_local != b->is_local)
        return a->is_local ? -1 : 1;
    size_t a_underscores = strspn(a->name, "_");
    size_t b_underscores = strspn(b->name, "_");
    if (a_underscores != b_underscores)
        return a_underscores > b_underscores ? -1 : 1;
    return strcmp(b->name, a->name);
}

static void find_reaches(surefoot_symbols *all)
{
    uint64_t reach = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (all->symbols[i].end > reach)
            reach = all->symbols[i].end;
        all->symbols[i].reach = reach;
    }
}

/* .eh_frame_hdr as linkers write it. Each row has a function's start, counted from the header. */
struct unwind_index {
    uint8_t encodings[4];
    int32_t eh_frame;
    uint32_t count;
    struct {
        int32_t start, entry;
    } rows[];
};

static size_t count_rows(const struct unwind_index *index, uint64_t size)
{
    static const uint8_t usual[] = {1, 0x1b, 0x03, 0x3b}; /* version; pcrel, plain, datarel words */
    bool known = size >= sizeof *index && memcmp(index->encodings, usual, sizeof usual) == 0 &&
                 index->count <= (size - sizeof *index) / sizeof *index->rows;
    return known ? index->count : 0;
}

/* Hand-written assembly, such as HotSpot's _Copy_*, often states no size. Such a function ends
 * where the next begins. The unwind table knows even the starts of those that lost their symbol. */
static void measure_sizeless(surefoot_symbols *all, const sf_elf *image)
{
    const Elf64_Shdr *section = sf_elf_section_named(image, ".eh_frame_hdr");
    struct unwind_index *index = sf_elf_read_section(image, section);
    size_t rows = index ? count_rows(index, section->sh_size) : 0;
    uint64_t next = UINT64_MAX;
    for (size_t i = all->count; i-- > 0;) {
        struct symbol *symbol = &all->symbols[i];
        if (i + 1 < all->count && symbol[1].start > symbol->start)
            next = symbol[1].start;
        for (; rows > 0; rows--) {
            uint64_t start = section->sh_addr + (uint64_t)index->rows[rows - 1].start;
            if (start <= symbol->start)
                break;
            next = start < next ? start : next;
        }
        /* Inside a function that has a size, it is a mere label. */
        if (symbol->limit > symbol->start && !surefoot_symbols_find(all, symbol->start))
            symbol->end = next < symbol->limit ? next : symbol->limit;
    }
    free(index);
}

static void index_symbols(surefoot_symbols *all, const sf_elf *image)
{
    if (all->count == 0)
        return;
    qsort(all->symbols, all->count, sizeof *all->symbols, compare_symbols);
    find_reaches(all);
    measure_sizeless(all, image);
    find_reaches(all);
}

SF_RARE surefoot_symbols *surefoot_symbols_open(const char *library)
{
    sf_elf image;
    surefoot_symbols *all = sf_elf_open(&image, library) ? calloc(1, sizeof *all) : NULL;
    if (all && add_functions(all, &image)) {
        add_plt_entries(all, &image);
        index_symbols(all, &image);
    } else {
        surefoot_symbols_close(all);
        all = NULL;
    }
    sf_elf_close(&image);
    return all;
}

const char *surefoot_symbols_find(const surefoot_symbols *symbols, uintptr_t offset)
{
    const struct symbol *sorted = symbols->symbols;
    size_t started = 0; /* becomes the number of symbols that start at or before `offset` */
    for (size_t high = symbols->count; started < high;) {
        size_t middle = started + (high - started) / 2;
        if (sorted[middle].start <= offset)
            started = middle + 1;
        else
            high = middle;
    }
    for (size_t i = started; i > 0 && sorted[i - 1].reach > offset; i--)
        if (sorted[i - 1].end > offset)
            return sorted[i - 1].name;
    return NULL;
}

void surefoot_symbols_close(surefoot_symbols *symbols)
{
    if (!symbols)
        return;
    for (size_t i = 0; i < symbols->count; i++)
        if (symbols->symbols[i].owns_name)
            free((char *)symbols->symbols[i].name);
    free(symbols->symbols);
    free(symbols->strings);
    free(symbols);
}
