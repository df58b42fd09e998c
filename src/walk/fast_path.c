/* Most of any stack is full frames whose sites and methods are cached. This loop takes those, with
 * its state in registers and the cache read in place. At anything else it stops, and the general
 * step takes over. An uncached walk never comes here, and the tests compare the two.
 *
 * Checking a site against its nmethod, and copying its further parts, would each wait for memory.
 * So both are left to the end and done for all sites together, and the frames count only then. */
#include "frames.h"
#include "walk/methods.h"
#include "walk/prefetch.h"
#include "walk/walker.h"

enum { MAX_PENDING = 48 };

typedef struct {
    uint32_t pc, nmethod; /* offsets in the code cache */
    uint32_t stamp;
    uint16_t first_frame, frame_count;
} pending_site;

typedef struct {
    sf_anchor frame;
    surefoot_frame *frames;
    size_t count, room;
    uintptr_t stack_end;
    sf_cache *cache;
    uint64_t key_tag;
    pending_site *pending;
    unsigned pending_count;
    uint64_t with_parts; /* a bit for each of those */
    bool is_guarded;     /* a constant in each of the loop's two copies */
} position;

/* A load that fails gives 0, which is no pc, method or address in the stack. */
SF_INLINE uintptr_t word_at(const position *at, uintptr_t address)
{
    return at->is_guarded ? sf_guarded_load(address).value : *(const uintptr_t *)address;
}

SF_INLINE bool take_compiled(position *at)
{
    uintptr_t pc = at->frame.pc;
    sf_cache_view view = sf_cache_open(at->cache, pc | at->key_tag);
    const sf_site *site = view.payload;
    unsigned kind = site->kind;
    unsigned count = site->java_frame_count;
    uintptr_t nmethod = pc - site->owner;
    uintptr_t sp = at->frame.sp + site->frame_size;
    if (SF_UNLIKELY(at->count + count + SF_FRAMES_BESIDE_SIZE > at->room))
        return false;
    memcpy(at->frames + at->count, site->frames, sizeof site->frames); /* all, to spare a branch */
    if (SF_UNLIKELY(!sf_cache_is_hit(view) || kind != SF_SITE_COMPILED || sp >= at->stack_end))
        return false;
    uint64_t first_part = count > SF_FRAMES_BESIDE_SIZE;
    sf_cache_prefetch(at->cache, pc | at->key_tag | first_part << SF_KEY_PART_SHIFT);
    at->with_parts |= first_part << at->pending_count;
    uintptr_t code = sf_code_cache_of_vm.all.begin;
    at->pending[at->pending_count++] =
        (pending_site){(uint32_t)(pc - code), (uint32_t)(nmethod - code), view.stamp,
                       (uint16_t)at->count, (uint16_t)count};
    at->count += count;
    at->frame = (sf_anchor){sf_plain_pc(word_at(at, sp + SF_RETURN_PC_SLOT)), sp,
                            word_at(at, sp + SF_SAVED_FP_SLOT)};
    return true;
}

SF_INLINE bool take_interpreted(position *at, const sf_source *source)
{
    uintptr_t fp = at->frame.fp;
    uintptr_t bcp_slot = fp + sf_vm.assumed.bcp_slot;
    if (SF_UNLIKELY(fp < at->frame.sp - sf_vm.assumed.bcp_slot ||
                    fp >= at->stack_end - SF_INTERPRETER_RETURN_PC || fp % SF_WORD ||
                    at->count == at->room))
        return false;
    uintptr_t address = word_at(at, fp + sf_method_slot());
    sf_cache_view view = sf_cache_open(at->cache, sf_key(source, SF_KEY_METHOD, address));
    const sf_known_method method = *(const sf_known_method *)view.payload;
    at->frames[at->count] = method.frame;
    uintptr_t bci = word_at(at, bcp_slot) - method.code.begin;
    bool has_bci = bci < method.code.size; /* a native method has no code */
    uintptr_t pc = sf_plain_pc(word_at(at, fp + SF_INTERPRETER_RETURN_PC));
    uintptr_t sp =
        sf_needs_no_sp(pc) ? fp - SF_SAVED_FP_SLOT : word_at(at, fp + SF_INTERPRETER_CALLER_SP);
    if (SF_UNLIKELY(!sf_cache_is_hit(view) || !has_bci || address >> SF_ADDRESS_BITS ||
                    !source->sees_redefinition || !sf_is_beyond(sp, fp) || sp >= at->stack_end ||
                    sp % SF_WORD))
        return false;
    if (view.stamp != source->method_epoch && !sf_outlives_epoch(source, address, &method))
        return false;
    at->frames[at->count++].bci = (uint16_t)bci;
    at->frame = (sf_anchor){pc, sp, word_at(at, fp + SF_INTERPRETER_CALLER_FP)};
    return true;
}

