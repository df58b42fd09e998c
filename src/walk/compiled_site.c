/* Learns the sites of compiled Java code. */
#include "arch/continuation_code.h"
#include "arch/full_frame.h"
#include "arch/lookahead.h"
#include "hotspot/continuation.h"
#include "hotspot/nmethod.h"
#include "safe/hints.h"
#include "walk/methods.h"
#include "walk/prefetch.h"
#include "walk/site.h"

/* Part numbers have one byte, which allows 767. HotSpot's default limit is 115. */
enum { MAX_INLINE_DEPTH = 750 };

typedef struct {
    sf_nmethod nmethod;
    uintptr_t pc;
    sf_arrival arrival;
    sf_record record; /* the one that describes the pc */
} position;

SF_HOT SF_OWN_FRAME static bool locate(sf_source *source, const sf_blob *blob, uintptr_t pc,
                                       sf_arrival arrival, position *at)
{
    sf_reader *reader = &source->reader;
    bool is_pinned = source->holds_off_collector && sf_nmethod_can_be_pinned(blob);
    if (!sf_nmethod_open(blob, &at->nmethod))
        return false;
    at->nmethod.is_pinned = is_pinned;
    sf_nmethod_prefetch_records(&at->nmethod, pc);
    sf_method_prefetch(source, at->nmethod.method); /* every chain ends with this method */
    sf_prefetch_sites(source);
    /* A record marks the end of its code: the instruction at an interrupted pc is the next one's.
     */
    at->pc = pc;
    at->arrival = arrival;
    uint32_t faults = reader->faults;
    at->record = sf_nmethod_record_from(reader, &at->nmethod, pc + (arrival == SF_INTERRUPTED));
    sf_prefetch_range(at->nmethod.scopes + at->record.scope - SF_CACHE_LINE, 2 * SF_CACHE_LINE);
    return reader->faults == faults; /* or the search may have gone astray */
}

/* Compilers put records between their own operations, each of which leaves sp as it found it. */
static uintptr_t next_full_frame(const sf_code *code, sf_reader *reader, uintptr_t pc)
{
    const position *at = code->owner;
    if (pc < at->nmethod.frame_complete)
        return at->nmethod.frame_complete;
    if (pc >= at->pc && pc < at->record.pc)
        return at->record.pc;
    return sf_nmethod_record_from(reader, &at->nmethod, pc + 1).pc;
}

SF_INLINE bool look_ahead(sf_reader *reader, const position *at, sf_rule *rule)
{
    sf_code code = {.range = at->nmethod.blob.code,
                    .kind = SF_CODE_COMPILED,
                    .frame_size = at->nmethod.blob.frame_size,
                    .next_full_frame = next_full_frame,
                    .owner = at};
    sf_row row;
    if (sf_look_ahead(reader, &code, at->pc, &row) != SF_AHEAD_CALLER)
        return false;
    *rule = row.rule;
    return true;
}

static bool make_frame(sf_source *source, const sf_nmethod *nmethod, const sf_scope *scope,
                       surefoot_frame *frame)
{
    sf_known_method method;
    if (!sf_method_find(source, scope->method, &method))
        return false;
    *frame = method.frame;
    if (frame->type == SUREFOOT_FRAME_NATIVE_METHOD)
        return true;
    frame->type = scope->caller ? SUREFOOT_FRAME_INLINED : SUREFOOT_FRAME_JAVA;
    frame->level = nmethod->level;
    return sf_frame_set_bci(frame, &method, scope->bci);
}

/* Where the frames of an inline chain go. Part 0 is the site's own, and the others are cached. */
typedef struct {
    unsigned first_room; /* frames in part 0 */
    unsigned wanted_part;
    surefoot_frame *wanted;
    unsigned length;
    bool lacks_an_id; /* a jmethodID may be made later, so this is not to be remembered */
} chain;

static void store_part(sf_source *source, const position *at, const chain *c, unsigned part,
                       const surefoot_frame frames[SF_FRAMES_IN_PART])
{
    if (part == c->wanted_part)
        memcpy(c->wanted, frames, (part ? SF_FRAMES_IN_PART : c->first_room) * sizeof *frames);
    if (part && source->cache && !c->lacks_an_id && !at->nmethod.may_be_unfinished)
        sf_cache_put(source->cache, sf_part_key(source, at->pc, at->arrival, part),
                     at->nmethod.blob.compile_id, frames);
}

