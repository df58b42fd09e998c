#include "fuzz.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

enum { MARGIN = 4096 };

static const fuzz_case *current;
static size_t loads;

/* Stands in for the guarded load, so that a wild address never reads the fuzzer's own memory. */
sf_loaded_word __wrap_sf_guarded_load(uintptr_t address)
{
    loads++;
    assert(loads <= current->max_loads);
    assert(address % SF_WORD == 0);
    size_t offset = address - FUZZ_MEMORY;
    if (offset >= current->size)
        return (sf_loaded_word){0};
    sf_loaded_word word = {.loaded = 1};
    size_t left = current->size - offset;
    memcpy(&word.value, (const char *)current->bytes + offset, left < SF_WORD ? left : SF_WORD);
    return word;
}

__attribute__((constructor)) static void map_memory(void)
{
    void *start = (void *)(FUZZ_MEMORY - MARGIN);
    size_t size = MARGIN + FUZZ_MAX_BYTES + MARGIN;
    void *mapped = mmap(start, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(mapped == start);
    __asan_poison_memory_region(start, size);
}

static uint64_t read_with_window(size_t window)
{
    void *memory = (void *)FUZZ_MEMORY;
    size_t plain = window > current->plain_bytes ? window : current->plain_bytes;
    __asan_unpoison_memory_region(memory, plain);
    memcpy(memory, current->bytes, plain);
    sf_reader reader = {.window = {FUZZ_MEMORY, window}, .method = SF_GUARDED};
    loads = 0;
    uint64_t hash = current->read(&reader, current->settings);
    __asan_poison_memory_region(memory, plain);
    return hash;
}

void fuzz_run(const fuzz_case *input)
{
    assert(input->size <= FUZZ_MAX_BYTES);
    current = input;
    uint64_t guarded = read_with_window(0);
    uint64_t plain = read_with_window(input->size);
    assert(guarded == plain);
}

bool fuzz_take(const uint8_t **data, size_t *size, void *to, size_t wanted)
{
    if (*size < wanted)
        return false;
    memcpy(to, *data, wanted);
    *data += wanted;
    *size -= wanted;
    return true;
}

uint64_t fuzz_check_place(uint64_t hash, sf_place place)
{
    assert(place.reg < SF_REGISTERS || sf_place_equal(place, sf_place_unknown()));
    assert(place.loads <= SF_MAX_LOADS);
    for (unsigned i = place.loads; i < SF_MAX_LOADS - 1; i++)
        assert(place.after[i] == 0); /* or equal places would differ in their bits */
    return sf_mix(hash, place.bits);
}

uint64_t fuzz_check_row(uint64_t hash, const sf_row *row)
{
    hash = fuzz_check_place(hash, row->rule.pc);
    hash = fuzz_check_place(hash, row->rule.sp);
    hash = fuzz_check_place(hash, row->rule.fp);
    return fuzz_check_place(hash, row->kept[0]);
}
