#include "walk/methods.h"

#include "hotspot/method.h"
#include "hotspot/thread.h"

#include <pthread.h>

_Static_assert(sizeof(sf_known_method) == sizeof(uint64_t[SF_PAYLOAD_WORDS]), "one cache line");

_Atomic uint32_t sf_class_epoch;

/* The methods of recently prepared classes, by address, stamped with the count of redefinitions. */
static sf_cache *_Atomic catalogue;

static bool name_method(sf_source *source, const sf_method *method, surefoot_frame *frame)
{
    sf_reader *reader = &source->reader;
    if (source->wants_ids) {
        frame->address = sf_method_id(reader, method);
        uintptr_t target = frame->address ? sf_read_word(reader, frame->address) : 0;
        if (target == method->address) /* an id that points back proves the method */
            return true;
        /* After a redefinition it points to the new version. The client must get no other. */
        sf_method newer;
        if (target && !(sf_method_open(reader, target, &newer) && newer.holder == method->holder))
            return false;
        frame->address = target ? frame->address : 0;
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

/* In every supported JDK a jmethodID points to a word that is never freed, and that holds its
 * method's address for just as long as the method lives. */
static uintptr_t method_of_id(uintptr_t id)
{
    return sf_word_at(id);
}

static void create_catalogue(void)
{
    catalogue = sf_cache_create();
}

void sf_methods_catalogue(const jmethodID *ids, size_t count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_catalogue);
    sf_source source = {.reader.own_stack = sf_current_stack(), .wants_ids = true};
    sf_method_epoch_read(&source);
    for (size_t i = 0; i < count && catalogue && source.sees_redefinition; i++) {
        sf_method method;
        sf_known_method known;
        if (sf_method_open(&source.reader, method_of_id((uintptr_t)ids[i]), &method) &&
            learn(&source, &method, &known) && known.frame.address)
            sf_cache_put(catalogue, method.address, source.redefinitions, &known);
    }
    sf_reader_close(&source.reader);
}

static bool is_in_catalogue(const sf_source *source, uintptr_t address, sf_known_method *known)
{
    sf_cache *table = catalogue;
    uint32_t redefinitions;
    return source->wants_ids && source->cache && source->sees_redefinition && table && address &&
           sf_cache_get(table, address, &redefinitions, known) &&
           redefinitions == source->redefinitions && method_of_id(known->frame.address) == address;
}

bool sf_method_learn(sf_source *source, uintptr_t address, bool is_cached, sf_known_method *known)
{
    if (!is_in_catalogue(source, address, known)) {
        sf_method method;
        if (!sf_method_open(&source->reader, address, &method))
            return false;
        if (is_cached && is_same(known, &method))
            return true;
        if (!learn(source, &method, known))
            return false;
    }
    if (source->cache && known->frame.address) /* a jmethodID may be made later */
        sf_cache_put(source->cache, sf_key(source, SF_KEY_METHOD, address), source->method_epoch,
                     known);
    return true;
}
