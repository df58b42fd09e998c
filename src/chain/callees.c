#include "chain/callees.h"

#include "chain/layout.h"

/* The JVM has one Symbol for each text, so names are compared by address. */
typedef struct {
    uintptr_t name, signature;
} selector;

static uintptr_t constant(sf_reader *reader, uintptr_t pool, uintptr_t index)
{
    return sf_read_word(reader, pool + sf_vm.pool.size + (uint16_t)index * (uintptr_t)SF_WORD);
}

static uintptr_t element(sf_reader *reader, uintptr_t array, uintptr_t index)
{
    return sf_read_word(reader, array + chain_vm.array_data + index * SF_WORD);
}

/* The operand of a call is rewritten to an index of the pool's cache, in the CPU's byte order. */
static uintptr_t method_reference(sf_reader *reader, uintptr_t pool, const bytecode *call)
{
    uintptr_t cache = sf_read_word(reader, pool + chain_vm.pool_cache);
    uintptr_t entries =
        chain_vm.cache_calls == SF_ABSENT
            ? cache + chain_vm.cache_size
            : sf_read_word(reader, cache + chain_vm.cache_calls) + chain_vm.array_data;
    uintptr_t entry =
        entries + sf_read_u2(reader, call->address + 1) * (uintptr_t)chain_vm.call_size;
    return constant(reader, pool, sf_read_u2(reader, entry + chain_vm.call_index));
}

static uintptr_t super_of(budget *work, uintptr_t klass)
{
    return budget_spend(work, 1) ? sf_read_word(work->reader, klass + sf_vm.klass.super) : 0;
}

/* Steps through all the classes below `root`. Gives 0 after the last. */
static uintptr_t next_below(budget *work, uintptr_t root, uintptr_t klass)
{
    uintptr_t next = sf_read_word(work->reader, klass + chain_vm.first_subclass);
    for (; !next && klass && klass != root; klass = super_of(work, klass))
        next = sf_read_word(work->reader, klass + chain_vm.next_sibling);
    return budget_spend(work, BUDGET_SCATTERED_READS) ? next : 0;
}

/* 0 if several loaders have a class of this name. */
static uintptr_t only_class_named(budget *work, uintptr_t any_class, uintptr_t name)
{
    uintptr_t root = any_class;
    for (uintptr_t klass = root; klass; klass = super_of(work, klass))
        root = klass;
    uintptr_t found = 0;
    for (uintptr_t klass = root; klass; klass = next_below(work, root, klass)) {
        if (sf_read_word(work->reader, klass + sf_vm.klass.name) != name)
            continue;
        if (found)
            return 0;
        found = klass;
    }
    return found;
}

/* JDK 8 holds the class in the pool, or its name plus 1. Later ones hold an index for each. */
static uintptr_t class_at(budget *work, const sf_method *caller, uintptr_t index)
{
    sf_reader *reader = work->reader;
    uintptr_t slot = constant(reader, caller->pool, index);
    if (chain_vm.pool_classes == SF_ABSENT)
        return slot & 1 ? only_class_named(work, caller->holder, slot - 1) : slot;
    uintptr_t resolved =
        element(reader, sf_read_word(reader, caller->pool + chain_vm.pool_classes), (uint16_t)slot);
    return resolved
               ? resolved
               : only_class_named(work, caller->holder, constant(reader, caller->pool, slot >> 16));
}

static bool find_declared(budget *work, uintptr_t klass, selector wanted, sf_method *method)
{
    sf_reader *reader = work->reader;
    uintptr_t methods = sf_read_word(reader, klass + sf_vm.klass.methods);
    int32_t count = sf_read_int(reader, methods);
    for (int32_t i = 0; i < count && budget_spend(work, BUDGET_SCATTERED_READS); i++) {
        sf_method_names names;
        if (sf_method_open(reader, element(reader, methods, (uintptr_t)i), method) &&
            sf_method_find_names(reader, method, &names) &&
            names.name.begin == wanted.name + sf_vm.symbol.body &&
            names.signature.begin == wanted.signature + sf_vm.symbol.body)
            return true;
    }
    return false;
}

static bool find_inherited(budget *work, uintptr_t klass, selector wanted, sf_method *method)
{
    while (klass && !find_declared(work, klass, wanted, method))
        klass = super_of(work, klass);
    return klass != 0;
}

static bool add_overrides(budget *work, uintptr_t root, selector wanted, callees *found)
{
    for (uintptr_t klass = next_below(work, root, root); klass;
         klass = next_below(work, root, klass))
        if (find_declared(work, klass, wanted, &found->methods[found->count]) &&
            ++found->count == MAX_CALLEES)
            return false;
    return true;
}

bool callees_find(budget *work, const sf_method *caller, const bytecode *call, callees *found)
{
    sf_reader *reader = work->reader;
    if (!chain_vm.is_loaded || call->kind == BYTECODE_DYNAMIC_CALL)
        return false;
    uintptr_t reference = method_reference(reader, caller->pool, call);
    uintptr_t name_and_type = constant(reader, caller->pool, reference >> 16);
    selector wanted = {constant(reader, caller->pool, name_and_type),
                       constant(reader, caller->pool, name_and_type >> 16)};
    uintptr_t klass = class_at(work, caller, reference);
    found->count = 1;
    return find_inherited(work, klass, wanted, &found->methods[0]) &&
           (call->kind == BYTECODE_CALL || add_overrides(work, klass, wanted, found)) &&
           work->left > 0;
}
