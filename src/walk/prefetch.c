#include "walk/prefetch.h"

#include "arch/lookahead.h"
#include "frames.h"
#include "walk/site.h"
#include "walk/walk.h"

enum { MAX_SCANNED_BYTES = 8192, MAX_CANDIDATES = 64 };

void sf_prefetch_start(const sf_source *source, uintptr_t pc, uintptr_t sp, void *frames)
{
    enum { USUAL_FRAME_BYTES = 1024, OWN_STACK_BYTES = 1024 };
    sf_cache_prefetch(source->cache, sf_key(source, SF_KEY_INTERRUPTED, pc));
    sf_prefetch_range(pc, 2 * SF_CACHE_LINE);
    sf_blob_prefetch(pc);
    sf_prefetch_range((uintptr_t)source - OWN_STACK_BYTES, OWN_STACK_BYTES);
    sf_prefetch_range(sp, MAX_SCANNED_BYTES / 2);
    sf_prefetch_range((uintptr_t)frames, USUAL_FRAME_BYTES);
}

/* Link-time optimisation lays a function's callees out before it, and the rare ones elsewhere. */
void sf_prefetch_code(void)
{
    enum { BEFORE = 26 << 10, AFTER = 2 << 10 };
    const char *entry = (const char *)(uintptr_t)sf_walk;
    sf_look_ahead_prefetch();
    for (int offset = AFTER; offset > -BEFORE; offset -= SF_CACHE_LINE)
        __builtin_prefetch(entry + offset, 0, 2); /* into L2, which holds code as well as data */
}

SF_OWN_FRAME uintptr_t sf_prefetch_sites(const sf_source *source, sf_range stack, uintptr_t from)
{
    uintptr_t end = stack.begin + stack.size;
    if (!source->cache || !sf_range_has(stack, from))
        return UINTPTR_MAX;
    if (end - from > MAX_SCANNED_BYTES)
        end = from + MAX_SCANNED_BYTES;
    const sf_range code = sf_code_cache_of_vm.all;
    uint32_t candidates[MAX_CANDIDATES];
    unsigned count = 0;
    /* Calls keep the stack aligned to two words, so only every other word is looked at. */
    uintptr_t at = from + ((uintptr_t)SF_RETURN_PC_SLOT - from) % (2 * SF_WORD);
    for (; at < end && count < MAX_CANDIDATES; at += 2 * SF_WORD) {
        uintptr_t offset = sf_plain_pc(*(const uintptr_t *)at) - code.begin;
        candidates[count] = (uint32_t)offset;
        count += offset < code.size;
    }
    for (unsigned i = 0; i < count; i++)
        sf_cache_prefetch(source->cache,
                          sf_key(source, SF_KEY_FULL_FRAME, code.begin + candidates[i]));
    return at;
}
