#include "chain/layout.h"

#include "chain/chain.h"
#include "hotspot/libjvm.h"
#include "hotspot/rows.h"

chain_layout chain_vm;

static const row rows[] = {
    {OFFSET, false, &chain_vm.pool_cache, "ConstantPool::_cache"},
    {OFFSET, true, &chain_vm.pool_classes, "ConstantPool::_resolved_klasses"},
    {SIZE, false, &chain_vm.cache_size, "ConstantPoolCache"},
    {OFFSET, true, &chain_vm.cache_calls, "ConstantPoolCache::_resolved_method_entries"},
    {OFFSET, false, &chain_vm.call_index,
     "ResolvedMethodEntry::_cpool_index ConstantPoolCacheEntry::_indices"},
    {OFFSET, false, &chain_vm.first_subclass, "Klass::_subklass"},
    {OFFSET, false, &chain_vm.next_sibling, "Klass::_next_sibling"},
    {OFFSET, false, &chain_vm.array_data, "Array<Method*>::_data"},
};

void chain_prepare(JavaVM *vm)
{
    sf_vmstructs tables;
    void *libjvm = sf_libjvm_open(vm);
    if (!libjvm || sf_vmstructs_open(&tables, libjvm))
        return;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (!load_row(&tables, &rows[i]) && !rows[i].optional)
            return;
    chain_vm.call_size = (int16_t)sf_vmstructs_size(&tables, chain_vm.cache_calls == SF_ABSENT
                                                                 ? "ConstantPoolCacheEntry"
                                                                 : "ResolvedMethodEntry");
    chain_vm.is_loaded = chain_vm.call_size > 0;
}