SF_INLINE bool copy_parts(const position *at, const pending_site *site)
{
    uintptr_t code = sf_code_cache_of_vm.all.begin;
    uint64_t key = (code + site->pc) | at->key_tag;
    surefoot_frame *frames = at->frames + site->first_frame;
    for (unsigned done = SF_FRAMES_BESIDE_SIZE; done < site->frame_count;) {
        key += 1UL << SF_KEY_PART_SHIFT;
        sf_cache_view view = sf_cache_open(at->cache, key);
        const surefoot_frame *part = view.payload;
        for (unsigned i = 0; i < SF_FRAMES_IN_PART && done < site->frame_count; i++)
            frames[done++] = part[i];
        if (SF_UNLIKELY(!sf_cache_is_hit(view) || view.stamp != site->stamp))
            return false;
    }
    return true;
}

/* With no branch on what is read, all the nmethods are fetched together. */
SF_INLINE unsigned count_sound(const position *at)
{
    uintptr_t code = sf_code_cache_of_vm.all.begin;
    uint64_t stale = 1UL << at->pending_count;
    for (unsigned i = 0; i < at->pending_count; i++) {
        const pending_site *site = &at->pending[i];
        stale |= (uint64_t)!sf_nmethod_is_same(code + site->nmethod, code + site->pc, site->stamp)
                 << i;
    }
    return (unsigned)__builtin_ctzl(stale);
}

/* Takes frames until `limit` of them are compiled ones. Returns `limit`, or if one of those turns
 * out to be stale, how many came before it; nothing is taken then. */
SF_INLINE unsigned take_frames(sf_walker *w, unsigned limit, bool is_guarded)
{
    pending_site pending[MAX_PENDING];
    size_t room = (size_t)(w->end - w->next);
    position at = {.frame = {w->pc, w->sp, w->fp},
                   .frames = w->next,
                   .room = room < UINT16_MAX ? room : UINT16_MAX,
                   .stack_end = w->thread.stack.begin + w->thread.stack.size - SF_LINKAGE_BYTES,
                   .cache = w->source.cache,
                   .key_tag = sf_key(&w->source, SF_KEY_FULL_FRAME, 0),
                   .pending = pending,
                   .is_guarded = is_guarded};
    while (sf_is_generated(at.frame.pc) &&
           (sf_is_interpreter(at.frame.pc) ? take_interpreted(&at, &w->source)
                                           : at.pending_count < limit && take_compiled(&at)))
        continue;
    unsigned sound = count_sound(&at);
    for (; at.with_parts; at.with_parts &= at.with_parts - 1) {
        unsigned i = (unsigned)__builtin_ctzl(at.with_parts);
        sound = i < sound && SF_UNLIKELY(!copy_parts(&at, &pending[i])) ? i : sound;
    }
    if (SF_UNLIKELY(sound < at.pending_count))
        return sound;
    w->next += at.count;
    sf_move_to(w, at.frame, SF_FULL_FRAME);
    return limit;
}

SF_HOT SF_OWN_FRAME static unsigned take_from_own_stack(sf_walker *w, unsigned limit)
{
    return take_frames(w, limit, false);
}

SF_RARE static unsigned take_by_guarded_loads(sf_walker *w, unsigned limit)
{
    bool can_load = w->source.reader.method == SF_GUARDED && sf_range_has(w->thread.stack, w->sp);
    return can_load ? take_frames(w, limit, true) : limit;
}

static unsigned take_up_to(sf_walker *w, unsigned limit)
{
    return sf_range_has(w->mapped, w->sp) ? take_from_own_stack(w, limit)
                                          : take_by_guarded_loads(w, limit);
}

void sf_take_cached_frames(sf_walker *w)
{
    if (!w->source.cache || w->sp % SF_WORD)
        return;
    sf_prefetch_sites(&w->source);
    unsigned limit = MAX_PENDING;
    for (unsigned sound; SF_UNLIKELY((sound = take_up_to(w, limit)) < limit);)
        limit = sound;
}