/* Scope 0 stands for the compiled method alone. */
SF_HOT SF_OWN_FRAME static bool read_chain(sf_source *source, const position *at, uint32_t number,
                                           chain *c)
{
    sf_scope scope = {.method = at->nmethod.method, .bci = -1};
    surefoot_frame frames[SF_FRAMES_IN_PART] = {0};
    unsigned part = 0;
    unsigned filled = 0;
    do {
        if ((number && !sf_nmethod_scope(&source->reader, &at->nmethod, number, &scope)) ||
            !make_frame(source, &at->nmethod, &scope, &frames[filled]))
            return false;
        c->lacks_an_id |= frames[filled++].address == 0;
        number = scope.caller;
        if (!number || filled == (part ? SF_FRAMES_IN_PART : c->first_room)) {
            store_part(source, at, c, part++, frames);
            filled = 0;
        }
    } while (++c->length < MAX_INLINE_DEPTH && number);
    return number == 0;
}

static int add_frames(sf_source *source, const position *at, uint32_t scope, sf_site *site)
{
    chain c = {.first_room = sf_site_first_room(site->kind),
               .wanted = site->kind == SF_SITE_COMPILED ? site->frames : &site->frame};
    if (!read_chain(source, at, scope, &c))
        return SUREFOOT_END_BAD_FRAME;
    site->java_frame_count = (uint16_t)c.length;
    if (c.lacks_an_id)
        site->validity = SF_VALID_ONCE;
    return SF_GO_ON;
}

static int site_of_full_frame(sf_source *source, const position *at, uint32_t scope, sf_site *site)
{
    site->kind = SF_SITE_COMPILED;
    site->frame_size = at->nmethod.blob.frame_size;
    return site->frame_size ? add_frames(source, at, scope, site) : SUREFOOT_END_BAD_FRAME;
}

static sf_rule rule_of_no_change(void)
{
    return (sf_rule){.sp = sf_place_of(SF_SP), .fp = sf_place_of(SF_FP)};
}

/* The JVM makes a deoptimized frame return to a handler, and keeps the true pc in the frame. The
 * handler pushes its own address and leaves, so within it the rule of a return finds the frame. */
static int site_of_deoptimized(const position *at, sf_site *site)
{
    site->rule.pc = sf_place_load(sf_place_plus(site->rule.sp, at->nmethod.original_pc_slot));
    site->kind = SF_SITE_HANDLER;
    return SF_GO_ON;
}

SF_RARE static int site_in_deopt_handler(sf_reader *reader, const position *at, sf_site *site)
{
    site->rule = rule_of_no_change();
    bool calls_push = sf_entry_rule().pc.loads;
    if (calls_push && at->arrival == SF_INTERRUPTED && !look_ahead(reader, at, &site->rule))
        return SUREFOOT_END_NO_UNWIND_RULE;
    return site_of_deoptimized(at, site);
}

static int site_in_exception_handler(sf_source *source, const position *at, sf_site *site)
{
    if (at->arrival != SF_INTERRUPTED)
        return site_of_full_frame(source, at, 0, site);
    site->kind = SF_SITE_HANDLER;
    site->rule =
        (sf_rule){sf_place_of(SF_THROWING_PC_REGISTER), sf_place_of(SF_SP), sf_place_of(SF_FP)};
    return SF_GO_ON;
}

static int site_by_lookahead(sf_source *source, const position *at, sf_site *site)
{
    sf_rule rule;
    if (!look_ahead(&source->reader, at, &rule))
        return SUREFOOT_END_NO_UNWIND_RULE;
    uint32_t frame_size = at->nmethod.blob.frame_size;
    sf_rule full = sf_full_frame_rule(frame_size);
    bool is_full = frame_size > SF_LINKAGE_BYTES && memcmp(&rule, &full, sizeof rule) == 0;
    bool is_coarse = sf_nmethod_is_coarse(&source->reader, &at->nmethod);
    if (is_full && !is_coarse)
        return site_of_full_frame(source, at, at->record.scope, site);
    site->rule = rule;
    /* Method handle intrinsics and call stubs only pass a call on. */
    if (!is_full && (frame_size <= SF_LINKAGE_BYTES || at->pc >= at->nmethod.call_stubs)) {
        site->kind = SF_SITE_STUB;
        return SF_GO_ON;
    }
    /* No record describes a prologue or an epilogue. In coarse code, the next record is that of a
     * safepoint, which may be in any inlined method (JDK-8201516). */
    bool is_partial =
        !is_full && rule.sp.reg == SF_SP && !rule.sp.loads && rule.sp.offset <= (int)frame_size;
    site->kind = is_coarse && !is_partial ? SF_SITE_COARSE : SF_SITE_COMPILED_BY_RULE;
    return add_frames(source, at, is_partial || is_coarse ? 0 : at->record.scope, site);
}

