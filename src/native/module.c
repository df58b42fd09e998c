#include "native/module.h"

#include "native/eh_frame.h"
#include "safe/cursor.h"
#include "safe/hints.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <surefoot/surefoot.h>
#include <sys/auxv.h>

enum { MAX_MODULES = 1 << 16, MAX_SEGMENTS = 64, MAX_NOTE_BYTES = 4096, RESIDENTS = 3 };

#define READ_MEMBER(reader, address, type, member)                                                 \
    sf_read(reader, (address) + offsetof(type, member), sizeof(((type *)0)->member))

static struct {
    uintptr_t program; /* the first link_map */
    uintptr_t program_headers, program_header_count;
    uintptr_t loader, vdso, libjvm, self; /* where each is mapped */
    uintptr_t entry;
    const char *program_path;
    char *jdk_folder; /* of its libraries, with the last slash */
    size_t jdk_folder_size;
} process;

static struct resident {
    sf_module module;
    sf_range tables; /* the segment with its .eh_frame_hdr */
} residents[RESIDENTS];

static uintptr_t base_of(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) ? (uintptr_t)info.dli_fbase : 0;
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

/* The JDK loads these through the boot loader, which unloads nothing. */
static bool is_of_boot_loader(sf_reader *reader, uintptr_t path)
{
    static const char names[][16] = {"libjava.so", "libnio.so",    "libnet.so",
                                     "libzip.so",  "libjimage.so", "libverify.so"};
    if (!process.jdk_folder_size || !sf_read_starts_with(reader, path, process.jdk_folder))
        return false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (sf_read_starts_with(reader, path + process.jdk_folder_size, names[i]))
            return true;
    return false;
}

SF_RARE static bool find_in_loader(sf_reader *reader, uintptr_t address, sf_module *module)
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
    module->permanent |= is_of_boot_loader(reader, module->path);
    if (module->identity.size == 0)
        module->identity = (sf_range){module->path, sf_read_length(reader, module->path, PATH_MAX)};
    module->stamp = sf_module_stamp(reader, module->identity);
    return reader->faults == faults;
}

bool sf_module_find(sf_reader *reader, uintptr_t address, sf_module *module)
{
    for (const struct resident *resident = residents; resident < residents + RESIDENTS; resident++)
        if (sf_range_has(resident->module.code, address)) {
            *module = resident->module;
            reader->window = resident->tables;
            return true;
        }
    return find_in_loader(reader, address, module);
}

SF_RARE uintptr_t sf_function_at(sf_reader *reader, uintptr_t address)
{
    sf_module module;
    return sf_module_find(reader, address, &module)
               ? sf_eh_frame_function(reader, module.eh_frame_hdr, address)
               : 0;
}

static sf_range segment_of(const struct dl_phdr_info *library, unsigned flag, uintptr_t address)
{
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Phdr *header = &library->dlpi_phdr[i];
        sf_range segment = {library->dlpi_addr + header->p_vaddr, header->p_filesz};
        if (header->p_type == PT_LOAD && header->p_flags & flag &&
            (!address || sf_range_has(segment, address)))
            return segment;
    }
    return (sf_range){0};
}

static struct resident resident_of(const struct dl_phdr_info *library)
{
    sf_reader reader = {.window = {SF_NULL_PAGE, UINTPTR_MAX - SF_NULL_PAGE}}; /* it is all there */
    sf_module module = {.bias = library->dlpi_addr,
                        .is_vdso = library->dlpi_addr == process.vdso,
                        .permanent = true};
    uintptr_t code = segment_of(library, PF_X, 0).begin;
    for (size_t i = 0; i < library->dlpi_phnum; i++)
        read_segment(&reader, (uintptr_t)&library->dlpi_phdr[i], code, &module);
    const char *name = module.is_vdso ? SUREFOOT_VDSO : library->dlpi_name;
    size_t length = strlen(name);
    module.path = (uintptr_t)name;
    module.path_window = ((module.path + length) | (SF_SMALLEST_PAGE - 1)) + 1 - module.path;
    if (module.identity.size == 0)
        module.identity = (sf_range){module.path, length};
    module.stamp = sf_module_stamp(&reader, module.identity);
    return (struct resident){module, segment_of(library, PF_R, module.eh_frame_hdr.begin)};
}

static int note_if_resident(struct dl_phdr_info *library, size_t size, void *bases)
{
    (void)size;
    for (size_t i = 0; i < RESIDENTS; i++)
        if (library->dlpi_addr && library->dlpi_addr == ((const uintptr_t *)bases)[i] &&
            (*library->dlpi_name || library->dlpi_addr == process.vdso)) /* not the program */
            residents[i] = resident_of(library);
    return 0;
}

/* libjvm lies one folder further down, such as in server/. */
static void find_jdk_folder(const void *libjvm)
{
    Dl_info info;
    const char *path = dladdr(libjvm, &info) ? info.dli_fname : "";
    const char *last = strrchr(path, '/');
    const char *end = last ? memrchr(path, '/', (size_t)(last - path)) : NULL;
    if (end && (process.jdk_folder = strndup(path, (size_t)(end - path) + 1)))
        process.jdk_folder_size = strlen(process.jdk_folder);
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
    find_jdk_folder(libjvm);
    uintptr_t bases[RESIDENTS] = {process.libjvm, base_of((const void *)getauxval), process.vdso};
    dl_iterate_phdr(note_if_resident, bases);
}
