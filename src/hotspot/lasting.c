#include "hotspot/lasting.h"

#include "hotspot/heap.h"

/* The JVM's records of those loaders, or 0 until a walk has met them. */
enum { BOOT, PLATFORM, APPLICATION, LOADERS };
static _Atomic uintptr_t loaders[LOADERS];

static void find_boot_loader(sf_reader *reader, uintptr_t class)
{
    enum { MAX_SUPERCLASSES = 32 };
    for (int i = 0; i < MAX_SUPERCLASSES && sf_read_word(reader, class + sf_vm.klass.super); i++)
        class = sf_read_word(reader, class + sf_vm.klass.super);
    if (sf_class_is_named(reader, class, "java/lang/Object"))
        loaders[BOOT] = sf_read_word(reader, class + sf_vm.klass.loader);
}

/* Hidden classes may have records of their own, which name the same loader and die with them. The
 * loader points back to its one true record, in a field that the JVM adds among its first. */
static bool points_back(sf_reader *reader, uintptr_t object, uintptr_t record)
{
    enum { FIRST_WORDS = 12 };
    for (uintptr_t i = 1; i < FIRST_WORDS; i++)
        if (sf_read_word(reader, object + i * SF_WORD) == record)
            return true;
    return false;
}

/* The JDK makes one object of each of these classes, and keeps it. */
static void note_if_built_in(sf_reader *reader, uintptr_t record)
{
    uintptr_t object = sf_heap_handle(reader, record + sf_vm.loader_object);
    if (!object || !points_back(reader, object, record))
        return;
    bool is_application =
        sf_heap_is_a(reader, object, "jdk/internal/loader/ClassLoaders$AppClassLoader");
    if ((is_application ||
         sf_heap_is_a(reader, object, "jdk/internal/loader/ClassLoaders$PlatformClassLoader")) &&
        points_back(reader, object, record)) /* the collector may have put another object here */
        loaders[is_application ? APPLICATION : PLATFORM] = record;
}

static bool is_known_loader(uintptr_t record)
{
    return record == loaders[BOOT] || record == loaders[PLATFORM] || record == loaders[APPLICATION];
}

static bool has_lasting_loader(sf_reader *reader, uintptr_t class)
{
    uintptr_t record = sf_read_word(reader, class + sf_vm.klass.loader);
    if (!record)
        return false;
    if (!loaders[BOOT])
        find_boot_loader(reader, class);
    if (!is_known_loader(record) && sf_vm.assumed.jdk >= 11 && sf_vm.loader_object != SF_ABSENT)
        note_if_built_in(reader, record);
    return is_known_loader(record);
}

/* A class that failed to load is freed, and so are the old versions of redefined methods. */
static bool is_in_linked_class(sf_reader *reader, const sf_method *method)
{
    uintptr_t methods = sf_read_word(reader, method->holder + sf_vm.klass.methods);
    return (int32_t)sf_read(reader, method->holder + sf_vm.klass.state, 1) >= sf_vm.klass.linked &&
           method->number < sf_read_int(reader, methods) &&
           sf_read_word(reader, methods + (method->number + 1UL) * SF_WORD) == method->address;
}

SF_OWN_FRAME bool sf_method_is_lasting(sf_reader *reader, const sf_method *method)
{
    uint32_t faults = reader->faults;
    bool is_lasting = sf_vm.klass.loader != SF_ABSENT && sf_vm.klass.state != SF_ABSENT &&
                      sf_vm.klass.linked > 0 && has_lasting_loader(reader, method->holder) &&
                      is_in_linked_class(reader, method);
    reader->faults = faults;
    return is_lasting;
}
