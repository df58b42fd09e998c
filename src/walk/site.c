/* Learns sites, and itself those of stubs and the interpreter. */
#include "walk/site.h"

#include "arch/continuation_code.h"
#include "arch/full_frame.h"
#include "arch/lookahead.h"
#include "hotspot/continuation.h"
#include "safe/hints.h"

/* How many words from `base` a value is saved, or INT32_MAX if it is somewhere else. */
static int64_t words_from(sf_place base, sf_place value)
{
    int64_t words = ((int64_t)value.offset - base.offset) / SF_WORD;
    bool is_there = sf_place_is_known(value) &&
                    sf_place_equal(value, sf_place_load(sf_place_plus(base, words * SF_WORD)));
    return is_there ? words : INT32_MAX;
}

static int8_t slot_of(sf_place kept, unsigned reg, sf_place caller_sp)
{
    if (sf_place_equal(kept, sf_place_of(reg)))
        return SF_KEPT_UNCHANGED;
    int64_t words = words_from(caller_sp, kept);
    if (words < 0 && words >= INT8_MIN)
        return (int8_t)words;
    words = words_from(sf_place_of(SF_SP), kept);
    return (int8_t)(words >= 0 && words <= INT8_MAX - SF_KEPT_AT_SP ? SF_KEPT_AT_SP + words
                                                                    : SF_KEPT_LOST);
}

void sf_site_set_row(sf_site *site, const sf_row *row)
{
    site->rule = row->rule;
    for (unsigned i = 0; i < SF_KEPT_REGISTERS; i++)
        site->kept_slots[i] = slot_of(row->kept[i], sf_kept_register(i), row->rule.sp);
}

SF_RARE static int site_in_interpreter(sf_reader *reader, uintptr_t pc, sf_arrival arrival,
                                       sf_site *site)
{
    /* Some methods, such as Math.sin, are entered with no frame: that code is a stub. Code that
     * leads nowhere throws an exception, which takes a frame. */
    static const uint8_t kinds[] = {[SF_AHEAD_NOTHING] = SF_SITE_INTERPRETED,
                                    [SF_AHEAD_CALLER] = SF_SITE_STUB,
                                    [SF_AHEAD_METHOD_ENTRY] = SF_SITE_METHOD_ENTRY,
                                    [SF_AHEAD_INTERPRETER_FRAME] = SF_SITE_INTERPRETED};
    sf_code code = {.range = sf_code_cache_of_vm.interpreter,
                    .kind = SF_CODE_INTERPRETER,
                    .caller_sp_register = sf_vm.assumed.caller_sp_register};
    sf_row row = {0};
    sf_ahead ahead = sf_look_ahead(reader, &code, pc, &row);
    if (ahead == SF_AHEAD_NOTHING)
        row.rule.fp = sf_place_of(SF_FP);
    site->kind = kinds[ahead];
    sf_site_set_row(site, &row);
    /* The interpreter calls Java by a jump, and Java code keeps no register. */
    if (site->kind == SF_SITE_INTERPRETED)
        sf_site_keeps_registers(site, arrival == SF_INTERRUPTED || sf_follows_call(reader, pc));
    return SF_GO_ON;
}

/* A stub can jump to another with its frame in place. Any other code is entered as by a call. */
static sf_range plain_stub_at(sf_reader *reader, uintptr_t target)
{
    sf_blob blob;
    bool is_plain = sf_blob_find(reader, target, &blob) && !blob.is_nmethod &&
                    !sf_is_interpreter(target) && sf_stub_kind_of(reader, &blob) == SF_STUB_OTHER;
    return is_plain ? blob.code : (sf_range){0};
}

static int find_stub_rule(sf_reader *reader, const sf_blob *blob, sf_stub_kind kind, uintptr_t pc,
                          sf_arrival arrival, sf_site *site)
{
    bool is_deoptimization = kind == SF_STUB_DEOPTIMIZATION;
    if (blob->frame_size &&
        (arrival == SF_FULL_FRAME || (arrival == SF_RETURN && is_deoptimization))) {
        site->rule = sf_full_stub_rule(blob->frame_size);
        return SF_GO_ON;
    }
    /* The JVM makes C code return to such a stub, when it has frozen a thread that must wait. */
    if (arrival != SF_INTERRUPTED && kind != SF_STUB_CONTINUATION && !sf_follows_call(reader, pc))
        return SUREFOOT_END_BAD_FRAME;
    sf_code code = {.range = blob->code,
                    .frame_size = blob->frame_size,
                    .caller_sp_register = sf_vm.assumed.caller_sp_register,
                    .cache = sf_code_cache_of_vm.all.begin,
                    .code_at = blob->frame_size ? plain_stub_at : NULL};
    code.kind = is_deoptimization          ? SF_CODE_DEOPTIMIZATION
                : kind == SF_STUB_ADAPTERS ? SF_CODE_ADAPTERS
                                           : SF_CODE_STUB;
    sf_row row;
    if (sf_look_ahead(reader, &code, pc, &row) != SF_AHEAD_CALLER)
        return SUREFOOT_END_NO_UNWIND_RULE;
    sf_site_set_row(site, &row);
    return SF_GO_ON;
}

