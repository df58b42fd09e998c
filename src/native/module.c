#include "native/module.h"

#include "native/eh_frame.h"
#include "native/residents.h"
#include "native/segments.h"
#include "safe/hints.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <surefoot/surefoot.h>
#include <sys/auxv.h>

enum { MAX_MODULES = 1 << 16, MAX_SEGMENTS = 64 };

static struct {
    uintptr_t program; /* the first link_map */
    uintptr_t program_headers, program_header_count;
    uintptr_t loader, vdso, libjvm, self; /* where each is mapped */
    uintptr_t entry;
    const char *program_path;
    char *jdk_folder; /* of its libraries, with the last slash */
} process;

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
        uintptr_t bias = SF_READ_MEMBER(reader, map, struct link_map, l_addr);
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

static void read_segments(sf_reader *reader, uintptr_t map, uintptr_t address, sf_module *module)
{
    uintptr_t headers = process.program_headers;
    uintptr_t count = process.program_header_count;
    if (map != process.program) {
        if (!sf_read_starts_with(reader, module->bias, ELFMAG))
            return;
        headers = module->bias + SF_READ_MEMBER(reader, module->bias, Elf64_Ehdr, e_phoff);
        count = SF_READ_MEMBER(reader, module->bias, Elf64_Ehdr, e_phnum);
    }
    for (uintptr_t i = 0; i < count && i < MAX_SEGMENTS; i++)
        sf_module_read_segment(reader, headers + i * sizeof(Elf64_Phdr), address, module);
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
    if (!process.jdk_folder || !sf_read_starts_with(reader, path, process.jdk_folder))
        return false;
    uintptr_t file = path + strlen(process.jdk_folder);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (sf_read_starts_with(reader, file, names[i]))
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
    sf_module_identify(reader, module);
    return reader->faults == faults;
}

bool sf_module_find(sf_reader *reader, uintptr_t address, sf_module *module)
{
    return sf_resident_find(reader, address, module) || find_in_loader(reader, address, module);
}

SF_RARE uintptr_t sf_function_at(sf_reader *reader, uintptr_t address)
{
    sf_module module;
    return sf_module_find(reader, address, &module)
               ? sf_eh_frame_function(reader, module.eh_frame_hdr, address)
               : 0;
}

/* libjvm lies one folder further down, such as in server/. */
static void find_jdk_folder(const void *libjvm)
{
    Dl_info info;
    const char *path = dladdr(libjvm, &info) ? info.dli_fname : "";
    const char *last = strrchr(path, '/');
    const char *end = last ? memrchr(path, '/', (size_t)(last - path)) : NULL;
    process.jdk_folder = end ? strndup(path, (size_t)(end - path) + 1) : NULL;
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
    sf_residents_init(process.libjvm, base_of((const void *)getauxval), process.vdso);
}