/* After a freeze, doYield returns in place of enterSpecial, and on that way out it is no frame of
 * anything. Looking ahead from before would find that way too. */
static int site_in_yield(sf_source *source, const position *at, sf_site *site)
{
    sf_range way_out = sf_find_entry_load(&source->reader, at->nmethod.blob.code).way_out;
    if (sf_range_has(way_out, at->pc)) {
        site->kind = SF_SITE_STUB;
        return look_ahead(&source->reader, at, &site->rule) ? SF_GO_ON
                                                            : SUREFOOT_END_NO_UNWIND_RULE;
    }
    if (at->pc < at->nmethod.frame_complete || at->pc > way_out.begin)
        return site_by_lookahead(source, at, site);
    site->kind = SF_SITE_YIELD;
    site->rule = sf_linked_frame_rule();
    return add_frames(source, at, 0, site);
}

static bool is_in_exception_handler(const position *at)
{
    return at->pc >= at->nmethod.exception_handler && at->pc < at->nmethod.deopt_handlers.begin;
}

static bool begin_site(sf_source *source, const sf_blob *blob, uintptr_t pc, sf_arrival arrival,
                       position *at, sf_site *site)
{
    if (!locate(source, blob, pc, arrival, at))
        return false;
    site->validity = at->nmethod.may_be_unfinished ? SF_VALID_ONCE : SF_VALID_WITH_NMETHOD;
    site->stamp = at->nmethod.blob.compile_id;
    return true;
}

SF_HOT SF_OWN_FRAME int sf_site_of_call_in_nmethod(sf_source *source, const sf_blob *blob,
                                                   uintptr_t pc, sf_site *site)
{
    position at;
    if (!begin_site(source, blob, pc, SF_FULL_FRAME, &at, site))
        return SUREFOOT_END_BAD_FRAME;
    if (at.nmethod.method == sf_continuations.enter) {
        site->kind = SF_SITE_ENTER_SPECIAL;
        return SF_GO_ON;
    }
    if (at.nmethod.record_count == 0) /* a wrapper */
        return site_of_full_frame(source, &at, 0, site);
    if (at.record.pc == pc)
        return site_of_full_frame(source, &at, at.record.scope, site);
    if (sf_range_has(at.nmethod.deopt_handlers, pc)) {
        site->rule = rule_of_no_change();
        return site_of_deoptimized(&at, site);
    }
    /* Every other call of Java code has a record. */
    return is_in_exception_handler(&at) ? site_of_full_frame(source, &at, 0, site)
                                        : SUREFOOT_END_BAD_FRAME;
}

SF_HOT SF_OWN_FRAME int sf_site_in_nmethod(sf_source *source, const sf_blob *blob, uintptr_t pc,
                                           sf_arrival arrival, sf_site *site)
{
    position at;
    if (!begin_site(source, blob, pc, arrival, &at, site))
        return SUREFOOT_END_BAD_FRAME;
    bool is_wrapper = at.nmethod.record_count == 0;
    if (SF_UNLIKELY(at.nmethod.method == sf_continuations.yield))
        return site_in_yield(source, &at, site);
    if (at.record.pc == pc)
        return site_of_full_frame(source, &at, at.record.scope, site);
    if (!is_wrapper && sf_range_has(at.nmethod.deopt_handlers, pc))
        return site_in_deopt_handler(&source->reader, &at, site);
    if (!is_wrapper && is_in_exception_handler(&at))
        return site_in_exception_handler(source, &at, site);
    return site_by_lookahead(source, &at, site);
}

SF_RARE bool sf_site_learn_part(sf_source *source, uintptr_t pc, sf_arrival arrival,
                                const sf_site *site, unsigned part,
                                surefoot_frame frames[SF_FRAMES_IN_PART])
{
    sf_blob blob;
    position at;
    chain c = {.first_room = sf_site_first_room(site->kind), .wanted_part = part, .wanted = frames};
    return sf_blob_find(&source->reader, pc, &blob) && blob.is_nmethod &&
           locate(source, &blob, pc, arrival, &at) && at.nmethod.blob.compile_id == site->stamp &&
           read_chain(source, &at, at.record.scope, &c) && c.length == site->java_frame_count;
}
