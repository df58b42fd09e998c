#include "native/segments.h"

#include "safe/cursor.h"

#include <elf.h>
#include <limits.h>

enum { MAX_NOTE_BYTES = 4096 };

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

void sf_module_read_segment(sf_reader *reader, uintptr_t header, uintptr_t address,
                            sf_module *module)
{
    uint64_t type = SF_READ_MEMBER(reader, header, Elf64_Phdr, p_type);
    bool executable = SF_READ_MEMBER(reader, header, Elf64_Phdr, p_flags) & PF_X;
    sf_range range = {module->bias + SF_READ_MEMBER(reader, header, Elf64_Phdr, p_vaddr),
                      SF_READ_MEMBER(reader, header, Elf64_Phdr, p_memsz)};
    if (type == PT_LOAD && executable && sf_range_has(range, address))
        module->code = range;
    else if (type == PT_GNU_EH_FRAME)
        module->eh_frame_hdr = range;
    else if (type == PT_NOTE && module->identity.size == 0)
        module->identity = find_build_id(reader, range);
}

void sf_module_identify(sf_reader *reader, sf_module *module)
{
    if (module->identity.size == 0)
        module->identity = (sf_range){module->path, sf_read_length(reader, module->path, PATH_MAX)};
    module->stamp = sf_module_stamp(reader, module->identity);
}
