/* A line of /proc/kallsyms reads "ffffffff81000000 T name", perhaps with a module after a tab. It
 * states no size, so a function reaches to the next symbol of any type. */
#include "agent/kernel_symbols.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct kernel_symbol {
    uint64_t address;
    long name; /* its offset in `names`, or -1 for no function */
};

static int by_address(const void *left, const void *right)
{
    const struct kernel_symbol *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (a->name > b->name) - (a->name < b->name);
}

/* False if the line has no address, which means that they are all hidden. */
static bool add_symbol(const char *line, FILE *symbols, FILE *names)
{
    char *rest;
    struct kernel_symbol symbol = {strtoull(line, &rest, 16), -1};
    if (strlen(rest) < sizeof " T ")
        return false;
    const char *name = rest + strlen(" T ");
    bool is_function = strchr("TtWw", rest[1]);
    if (is_function && strncmp(name, "__pfx_", strlen("__pfx_")) == 0)
        return true; /* the padding before a function */
    if (is_function) {
        symbol.name = ftell(names);
        fwrite(name, 1, strcspn(name, "\t\n"), names);
        fputc('\0', names);
    }
    fwrite(&symbol, sizeof symbol, 1, symbols);
    return symbol.address || !is_function;
}

static void read_symbols(struct kernel_symbols *kernel)
{
    size_t symbols_size = 0, names_size = 0;
    FILE *list = fopen("/proc/kallsyms", "re");
    FILE *symbols = open_memstream((char **)&kernel->symbols, &symbols_size);
    FILE *names = open_memstream(&kernel->names, &names_size);
    bool ok = list && symbols && names;
    for (char line[1024]; ok && fgets(line, sizeof line, list);)
        ok = add_symbol(line, symbols, names) && !ferror(symbols) && !ferror(names);
    FILE *streams[] = {list, symbols, names};
    for (size_t i = 0; i < 3; i++)
        ok &= streams[i] && fclose(streams[i]) == 0;
    kernel->count = ok ? symbols_size / sizeof *kernel->symbols : 0;
    if (kernel->count)
        qsort(kernel->symbols, kernel->count, sizeof *kernel->symbols, by_address);
    kernel->was_read = true;
}

const char *kernel_symbols_find(struct kernel_symbols *kernel, uint64_t pc)
{
    if (!kernel->was_read)
        read_symbols(kernel);
    size_t above = 0;
    for (size_t high = kernel->count; above < high;) {
        size_t middle = above + (high - above) / 2;
        if (kernel->symbols[middle].address <= pc)
            above = middle + 1;
        else
            high = middle;
    }
    bool is_known = above > 0 && above < kernel->count && kernel->symbols[above - 1].name >= 0;
    return is_known ? kernel->names + kernel->symbols[above - 1].name : NULL;
}

void kernel_symbols_clear(struct kernel_symbols *kernel)
{
    free(kernel->symbols);
    free(kernel->names);
    *kernel = (struct kernel_symbols){0};
}
