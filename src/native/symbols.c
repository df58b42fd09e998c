/* The function symbols of one ELF file, as address ranges sorted by their start.
 *
 * The file is untrusted. Each piece of it is copied by read_range(), which checks the bounds, so a
 * file that is malformed or shrinks meanwhile cannot cause a fault. A symbol covers exactly its
 * size: code with no symbol of its own gets no name, never that of its neighbour. For a symbol
 * that states no size, see measure_sizeless(). */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "surefoot/surefoot.h"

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

struct image {
    int fd;             /* -1 for the vDSO */
    const char *memory; /* the vDSO */
    uint64_t size;
    Elf64_Ehdr *header;
    Elf64_Shdr *sections;
};

struct symbol_table {
    Elf64_Sym *entries;
    size_t count;
    char *strings;
    size_t strings_size;
};

static bool malformed(void)
{
    errno = ENOEXEC;
    return false;
}

/* A copy to free(), followed by a NUL so that every string in it ends. */
static void *read_range(const struct image *image, uint64_t offset, uint64_t size)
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

static void *read_section(const struct image *image, const Elf64_Shdr *section)
{
    return section ? read_range(image, section->sh_offset, section->sh_size) : NULL;
}

static const Elf64_Shdr *section_at(const struct image *image, size_t index)
{
    return index < image->header->e_shnum ? &image->sections[index] : NULL;
}

static const Elf64_Shdr *section_of_type(const struct image *image, uint32_t type)
{
    for (size_t i = 0; i < image->header->e_shnum; i++)
        if (image->sections[i].sh_type == type)
            return &image->sections[i];
    return NULL;
}

static const Elf64_Shdr *section_named(const struct image *image, const char *name)
{
    const Elf64_Shdr *table = section_at(image, image->header->e_shstrndx);
    char *names = read_section(image, table);
    const Elf64_Shdr *found = NULL;
    for (size_t i = 0; names && !found && i < image->header->e_shnum; i++) {
        const Elf64_Shdr *section = &image->sections[i];
        if (section->sh_name < table->sh_size && strcmp(names + section->sh_name, name) == 0)
            found = section;
    }
    free(names);
    return found;
}

static bool open_vdso(struct image *image)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return false;
    /* The kernel maps the whole file, and its section headers come last. */
    image->memory = (const char *)header;
    image->size = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
    return true;
}

static bool open_file(struct image *image, const char *path)
{
    struct stat status;
    image->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not stall us */
    if (image->fd < 0 || fstat(image->fd, &status) != 0)
        return false;
    image->size = (uint64_t)status.st_size;
    return S_ISREG(status.st_mode) || malformed();
}

static bool read_headers(struct image *image)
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

/* The caller frees `entries` and `strings`, also after a failure. */
static bool read_table(const struct image *image, const Elf64_Shdr *section,
                       struct symbol_table *table)
{
    const Elf64_Shdr *strings = section ? section_at(image, section->sh_link) : NULL;
    if (!strings)
        return malformed();
    table->entries = read_section(image, section);
    table->count = section->sh_size / sizeof(Elf64_Sym);
    table->strings = read_section(image, strings);
    table->strings_size = strings->sh_size;
    return table->entries && table->strings;
}

static const char *name_at(const struct symbol_table *table, size_t index)
{
    if (index >= table->count || table->entries[index].st_name >= table->strings_size)
        return NULL;
    const char *name = table->strings + table->entries[index].st_name;
    return *name ? name : NULL;
}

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
static bool lists_every_function(const struct symbol_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (is_defined_function(&table->entries[i]) &&
            ELF64_ST_BIND(table->entries[i].st_info) == STB_LOCAL)
            return true;
    return false;
}

static uint64_t end_of_section(const struct image *image, size_t index)
{
    const Elf64_Shdr *section = section_at(image, index);
    return section ? section->sh_addr + section->sh_size : 0;
}

