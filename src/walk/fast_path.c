/* Most of any stack is full frames whose sites and methods are cached. This loop takes those, with
 * its state in registers and the cache read in place. At anything else it stops, having changed
 * nothing for that frame, and the general step takes over. An uncached walk never comes here, and
 * the tests compare the two. */
#include "frames.h"
#include "walk/methods.h"
#include "walk/walker.h"

enum { MAX_CHECKS = 32 };

typedef struct {
    uint32_t offset; /* of the nmethod in the code cache */
    uint32_t stamp;
} check;

typedef struct {
    sf_anchor frame;
    surefoot_frame *next;
    const surefoot_frame *end;
    uintptr_t stack_end;
    sf_cache *cache;
    /* Each check of an nmethod waits for memory, so the checks are fetched ahead and made last. */
    unsigned check_count;
    check *checks;
} position;

static inline uintptr_t word_at(uintptr_t address)
{
    return *(const uintptr_t *)address;
}

static inline bool copy_parts(const position *at, uint64_t key, uint32_t stamp, unsigned count)
{
    for (unsigned done = SF_FRAMES_BESIDE_SIZE; done < count; done += SF_FRAMES_IN_PART) {
        key += 1UL << SF_KEY_PART_SHIFT;
        sf_cache_view view = sf_cache_open(at->cache, key);
        memcpy(at->next + done, view.payload, sizeof(surefoot_frame[SF_FRAMES_IN_PART]));
        if (SF_UNLIKELY(!sf_cache_is_hit(view) || view.stamp != stamp))
            return false;
    }
    return true;
}

static inline bool take_compiled(position *at, uint64_t key_tag)
{
    uint64_t key = at->frame.pc | key_tag;
    sf_cache_view view = sf_cache_open(at->cache, key);
    const sf_site *site = view.payload;
    unsigned kind = site->kind;
    unsigned count = site->java_frame_count;
    uintptr_t nmethod = at->frame.pc - site->owner;
    uintptr_t sp = at->frame.sp + site->frame_size;
    /* Frames are copied a whole line at a time, so they need a little spare room. */
    if (SF_UNLIKELY(at->end - at->next < count + SF_FRAMES_IN_PART))
        return false;
    memcpy(at->next, site->frames, sizeof site->frames);
    if (SF_UNLIKELY(!sf_cache_is_hit(view) || kind != SF_SITE_COMPILED || sp >= at->stack_end ||
                 !copy_parts(at, key, view.stamp, count)))
        return false;
    sf_nmethod_prefetch_stamp(nmethod);
    at->checks[at->check_count++] = (check){(uint32_t)(nmethod - sf_code_cache_of_vm.all.begin), view.stamp};
    at->next += count;
    at->frame = (sf_anchor){word_at(sp + SF_RETURN_PC_SLOT), sp, word_at(sp + SF_SAVED_FP_SLOT)};
    return true;
}

static inline bool take_interpreted(position *at, const sf_source *source)
{
    uintptr_t fp = at->frame.fp;
    uintptr_t bcp_slot = fp + sf_vm.assumed.bcp_slot;
    if (SF_UNLIKELY(bcp_slot < at->frame.sp || fp >= at->stack_end - SF_INTERPRETER_RETURN_PC ||
                 bcp_slot > fp || fp % SF_WORD || at->next == at->end))
        return false;
    uint64_t key = sf_key(source, SF_KEY_METHOD, word_at(fp + SF_INTERPRETER_METHOD));
    sf_cache_view view = sf_cache_open(at->cache, key);
    const sf_known_method *method = view.payload;
    *at->next = method->frame;
    uintptr_t bci = word_at(bcp_slot) - method->code.begin;
    bool has_bci = bci < method->code.size; /* a native method has no code */
    uintptr_t sp = word_at(fp + SF_INTERPRETER_CALLER_SP);
    if (SF_UNLIKELY(!sf_cache_is_hit(view) || view.stamp != source->method_epoch || !has_bci ||
                 !source->sees_redefinition || sp <= fp || sp >= at->stack_end || sp % SF_WORD))
        return false;
    at->next++->bci = (uint16_t)bci;
    at->frame = (sf_anchor){word_at(fp + SF_INTERPRETER_RETURN_PC), sp,
                            word_at(fp + SF_INTERPRETER_CALLER_FP)};
    return true;
}

static inline bool code_is_unchanged(const position *at)
{
    bool unchanged = true;
    for (const check *c = at->checks; c < at->checks + at->check_count; c++)
        unchanged &= sf_nmethod_is_same(sf_code_cache_of_vm.all.begin + c->offset, c->stamp);
    return unchanged;
}

void sf_take_cached_frames(sf_walker *w)
{
    if (!w->source.cache || !sf_range_has(w->stack, w->sp) || w->sp % SF_WORD)
        return;
    check checks[MAX_CHECKS];
    position at = {.frame = {w->pc, w->sp, w->fp},
                   .next = w->next,
                   .end = w->end,
                   .stack_end = w->stack.begin + w->stack.size,
                   .cache = w->source.cache,
                   .checks = checks};
    const uint64_t key_tag = sf_key(&w->source, SF_KEY_FULL_FRAME, 0);
    while (sf_is_generated(at.frame.pc) && at.check_count < MAX_CHECKS &&
           (sf_is_interpreter(at.frame.pc) ? take_interpreted(&at, &w->source)
                                           : take_compiled(&at, key_tag)))
        continue;
    if (!code_is_unchanged(&at))
        return;
    w->next = at.next;
    sf_move_to(w, at.frame, SF_FULL_FRAME);
}
