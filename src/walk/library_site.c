/* Learns the sites of C code. */
#include "arch/full_frame.h"
#include "arch/lookahead.h"
#include "native/eh_frame.h"
#include "native/module.h"
#include "walk/site.h"

/* Catches a library without a build id that was rebuilt and loaded again in the same place. */
static uint32_t code_before(sf_reader *reader, uintptr_t pc)
{
    return (uint32_t)sf_read(reader, pc - sizeof(uint32_t), sizeof(uint32_t));
}

SF_OWN_FRAME bool sf_site_module_is_loaded(sf_source *source, uintptr_t pc, const sf_site *site)
{
    sf_range identity = {site->identity, site->identity_size};
    return sf_module_stamp(&source->reader, identity) == site->stamp &&
           code_before(&source->reader, pc) == site->code;
}

static bool is_slot_above(sf_place place, unsigned reg)
{
    return sf_place_equal(place, sf_place_load((sf_place){.reg = reg, .offset = place.offset}));
}

static bool is_plain(const sf_rule *rule)
{
    unsigned base = rule->sp.reg;
    return !SF_HAS_BACK_CHAIN && (base == SF_SP || base == SF_FP) && !rule->sp.loads &&
           is_slot_above(rule->pc, base) &&
           (is_slot_above(rule->fp, base) || sf_place_equal(rule->fp, sf_place_of(SF_FP)));
}

/* It may lie in no library. The thread may also have been interrupted in the middle of it. */
static bool is_signal_return(sf_reader *reader, uintptr_t pc, sf_arrival arrival)
{
    enum { HALF = SF_WORD / 2 };
    uint32_t faults = reader->faults;
    bool is_there =
        SF_SIGNAL_RETURN_CODE &&
        (sf_read_word(reader, pc) == SF_SIGNAL_RETURN_CODE ||
         (arrival == SF_INTERRUPTED && sf_read_word(reader, pc - HALF) == SF_SIGNAL_RETURN_CODE));
    reader->faults = faults;
    return is_there;
}

/* Hand-written assembly, such as the JVM's copy loops, often has no table. Nor may the vDSO, whose
 * calls are known to return. */
static bool looks_ahead_in_library(sf_reader *reader, const sf_module *module, uintptr_t pc,
                                   sf_arrival arrival, sf_row *row)
{
    sf_code code = {.range = module->code,
                    .kind = module->is_vdso ? SF_CODE_STUB : SF_CODE_LIBRARY};
    return (arrival == SF_INTERRUPTED || module->is_vdso) &&
           sf_look_ahead(reader, &code, pc, row) == SF_AHEAD_CALLER;
}

/* A row of an unwind table holds for a stretch of code, often most of a function. So a new pc can
 * borrow the site of one near it, and spare the search. */
static bool recall_stretch(const sf_source *source, uintptr_t inside, sf_site *site)
{
    if (source->cache &&
        sf_cache_get(source->cache, sf_stretch_key(source, inside), &site->stamp, site) &&
        sf_range_has((sf_range){site->stretch_begin, site->stretch_size}, inside))
        return true;
    *site = (sf_site){0};
    return false;
}

static void remember_stretch(const sf_source *source, uintptr_t inside, sf_range stretch,
                             sf_site *site)
{
    site->stretch_begin = stretch.begin;
    site->stretch_size = (uint32_t)stretch.size;
    if (source->cache)
        sf_cache_put(source->cache, sf_stretch_key(source, inside), site->stamp, site);
}

static sf_site_kind kind_without_table(sf_reader *reader, const sf_module *module, uintptr_t pc,
                                       sf_arrival arrival, sf_row *row)
{
    if (arrival == SF_RETURN && sf_is_program_entry(pc))
        return SF_SITE_C_OUTERMOST;
    if (looks_ahead_in_library(reader, module, pc, arrival, row))
        return SF_SITE_C;
    if (!SF_HAS_BACK_CHAIN || arrival != SF_RETURN || !sf_follows_call(reader, pc))
        return SF_SITE_C_WITHOUT_RULE;
    *row = (sf_row){.rule = sf_linked_frame_rule()};
    return SF_SITE_C;
}

static void find_rule(sf_source *source, const sf_module *module, uintptr_t pc, sf_arrival arrival,
                      sf_site *site)
{
    static const uint8_t kinds[] = {[SF_UNWIND_CALLER] = SF_SITE_C,
                                    [SF_UNWIND_OUTERMOST] = SF_SITE_C_OUTERMOST,
                                    [SF_UNWIND_SIGNAL] = SF_SITE_SIGNAL};
    sf_reader *reader = &source->reader;
    uint32_t faults = reader->faults;
    uintptr_t inside = pc - (arrival == SF_RETURN);
    sf_row row = {0};
    sf_range stretch = {0};
    sf_unwind found = sf_eh_frame_rule(reader, module->eh_frame_hdr, inside, &row, &stretch);
    site->kind = found == SF_UNWIND_NOTHING ? kind_without_table(reader, module, pc, arrival, &row)
                                            : kinds[found];
    site->stamp = module->stamp;
    sf_site_set_row(site, &row);
    if (site->kind != SF_SITE_C || !module->permanent)
        return;
    site->kind = is_plain(&row.rule) ? SF_SITE_PLAIN_C : SF_SITE_C;
    if (found == SF_UNWIND_CALLER && reader->faults == faults)
        remember_stretch(source, inside, stretch, site);
}

SF_OWN_FRAME int sf_site_in_library(sf_source *source, uintptr_t pc, sf_arrival arrival,
                                    sf_site *site)
{
    if (arrival == SF_FULL_FRAME) /* only generated code calls Java */
        return SUREFOOT_END_BAD_FRAME;
    sf_reader *reader = &source->reader;
    uintptr_t inside = pc - (arrival == SF_RETURN);
    sf_module module;
    bool is_in_library = sf_module_find(reader, inside, &module);
    bool is_signal = is_signal_return(reader, pc, arrival);
    if (!is_in_library) {
        *site = (sf_site){.kind = SF_SITE_SIGNAL, .validity = SF_VALID_ONCE};
        return is_signal ? SF_GO_ON : SUREFOOT_END_UNKNOWN_CODE;
    }
    if (is_signal)
        *site = (sf_site){.kind = SF_SITE_SIGNAL, .stamp = module.stamp};
    else if (!module.permanent || !recall_stretch(source, inside, site))
        find_rule(source, &module, pc, arrival, site);
    if (!module.permanent) {
        site->validity = SF_VALID_WITH_MODULE;
        site->identity = module.identity.begin;
        site->identity_size = (uint16_t)module.identity.size;
        site->code = code_before(reader, pc);
    }
    return SF_GO_ON;
}
