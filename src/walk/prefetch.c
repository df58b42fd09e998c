#include "walk/prefetch.h"

#include "frames.h"
#include "walk/site.h"

enum { MAX_SCANNED_BYTES = 8192, MAX_CANDIDATES = 96 };
enum { WORDS_IN_STRETCH = 8, STRETCH = WORDS_IN_STRETCH * 2 * SF_WORD };

void sf_prefetch_start(const sf_source *source, uintptr_t pc)
{
    sf_cache_prefetch(source->cache, sf_key(source, SF_KEY_INTERRUPTED, pc));
    if (!sf_is_generated(pc)) {
        sf_cache_prefetch(source->cache, sf_stretch_key(source, pc));
        return;
    }
    sf_prefetch_range(pc, 2 * SF_CACHE_LINE);
    sf_blob_prefetch(pc);
    sf_prefetch(sf_vm.code_lock_owner);
}

/* Notes the places of words that point into generated code, up to the frame where C called Java.
 * Compiled code keeps the stack aligned to two words, so only every other word is a candidate. */
static unsigned find_candidates(sf_source *source, uintptr_t first, uint16_t places[])
{
    const sf_range code = sf_code_cache_of_vm.all;
    const uintptr_t last = sf_code_cache_of_vm.call_stub_return;
    size_t size = source->to_scan.size - (first - source->to_scan.begin);
    size = size < MAX_SCANNED_BYTES ? size : MAX_SCANNED_BYTES;
    unsigned count = 0;
    size_t at = 0;
    for (bool has_ended = false; !has_ended & (at + STRETCH <= size) & (count < MAX_CANDIDATES);) {
#pragma GCC unroll 8
        for (int i = 0; i < WORDS_IN_STRETCH; i++, at += 2 * SF_WORD) {
            uintptr_t word = sf_plain_pc(*(const uintptr_t *)(first + at));
            places[count] = (uint16_t)at;
            count += sf_range_has(code, word);
            has_ended |=
                (word == last) | (sf_plain_pc(*(const uintptr_t *)(first + at + SF_WORD)) == last);
        }
    }
    source->scanned = first + at;
    source->to_scan.size = 0;
    return count;
}

/* An interpreted frame has no site. Its callee has saved its fp, which leads to its method. */
static uint64_t key_of_interpreted(const sf_source *source, sf_range stack, uintptr_t place)
{
    uintptr_t fp_slot = place - SF_RETURN_PC_SLOT + SF_SAVED_FP_SLOT;
    if (!sf_range_has(stack, fp_slot))
        return 0;
    uintptr_t slot = sf_word_at(fp_slot) + sf_interpreter_method_slot(sf_vm.assumed.jdk);
    bool is_there = sf_range_has(stack, slot) & (slot % SF_WORD == 0);
    return sf_key(source, SF_KEY_METHOD, is_there ? sf_word_at(slot) : 0);
}

SF_HOT SF_OWN_FRAME void sf_scan_stack(sf_source *source)
{
    const sf_range stack = source->to_scan;
    uintptr_t first = stack.begin + ((uintptr_t)SF_RETURN_PC_SLOT - stack.begin) % (2 * SF_WORD);
    uint16_t places[MAX_CANDIDATES + WORDS_IN_STRETCH];
    unsigned count = stack.size > STRETCH ? find_candidates(source, first, places) : 0;
    for (unsigned i = 0; i < count; i++) {
        uintptr_t pc = sf_plain_pc(sf_word_at(first + places[i]));
        sf_cache_prefetch(source->cache, SF_UNLIKELY(sf_is_interpreter(pc))
                                             ? key_of_interpreted(source, stack, first + places[i])
                                             : sf_key(source, SF_KEY_FULL_FRAME, pc));
    }
}

void sf_prefetch_c_sites(sf_source *source, sf_range mapped, uintptr_t fp)
{
    for (unsigned i = 0; i < MAX_CANDIDATES && fp > source->chained && fp % SF_WORD == 0 &&
                         sf_range_has_all(mapped, fp, 2 * SF_WORD);
         i++) {
        uintptr_t pc = sf_plain_pc(sf_word_at(fp + SF_WORD));
        sf_cache_prefetch(source->cache, sf_key(source, SF_KEY_RETURN, pc));
        source->chained = fp;
        fp = sf_word_at(fp);
    }
}
