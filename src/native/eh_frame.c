/* Finds and parses the entry for an address. */
#include "native/eh_frame.h"

#include "native/dwarf.h"

enum { MAX_ENTRY_BYTES = 1 << 20 };

/* The header's table holds sorted pairs of a function and its entry, as offsets from the header. */
static uintptr_t search_table(sf_reader *reader, sf_range header, uintptr_t address)
{
    enum { VERSION = 1, OFFSETS_OF_4_BYTES = 0x3b, PAIR = 8 };
    sf_cursor cursor = {reader, header.begin, header.begin + header.size, false};
    uint64_t version = sf_cursor_take(&cursor, 1);
    unsigned section_encoding = (unsigned)sf_cursor_take(&cursor, 1);
    unsigned count_encoding = (unsigned)sf_cursor_take(&cursor, 1);
    uint64_t table_encoding = sf_cursor_take(&cursor, 1);
    sf_dwarf_pointer(&cursor, section_encoding);
    uint64_t count = sf_dwarf_pointer(&cursor, count_encoding);
    if (cursor.failed || version != VERSION || table_encoding != OFFSETS_OF_4_BYTES ||
        count > (cursor.end - cursor.at) / PAIR)
        return 0;
    uintptr_t entry = 0;
    for (uint64_t low = 0, high = count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        sf_prefetch(cursor.at + (low + middle) / 2 * PAIR); /* either may be next */
        sf_prefetch(cursor.at + (middle + 1 + high) / 2 * PAIR);
        uint64_t pair = sf_read(reader, cursor.at + middle * PAIR, PAIR);
        if (header.begin + (uintptr_t)sf_sign_extend(pair, 4) <= address) {
            entry = header.begin + (uintptr_t)sf_sign_extend(pair >> 32, 4);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return entry;
}

static sf_cursor open_entry(sf_reader *reader, uintptr_t entry)
{
    sf_cursor cursor = {reader, entry, entry + MAX_ENTRY_BYTES, false};
    return sf_cursor_take_block(&cursor, sf_cursor_take(&cursor, 4));
}

/* Each letter after 'z' announces one item of the data. */
static void parse_augmentation(uint64_t letters, sf_cursor *cursor, sf_fde *fde)
{
    fde->has_extra_data = (letters & 0xff) == 'z';
    if (!fde->has_extra_data) {
        cursor->failed |= letters != 0;
        return;
    }
    sf_cursor data = sf_cursor_take_block(cursor, sf_dwarf_unsigned(cursor));
    for (letters >>= 8; letters; letters >>= 8) {
        char letter = (char)letters;
        if (letter == 'R')
            fde->pointer_encoding = (uint8_t)sf_cursor_take(&data, 1);
        else if (letter == 'P')
            sf_dwarf_pointer(&data, (unsigned)sf_cursor_take(&data, 1));
        else if (letter == 'L')
            sf_cursor_skip(&data, 1);
        else if (letter == 'S')
            fde->is_signal_frame = true;
    }
    cursor->failed |= data.failed;
}

static uint64_t take_letters(sf_cursor *cursor)
{
    uint64_t letters = 0;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        uint64_t letter = sf_cursor_take(cursor, 1);
        if (letter == 0)
            return letters;
        letters |= letter << shift;
    }
    cursor->failed = true;
    return 0;
}

static bool parse_shared_entry(sf_reader *reader, uintptr_t entry, sf_fde *fde)
{
    sf_cursor cursor = open_entry(reader, entry);
    uint64_t id = sf_cursor_take(&cursor, 4);
    uint64_t version = sf_cursor_take(&cursor, 1);
    uint64_t letters = take_letters(&cursor);
    fde->code_unit = sf_dwarf_unsigned(&cursor);
    fde->data_unit = sf_dwarf_signed(&cursor);
    fde->return_column = version == 1 ? sf_cursor_take(&cursor, 1) : sf_dwarf_unsigned(&cursor);
    parse_augmentation(letters, &cursor, fde);
    fde->shared_program = cursor;
    return !cursor.failed && id == 0 && (version == 1 || version == 3);
}

static bool parse_entry(sf_reader *reader, uintptr_t entry, uintptr_t address, sf_fde *fde)
{
    enum { FORMAT = 0x0f };
    sf_cursor cursor = open_entry(reader, entry);
    uintptr_t link = cursor.at;
    uint64_t distance = sf_cursor_take(&cursor, 4);
    if (distance == 0 || !parse_shared_entry(reader, link - distance, fde))
        return false;
    fde->function.begin = sf_dwarf_pointer(&cursor, fde->pointer_encoding);
    fde->function.size = sf_dwarf_pointer(&cursor, fde->pointer_encoding & FORMAT);
    if (fde->has_extra_data)
        sf_cursor_skip(&cursor, sf_dwarf_unsigned(&cursor));
    fde->program = cursor;
    return !cursor.failed && sf_range_has(fde->function, address);
}

sf_unwind sf_eh_frame_rule(sf_reader *reader, sf_range eh_frame_hdr, uintptr_t address, sf_row *row,
                           sf_range *stretch)
{
    sf_fde fde = {0};
    uintptr_t entry = search_table(reader, eh_frame_hdr, address);
    if (!entry || !parse_entry(reader, entry, address, &fde))
        return SF_UNWIND_NOTHING;
    return fde.is_signal_frame ? SF_UNWIND_SIGNAL : sf_fde_rule(&fde, address, row, stretch);
}

SF_RARE uintptr_t sf_eh_frame_function(sf_reader *reader, sf_range eh_frame_hdr, uintptr_t address)
{
    sf_fde fde = {0};
    uintptr_t entry = search_table(reader, eh_frame_hdr, address);
    return entry && parse_entry(reader, entry, address, &fde) ? fde.function.begin : 0;
}
