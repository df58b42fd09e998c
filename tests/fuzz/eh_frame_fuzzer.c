/* The input is an address, as a 32-bit offset from what follows: .eh_frame_hdr and .eh_frame. */
#include "fuzz.h"

#include "native/eh_frame.h"

typedef struct {
    sf_range header;
    uintptr_t address;
} query;

static uint64_t find_rule(sf_reader *reader, const void *settings)
{
    const query *asked = settings;
    sf_row row;
    sf_range stretch;
    sf_unwind found = sf_eh_frame_rule(reader, asked->header, asked->address, &row, &stretch);
    assert(found <= SF_UNWIND_SIGNAL);
    if (found != SF_UNWIND_CALLER)
        return found;
    assert(sf_place_is_known(row.rule.pc) && sf_place_is_known(row.rule.sp));
    return fuzz_check_row(found, &row);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { SEARCH_LOADS = 128 };
    int32_t offset;
    if (!fuzz_take(&data, &size, &offset, sizeof offset))
        return 0;
    query asked = {{FUZZ_MEMORY, size}, FUZZ_MEMORY + (uintptr_t)(intptr_t)offset};
    /* Each of the two entries is read once, a byte at a time at worst. */
    fuzz_run(&(fuzz_case){data, size, 0, 2 * size + SEARCH_LOADS, find_rule, &asked});
    return 0;
}
