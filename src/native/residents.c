#include "native/residents.h"

#include "native/segments.h"

#include <link.h>
#include <surefoot/surefoot.h>

enum { LIBJVM, LIBC, VDSO, RESIDENTS };

static struct resident {
    sf_module module;
    sf_range tables; /* the segment with its .eh_frame_hdr */
} residents[RESIDENTS];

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

static struct resident resident_of(const struct dl_phdr_info *library, bool is_vdso)
{
    sf_reader reader = {0};
    sf_reader_vouch(&reader);
    sf_module module = {.bias = library->dlpi_addr, .is_vdso = is_vdso, .permanent = true};
    uintptr_t code = segment_of(library, PF_X, 0).begin;
    for (size_t i = 0; i < library->dlpi_phnum; i++)
        sf_module_read_segment(&reader, (uintptr_t)&library->dlpi_phdr[i], code, &module);
    const char *name = module.is_vdso ? SUREFOOT_VDSO : library->dlpi_name;
    module.path = (uintptr_t)name;
    module.path_window = ((module.path + strlen(name)) | (SF_SMALLEST_PAGE - 1)) + 1 - module.path;
    sf_module_identify(&reader, &module);
    return (struct resident){module, segment_of(library, PF_R, module.eh_frame_hdr.begin)};
}

static int note_if_resident(struct dl_phdr_info *library, size_t size, void *bases)
{
    (void)size;
    for (size_t i = 0; i < RESIDENTS; i++)
        if (library->dlpi_addr && library->dlpi_addr == ((const uintptr_t *)bases)[i] &&
            (*library->dlpi_name || i == VDSO)) /* not the program */
            residents[i] = resident_of(library, i == VDSO);
    return 0;
}

void sf_residents_init(uintptr_t libjvm, uintptr_t libc, uintptr_t vdso)
{
    uintptr_t bases[RESIDENTS] = {[LIBJVM] = libjvm, [LIBC] = libc, [VDSO] = vdso};
    dl_iterate_phdr(note_if_resident, bases);
}

bool sf_resident_find(sf_reader *reader, uintptr_t address, sf_module *module)
{
    for (const struct resident *resident = residents; resident < residents + RESIDENTS; resident++)
        if (sf_range_has(resident->module.code, address)) {
            *module = resident->module;
            reader->window = resident->tables;
            return true;
        }
    return false;
}
