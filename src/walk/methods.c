#include "walk/methods.h"

#include "hotspot/method.h"

_Static_assert(sizeof(sf_known_method) == sizeof(uint64_t[SF_PAYLOAD_WORDS]), "one cache line");

_Atomic uint32_t sf_class_epoch;

static bool name_method(sf_source *source, const sf_method *method, surefoot_frame *frame)
{
    sf_reader *reader = &source->reader;
    if (source->wants_ids) {
        frame->address = sf_method_id(reader, method);
        if (frame->address)
            return true;
    }
    sf_method_names names;
    if (!sf_method_find_names(reader, method, &names))
        return false;
    if (!source->wants_ids) {
        frame->address = method->address;
        frame->stamp = sf_method_stamp(reader, method, &names);
    }
    return true;
}

static bool learn(sf_source *source, const sf_method *method, sf_known_method *known)
{
    uint32_t faults = source->reader.faults;
    bool is_native = sf_method_is_native(&source->reader, method);
    *known = (sf_known_method){
        .frame = {.type = is_native ? SUREFOOT_FRAME_NATIVE_METHOD : SUREFOOT_FRAME_JAVA,
                  .level = is_native ? -1 : 0,
                  .bci = SUREFOOT_NO_BCI},
        .code = method->code,
        .holder = method->holder,
        .number = method->number};
    return name_method(source, method, &known->frame) && source->reader.faults == faults;
}

/* Redefinition frees methods and makes new ones with no class being prepared. */
static bool is_same(const sf_known_method *known, const sf_method *method)
{
    return known->holder == method->holder && known->number == method->number &&
           known->code.begin == method->code.begin && known->code.size == method->code.size;
}

bool sf_method_learn(sf_source *source, uintptr_t address, bool is_cached, sf_known_method *known)
{
    sf_method method;
    if (!sf_method_open(&source->reader, address, &method))
        return false;
    if (is_cached && is_same(known, &method))
        return true;
    if (!learn(source, &method, known))
        return false;
    if (source->cache && known->frame.address) /* a jmethodID may be made later */
        sf_cache_put(source->cache, sf_key(source, SF_KEY_METHOD, address), source->method_epoch,
                     known);
    return true;
}