SF_RARE static int site_in_stub(sf_reader *reader, const sf_blob *blob, uintptr_t pc,
                                sf_arrival arrival, sf_site *site)
{
    sf_stub_kind kind = sf_stub_kind_of(reader, blob);
    /* These two are freed, and others with the same name and size take their place. */
    bool is_foreign = kind == SF_STUB_UPCALL || kind == SF_STUB_DOWNCALL;
    site->validity = is_foreign ? SF_VALID_ONCE : SF_VALID_WITH_STUB;
    site->code = sf_stub_code_at(pc);
    site->kind = SF_SITE_STUB;
    if (pc == sf_code_cache_of_vm.call_stub_return) {
        site->kind = SF_SITE_CALL_STUB;
        site->validity = SF_VALID_FOR_EVER;
    }
    if (kind == SF_STUB_UPCALL && arrival == SF_FULL_FRAME) {
        site->kind = SF_SITE_UPCALL_STUB;
        site->anchor_offset = sf_upcall_anchor_offset(reader, blob);
    }
    if (kind == SF_STUB_CONTINUATION) {
        if (!sf_continuations.newest_entry)
            return SUREFOOT_END_CONTINUATION;
        sf_thaw_stage stage = sf_thaw_stage_at(reader, blob->code, pc, arrival != SF_INTERRUPTED);
        if (stage == SF_THAW_TAKEN) {
            site->rule = sf_full_frame_rule(0);
            return SF_GO_ON;
        }
        if (stage != SF_THAW_BEHIND) {
            site->kind = stage == SF_THAW_AHEAD ? SF_SITE_BEFORE_THAW : SF_SITE_IN_THAW;
            return SF_GO_ON;
        }
    }
    return find_stub_rule(reader, blob, kind, pc, arrival, site);
}

static int work_out(sf_source *source, uintptr_t pc, sf_arrival arrival, sf_site *site)
{
    sf_reader *reader = &source->reader;
    if (!sf_is_generated(pc))
        return sf_site_in_library(source, pc, arrival, site);
    sf_blob blob;
    if (!sf_blob_find(reader, pc, &blob))
        return SUREFOOT_END_UNKNOWN_CODE;
    site->owner = (uint32_t)(pc - blob.address);
    if (arrival == SF_INTERRUPTED && sf_continuations.preemption &&
        SF_UNLIKELY(sf_leaves_preempted(reader, pc, sf_continuations.preemption))) {
        site->kind = SF_SITE_BEFORE_THAW;
        site->validity = SF_VALID_ONCE;
        site->stamp = blob.is_nmethod ? blob.compile_id : sf_stub_stamp(blob.address);
        return SF_GO_ON;
    }
    if (blob.is_nmethod)
        return arrival == SF_FULL_FRAME ? sf_site_of_call_in_nmethod(source, &blob, pc, site)
                                        : sf_site_in_nmethod(source, &blob, pc, arrival, site);
    site->stamp = sf_stub_stamp(blob.address);
    return sf_is_interpreter(pc) ? site_in_interpreter(reader, pc, arrival, site)
                                 : site_in_stub(reader, &blob, pc, arrival, site);
}

typedef int site_method(sf_source *source, uintptr_t pc, sf_arrival arrival, sf_site *site);

SF_INLINE int learn_by(site_method *method, sf_source *source, uintptr_t pc, sf_arrival arrival,
                       sf_site *site)
{
    uint32_t faults = source->reader.faults;
    *site = (sf_site){0};
    int result = method(source, pc, arrival, site);
    if (source->reader.faults != faults)
        return SUREFOOT_END_FAULT;
    if (result == SF_GO_ON && source->cache && site->validity != SF_VALID_ONCE)
        sf_cache_put(source->cache, sf_key(source, (sf_key_kind)arrival, pc), site->stamp, site);
    return result;
}

SF_HOT SF_OWN_FRAME int sf_site_learn(sf_source *source, uintptr_t pc, sf_arrival arrival,
                                      sf_site *site)
{
    return learn_by(work_out, source, pc, arrival, site);
}

static int work_out_frozen(sf_source *source, uintptr_t pc, sf_arrival arrival, sf_site *site)
{
    (void)arrival;
    sf_blob blob;
    if (!sf_blob_find(&source->reader, pc, &blob))
        return SUREFOOT_END_UNKNOWN_CODE;
    site->owner = (uint32_t)(pc - blob.address);
    if (blob.is_nmethod)
        return sf_site_of_call_in_nmethod(source, &blob, pc, site);
    site->kind = SF_SITE_STUB;
    site->validity = SF_VALID_ONCE; /* on a stack, some stubs mean more */
    site->rule = sf_full_frame_rule(blob.frame_size);
    return blob.frame_size ? SF_GO_ON : SUREFOOT_END_BAD_FRAME;
}

int sf_site_of_frozen(sf_source *source, uintptr_t pc, sf_site *site)
{
    if (!sf_is_generated(pc))
        return SUREFOOT_END_UNKNOWN_CODE;
    return sf_site_recall(source, pc, SF_FULL_FRAME, site)
               ? SF_GO_ON
               : learn_by(work_out_frozen, source, pc, SF_FULL_FRAME, site);
}