static bool add_functions(surefoot_symbols *all, const struct image *image)
{
    const Elf64_Shdr *section = section_of_type(image, SHT_SYMTAB);
    if (!section)
        section = section_of_type(image, SHT_DYNSYM);
    if (!section)
        return true;

    struct symbol_table table = {0};
    bool ok = read_table(image, section, &table) && make_room(all, table.count);
    bool is_whole = ok && lists_every_function(&table);
    for (size_t i = 0; ok && i < table.count; i++) {
        const Elf64_Sym *entry = &table.entries[i];
        const char *name = name_at(&table, i);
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
static uint64_t first_plt_entry(const struct image *image, size_t count)
{
    if (image->header->e_machine != EM_X86_64)
        return 0;
    /* With indirect branch tracking, calls go through a second table that has no header entry. */
    const Elf64_Shdr *second = section_named(image, ".plt.sec");
    const Elf64_Shdr *plt = second ? second : section_named(image, ".plt");
    uint64_t header_size = second ? 0 : PLT_ENTRY_SIZE;
    bool known = plt && plt->sh_size == header_size + count * PLT_ENTRY_SIZE;
    return known ? plt->sh_addr + header_size : 0;
}

/* PLT entries are in the order of their GOT slots, which need not be that of the relocations. */
static void name_plt_entries(surefoot_symbols *all, uint64_t first_entry, const Elf64_Rela *slots,
                             size_t count, const struct symbol_table *table)
{
    uint64_t first_slot = UINT64_MAX;
    for (size_t i = 0; i < count; i++)
        if (slots[i].r_offset < first_slot)
            first_slot = slots[i].r_offset;

    for (size_t i = 0; i < count; i++) {
        uint64_t index = (slots[i].r_offset - first_slot) / sizeof(Elf64_Addr);
        uint64_t start = first_entry + index * PLT_ENTRY_SIZE;
        const char *target = name_at(table, ELF64_R_SYM(slots[i].r_info));
        char *name;
        if (target && index < count && asprintf(&name, "%.*s@plt", LONGEST_PLT_NAME, target) > 0)
            all->symbols[all->count++] = (struct symbol){
                .start = start, .end = start + PLT_ENTRY_SIZE, .name = name, .owns_name = true};
    }
}

/* No symbol table lists the PLT. If it cannot be read, it merely stays unnamed. */
static void add_plt_entries(surefoot_symbols *all, const struct image *image)
{
    const Elf64_Shdr *relocations = section_named(image, ".rela.plt");
    if (!relocations)
        return;
    size_t count = relocations->sh_size / sizeof(Elf64_Rela);
    uint64_t first_entry = first_plt_entry(image, count);
    Elf64_Rela *slots = first_entry ? read_section(image, relocations) : NULL;
    struct symbol_table table = {0};
    if (slots && read_table(image, section_at(image, relocations->sh_link), &table) &&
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
static void measure_sizeless(surefoot_symbols *all, const struct image *image)
{
    const Elf64_Shdr *section = section_named(image, ".eh_frame_hdr");
    struct unwind_index *index = read_section(image, section);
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

static void index_symbols(surefoot_symbols *all, const struct image *image)
{
    if (all->count == 0)
        return;
    qsort(all->symbols, all->count, sizeof *all->symbols, compare_symbols);
    find_reaches(all);
    measure_sizeless(all, image);
    find_reaches(all);
}

surefoot_symbols *surefoot_symbols_open(const char *library)
{
    struct image image = {.fd = -1};
    surefoot_symbols *all = calloc(1, sizeof *all);
    bool is_vdso = strcmp(library, SUREFOOT_VDSO) == 0;
    bool ok = all && (is_vdso ? open_vdso(&image) : open_file(&image, library)) &&
              read_headers(&image) && add_functions(all, &image);
    int cause = errno;
    if (ok) {
        add_plt_entries(all, &image);
        index_symbols(all, &image);
    } else {
        surefoot_symbols_close(all);
    }
    free(image.sections);
    free(image.header);
    if (image.fd >= 0)
        close(image.fd);
    errno = cause;
    return ok ? all : NULL;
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
