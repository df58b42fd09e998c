#include "native/module.h"

#include "safe/cursor.h"
#include "safe/hints.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <surefoot/surefoot.h>
#include <sys/auxv.h>

enum { MAX_MODULES = 1 << 16, MAX_SEGMENTS = 64, MAX_NOTE_BYTES = 4096 };

#define READ_MEMBER(reader, address, type, member)                                                 \
    sf_read(reader, (address) + offsetof(type, member), sizeof(((type *)0)->member))

static struct {
    uintptr_t program; /* the first link_map */
    uintptr_t program_headers, program_header_count;
    uintptr_t loader, vdso, libjvm, self; /* where each is mapped */
    uintptr_t entry;
    const char *program_path;
} process;

static uintptr_t base_of(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) ? (uintptr_t)info.dli_fbase : 0;
}

void sf_modules_init(const void *libjvm)
{
    dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, &process.program);
    process.program_headers = getauxval(AT_PHDR);
    process.program_header_count = getauxval(AT_PHNUM);
    process.entry = getauxval(AT_ENTRY);
    process.loader = getauxval(AT_BASE);
    process.vdso = getauxval(AT_SYSINFO_EHDR);
    process.libjvm = base_of(libjvm);
    process.self = base_of(&process);
    const char *path = realpath("/proc/self/exe", NULL);
    process.program_path = path ? path : "[program]";
}

bool sf_is_program_entry(uintptr_t return_address)
{
    enum { LONGEST_ENTRY = 48 }; /* it only passes its arguments on to libc */
    return return_address - process.entry <= LONGEST_ENTRY;
}

/* A library lies above its bias and libraries do not overlap, so only the one with the nearest bias
 * can hold the address. Those listed before the loader came with the program, and stay. */
static uintptr_t nearest_link_map(sf_reader *reader, uintptr_t address, sf_module *module)
{
    uintptr_t nearest = 0;
    bool came_with_program = process.loader != 0;
    uintptr_t map = process.program;
    for (int i = 0; map && i < MAX_MODULES; i++) {
        uintptr_t bias = READ_MEMBER(reader, map, struct link_map, l_addr);
        if (bias <= address && (!nearest || bias > module->bias)) {
            nearest = map;
            module->bias = bias;
            module->permanent = came_with_program || bias == process.libjvm || bias == process.self;
        }
        came_with_program &= bias != process.loader;
        map = sf_read_word(reader, map + offsetof(struct link_map, l_next));
    }
    return nearest;
}

static sf_range find_build_id(sf_reader *reader, sf_range notes)
{
    size_t size = notes.size < MAX_NOTE_BYTES ? notes.size : MAX_NOTE_BYTES;
    sf_cursor cursor = {reader, notes.begin, notes.begin + size, false};
    while (sf_cursor_has_more(&cursor)) {
        uint64_t name_size = sf_cursor_take(&cursor, 4);
        uint64_t content_size = sf_cursor_take(&cursor, 4);
        uint64_t type = sf_cursor_take(&cursor, 4);
        sf_cursor name = sf_cursor_take_block(&cursor, (name_size + 3) & ~3UL);
        sf_cursor content = sf_cursor_take_block(&cursor, (content_size + 3) & ~3UL);
        if (type == NT_GNU_BUILD_ID && !content.failed &&
            sf_read_starts_with(reader, name.at, "GNU"))
            return (sf_range){content.at, content_size};
    }
    return (sf_range){0};
}

static void read_segment(sf_reader *reader, uintptr_t header, uintptr_t address, sf_module *module)
{
    uint64_t type = READ_MEMBER(reader, header, Elf64_Phdr, p_type);
    bool executable = READ_MEMBER(reader, header, Elf64_Phdr, p_flags) & PF_X;
    sf_range range = {module->bias + READ_MEMBER(reader, header, Elf64_Phdr, p_vaddr),
                      READ_MEMBER(reader, header, Elf64_Phdr, p_memsz)};
    if (type == PT_LOAD && executable && sf_range_has(range, address))
        module->code = range;
    else if (type == PT_GNU_EH_FRAME)
        module->eh_frame_hdr = range;
    else if (type == PT_NOTE && module->identity.size == 0)
        module->identity = find_build_id(reader, range);
}

static void read_segments(sf_reader *reader, uintptr_t map, uintptr_t address, sf_module *module)
{
    uintptr_t headers = process.program_headers;
    uintptr_t count = process.program_header_count;
    if (map != process.program) {
        if (!sf_read_starts_with(reader, module->bias, ELFMAG))
            return;
        headers = module->bias + READ_MEMBER(reader, module->bias, Elf64_Ehdr, e_phoff);
        count = READ_MEMBER(reader, module->bias, Elf64_Ehdr, e_phnum);
    }
    for (uintptr_t i = 0; i < count && i < MAX_SEGMENTS; i++)
        read_segment(reader, headers + i * sizeof(Elf64_Phdr), address, module);
}

static uintptr_t path_of(sf_reader *reader, uintptr_t map, const sf_module *module)
{
    if (map == process.program)
        return (uintptr_t)process.program_path;
    if (module->is_vdso)
        return (uintptr_t)SUREFOOT_VDSO;
    return sf_read_word(reader, map + offsetof(struct link_map, l_name));
}

SF_RARE bool sf_module_find(sf_reader *reader, uintptr_t address, sf_module *module)
{
    uint32_t faults = reader->faults;
    *module = (sf_module){0};
    uintptr_t map = nearest_link_map(reader, address, module);
    if (map)
        read_segments(reader, map, address, module);
    if (module->code.size == 0)
        return false;
    module->is_vdso = process.vdso && module->bias == process.vdso;
    module->path = path_of(reader, map, module);
    if (module->identity.size == 0)
        module->identity = (sf_range){module->path, sf_read_length(reader, module->path, PATH_MAX)};
    module->stamp = sf_module_stamp(reader, module->identity);
    return reader->faults == faults;
}
