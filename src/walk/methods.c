#include "walk/methods.h"

#include "hotspot/lasting.h"
#include "hotspot/method.h"
#include "hotspot/thread.h"

#include <pthread.h>

_Static_assert(sizeof(sf_known_method) == sizeof(uint64_t[SF_PAYLOAD_WORDS]), "one cache line");

_Atomic uint32_t sf_class_epoch;

/* The methods of recently prepared classes, by address. */
static sf_cache *_Atomic catalogue;

/* Pages that hold a true jmethodID, and so are never unmapped. */
enum { ID_PAGES = 4096 };
static _Atomic uintptr_t id_pages[ID_PAGES];

static _Atomic uintptr_t *id_page_slot(uintptr_t id)
{
    return &id_pages[id / SF_SMALLEST_PAGE % ID_PAGES];
}

static bool is_lasting_id(uintptr_t id)
{
    return id >= SF_SMALLEST_PAGE && id % SF_WORD == 0 &&
           *id_page_slot(id) == id / SF_SMALLEST_PAGE;
}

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

SF_OWN_FRAME static bool learn(sf_source *source, const sf_method *method, sf_known_method *known)
{
    uint32_t faults = source->reader.faults;
    bool is_native = sf_method_is_native(&source->reader, method);
    *known = (sf_known_method){
        .frame = {.type = is_native ? SUREFOOT_FRAME_NATIVE_METHOD : SUREFOOT_FRAME_JAVA,
                  .level = is_native ? -1 : 0,
                  .bci = SUREFOOT_NO_BCI},
        .code = method->code,
        .holder = method->holder,
        .number = method->number,
        .redefinitions = source->redefinitions};
    bool is_named = name_method(source, method, &known->frame);
    known->has_lasting_id = source->wants_ids && is_lasting_id(known->frame.address);
    known->is_lasting =
        is_named && !source->wants_ids && sf_method_is_lasting(&source->reader, method);
    return is_named && source->reader.faults == faults;
}

/* Redefinition frees methods and makes new ones with no class being prepared. */
static bool is_same(const sf_known_method *known, const sf_method *method)
{
    return known->holder == method->holder && known->number == method->number &&
           known->code.begin == method->code.begin && known->code.size == method->code.size;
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
        atomic_store_explicit(id_page_slot((uintptr_t)ids[i]), (uintptr_t)ids[i] / SF_SMALLEST_PAGE,
                              memory_order_relaxed);
        if (sf_method_open(&source.reader, sf_method_of_id((uintptr_t)ids[i]), &method) &&
            learn(&source, &method, &known) && known.frame.address)
            sf_cache_put(catalogue, method.address, 0, &known);
    }
    sf_reader_close(&source.reader);
}

static bool is_in_catalogue(const sf_source *source, uintptr_t address, sf_known_method *known)
{
    sf_cache *table = catalogue;
    uint32_t unused;
    return source->wants_ids && source->cache && source->sees_redefinition && table && address &&
           sf_cache_get(table, address, &unused, known) &&
           sf_outlives_epoch(source, address, known);
}

void sf_method_prefetch(const sf_source *source, uintptr_t address)
{
    if (!source->cache)
        return;
    sf_cache_prefetch(source->cache, sf_key(source, SF_KEY_METHOD, address));
    if (source->wants_ids && catalogue)
        sf_cache_prefetch(catalogue, address);
    else
        sf_prefetch(address);
}

SF_HOT SF_OWN_FRAME bool sf_method_learn(sf_source *source, uintptr_t address, bool is_of_epoch,
                                         sf_known_method *known)
{
    if (!is_in_catalogue(source, address, known)) {
        sf_method method;
        if (!sf_method_open(&source->reader, address, &method))
            return false;
        if (is_of_epoch && is_same(known, &method))
            return true;
        if (!learn(source, &method, known))
            return false;
    }
    if (source->cache && known->frame.address) /* a jmethodID may be made later */
        sf_cache_put(source->cache, sf_key(source, SF_KEY_METHOD, address), source->method_epoch,
                     known);
    return true;
}
