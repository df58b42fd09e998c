/* As fast_path.c, for C frames: runs of plain sites on the caller's own stack. The general step
 * takes the last of them, whose caller may have left an anchor. */
#include "walk/prefetch.h"
#include "walk/walker.h"

SF_INLINE bool is_mapped_word(const sf_walker *w, uintptr_t address)
{
    return (address % SF_WORD == 0) & sf_range_has(w->mapped, address);
}

SF_INLINE bool take_plain(sf_walker *w)
{
    sf_cache_view view =
        sf_cache_open(w->source.cache, sf_key(&w->source, (sf_key_kind)w->arrival, w->pc));
    sf_site site;
    memcpy(&site, view.payload, offsetof(sf_site, stamp));
    uintptr_t base = site.rule.sp.reg == SF_FP ? w->fp : w->sp;
    uintptr_t sp = base + (uintptr_t)(intptr_t)site.rule.sp.offset;
    uintptr_t pc_slot = base + (uintptr_t)(intptr_t)site.rule.pc.offset;
    uintptr_t fp_slot =
        site.rule.fp.loads ? base + (uintptr_t)(intptr_t)site.rule.fp.offset : pc_slot;
    if (SF_UNLIKELY(!sf_cache_is_hit(view) | (site.kind != SF_SITE_PLAIN_C) | (sp <= w->sp) |
                    !is_mapped_word(w, pc_slot) | !is_mapped_word(w, fp_slot) |
                    (w->next == w->end)))
        return false;
    uintptr_t pc = sf_plain_pc(sf_word_at(pc_slot));
    uintptr_t saved_fp = sf_word_at(fp_slot);
    if (SF_UNLIKELY(sf_is_generated(pc) | (pc >> SF_ADDRESS_BITS != 0)))
        return false;
    if (w->options & SUREFOOT_C_FRAMES)
        *w->next++ = sf_code_frame(w, SUREFOOT_FRAME_C, view.stamp);
    sf_follow_kept_registers(w, site.kept_slots, sp);
    sf_move_to(w, (sf_anchor){pc, sp, site.rule.fp.loads ? saved_fp : w->fp}, SF_RETURN);
    return true;
}

SF_HOT SF_OWN_FRAME void sf_take_cached_c_frames(sf_walker *w)
{
    if (SF_HAS_BACK_CHAIN || !w->source.cache || w->pc >> SF_ADDRESS_BITS)
        return;
    sf_prefetch_c_sites(&w->source, w->mapped, w->fp);
    while (take_plain(w))
        continue;
}
