#include "hotspot/layout.h"

#include "frames.h"
#include "hotspot/rows.h"

sf_layout sf_vm;

#define NEED(kind, member, names) {kind, false, &sf_vm.member, names}
#define WANT(kind, member, names) {kind, true, &sf_vm.member, names}

static const row rows[] = {
    NEED(OFFSET, thread.state, "JavaThread::_thread_state"),
    NEED(OFFSET, thread.anchor, "JavaThread::_anchor"),
    NEED(OFFSET, thread.stack_base, "JavaThread::_stack_base Thread::_stack_base"),
    NEED(OFFSET, thread.stack_size, "JavaThread::_stack_size Thread::_stack_size"),
    NEED(OFFSET, thread.deoptimization, "JavaThread::_vframe_array_head"),
    NEED(OFFSET, thread.object, "JavaThread::_threadObj"),
    NEED(OFFSET, thread.os_thread, "Thread::_osthread JavaThread::_osthread"),
    WANT(OFFSET, thread.terminated, "JavaThread::_terminated"),
    WANT(OFFSET, thread.next, "JavaThread::_next"),
    WANT(OFFSET, thread.mounted, "JavaThread::_vthread"),
    NEED(SIZE, thread.size, "JavaThread"),
    NEED(OFFSET, os_thread_id, "OSThread::_thread_id"),
    WANT(OFFSET, os_thread_interrupted, "OSThread::_interrupted"),
    WANT(STATIC, thread_list.linked, "Threads::_thread_list"),
    WANT(STATIC, thread_list.snapshot, "ThreadsSMRSupport::_java_thread_list"),
    WANT(OFFSET, thread_list.length, "ThreadsList::_length"),
    WANT(OFFSET, thread_list.array, "ThreadsList::_threads"),
    NEED(CONSTANT, state.is_new, "_thread_new"),
    NEED(CONSTANT, state.in_native, "_thread_in_native"),
    NEED(CONSTANT, state.in_vm, "_thread_in_vm"),
    NEED(CONSTANT, state.in_java, "_thread_in_Java"),
    WANT(CONSTANT, state.not_terminated, "JavaThread::_not_terminated"),
    WANT(CONSTANT, state.exiting, "JavaThread::_thread_exiting"),
    NEED(OFFSET, anchor.sp, "JavaFrameAnchor::_last_Java_sp"),
    NEED(OFFSET, anchor.pc, "JavaFrameAnchor::_last_Java_pc"),
    NEED(OFFSET, anchor.fp,
         SF_HAS_BACK_CHAIN ? "JavaFrameAnchor::_last_Java_sp" : "JavaFrameAnchor::_last_Java_fp"),
    NEED(OFFSET, anchor.in_call_wrapper, "JavaCallWrapper::_anchor"),

    WANT(STATIC, code_cache.only_heap, "CodeCache::_heap"),
    WANT(STATIC, code_cache.heaps, "CodeCache::_heaps"),
    NEED(OFFSET, code_cache.array_length, "GrowableArrayBase::_len GenericGrowableArray::_len"),
    NEED(OFFSET, code_cache.array_data, "GrowableArray<int>::_data"),
    NEED(OFFSET, code_cache.memory, "CodeHeap::_memory"),
    NEED(OFFSET, code_cache.segment_map, "CodeHeap::_segmap"),
    NEED(OFFSET, code_cache.segment_shift, "CodeHeap::_log2_segment_size"),
    NEED(OFFSET, code_cache.low, "VirtualSpace::_low"),
    NEED(OFFSET, code_cache.high, "VirtualSpace::_high"),
    NEED(OFFSET, code_cache.high_boundary, "VirtualSpace::_high_boundary"),
    WANT(STATIC, lock.list, "Mutex::_mutex_array"),
    WANT(STATIC, lock.count, "Mutex::_num_mutex"),
    WANT(OFFSET, lock.name, "Mutex::_name"),
    WANT(OFFSET, lock.owner, "Mutex::_owner"),
    NEED(SIZE, heap_block.size, "HeapBlock"),
    NEED(OFFSET, heap_block.used, "HeapBlock::Header::_used"),
    NEED(OFFSET, heap_block.length, "HeapBlock::Header::_length"),
    NEED(OFFSET, blob.size, "CodeBlob::_size"),
    NEED(OFFSET, blob.name, "CodeBlob::_name"),
    NEED(OFFSET, blob.frame_size, "CodeBlob::_frame_size"),
    NEED(FIELD, blob.header_size, "CodeBlob::_header_size"),
    NEED(FIELD, blob.code, "CodeBlob::_code_offset CodeBlob::_code_begin"),
    NEED(FIELD, blob.frame_complete, "CodeBlob::_frame_complete_offset"),
    NEED(OFFSET, blob.oop_maps, "CodeBlob::_oop_maps"),
    NEED(OFFSET, oop_map_count, "ImmutableOopMapSet::_count OopMapSet::_om_count"),
    WANT(OFFSET, blob.upcall_frame_data, "UpcallStub::_frame_data_offset"),
    NEED(STATIC, interpreter.code, "AbstractInterpreter::_code"),
    NEED(STATIC, interpreter.call_stub_return, "StubRoutines::_call_stub_return_address"),
    NEED(OFFSET, interpreter.buffer, "StubQueue::_stub_buffer"),
    NEED(OFFSET, interpreter.buffer_size, "StubQueue::_buffer_limit"),

    NEED(SIZE, nmethod.size, "nmethod"),
    NEED(OFFSET, nmethod.method, "nmethod::_method CompiledMethod::_method"),
    NEED(OFFSET, nmethod.compile_id, "nmethod::_compile_id"),
    NEED(FIELD, nmethod.level, "nmethod::_comp_level"),
    NEED(FIELD, nmethod.state, "nmethod::_state"),
    NEED(OFFSET, nmethod.original_pc, "nmethod::_orig_pc_offset"),
    NEED(OFFSET, nmethod.call_stubs, "nmethod::_stub_offset"),
    NEED(OFFSET, nmethod.exception_handler, "nmethod::_exception_offset"),
    NEED(FIELD, nmethod.deopt_handler,
         "nmethod::_deopt_handler_offset CompiledMethod::_deopt_handler_begin "
         "nmethod::_deoptimize_offset"),
    NEED(FIELD, nmethod.second_deopt_handler,
         "nmethod::_deopt_mh_handler_offset CompiledMethod::_deopt_mh_handler_begin "
         "nmethod::_deoptimize_mh_offset"),
    NEED(OFFSET, nmethod.records, "nmethod::_scopes_pcs_offset"),
    NEED(OFFSET, nmethod.records_end, "nmethod::_dependencies_offset nmethod::_scopes_data_offset"),
    NEED(FIELD, nmethod.scopes, "nmethod::_scopes_data_offset CompiledMethod::_scopes_data_begin"),
    WANT(FIELD, nmethod.metadata, "nmethod::_metadata_offset"),
    WANT(OFFSET, nmethod.immutable_data, "nmethod::_immutable_data"),
    WANT(OFFSET, nmethod.mutable_data, "CodeBlob::_mutable_data"),
    WANT(OFFSET, nmethod.immutable_size, "nmethod::_immutable_data_size"),
    WANT(OFFSET, nmethod.mutable_size, "CodeBlob::_mutable_data_size"),
    WANT(OFFSET, nmethod.relocation_size, "CodeBlob::_relocation_size"),
    NEED(OFFSET, nmethod.data, "CodeBlob::_data_offset"),
    NEED(SIZE, record.size, "PcDesc"),
    NEED(OFFSET, record.pc, "PcDesc::_pc_offset"),
    NEED(OFFSET, record.scope, "PcDesc::_scope_decode_offset"),
    NEED(SIZE, deoptimization.size, "vframeArray"),
    NEED(OFFSET, deoptimization.caller, "vframeArray::_caller"),
    NEED(OFFSET, deoptimization.count, "vframeArray::_frames"),
    NEED(SIZE, deoptimization.element_size, "vframeArrayElement"),
    NEED(OFFSET, deoptimization.method, "vframeArrayElement::_method"),
    NEED(OFFSET, deoptimization.bci, "vframeArrayElement::_bci"),

    NEED(SIZE, method.size, "Method"),
    NEED(OFFSET, method.constant_part, "Method::_constMethod"),
    NEED(FIELD, method.access_flags, "Method::_access_flags"),
    NEED(SIZE, const_method.size, "ConstMethod"),
    NEED(OFFSET, const_method.pool, "ConstMethod::_constants"),
    NEED(OFFSET, const_method.code_size, "ConstMethod::_code_size"),
    NEED(OFFSET, const_method.name, "ConstMethod::_name_index"),
    NEED(OFFSET, const_method.signature, "ConstMethod::_signature_index"),
    NEED(OFFSET, const_method.number, "ConstMethod::_method_idnum"),
    NEED(OFFSET, const_method.last_exported,
         "ConstMethod::_num_stack_arg_slots ConstMethod::_size_of_parameters"),
    NEED(FIELD, const_method.flags, "ConstMethod::_flags._flags ConstMethod::_flags"),
    NEED(SIZE, pool.size, "ConstantPool"),
    NEED(OFFSET, pool.holder, "ConstantPool::_pool_holder"),
    WANT(OFFSET, pool.source_file, "ConstantPool::_source_file_name_index"),
    NEED(OFFSET, klass.name, "Klass::_name"),
    NEED(OFFSET, klass.method_ids, "InstanceKlass::_methods_jmethod_ids"),
    WANT(OFFSET, klass.source_file, "InstanceKlass::_source_file_name_index"),
    NEED(OFFSET, klass.super, "Klass::_super"),
    NEED(OFFSET, klass.methods, "InstanceKlass::_methods"),
    NEED(OFFSET, klass.pool, "InstanceKlass::_constants"),
    NEED(OFFSET, klass.mirror, "Klass::_java_mirror"),
    NEED(OFFSET, klass.layout, "Klass::_layout_helper"),
    WANT(OFFSET, klass.fields, "InstanceKlass::_fieldinfo_stream"),
    WANT(OFFSET, klass.loader, "Klass::_class_loader_data"),
    WANT(OFFSET, klass.in_loader, "ClassLoaderData::_klasses"),
    WANT(OFFSET, loader_object, "ClassLoaderData::_class_loader"),
    WANT(OFFSET, klass.state, "InstanceKlass::_init_state"),
    WANT(CONSTANT, klass.linked, "InstanceKlass::linked"),
    WANT(OFFSET, klass.next, "Klass::_next_link"),
    WANT(STATIC, klass.object,
         "vmClasses::_klasses[static_cast<int>(vmClassID::Object_klass_knum)]"),
    NEED(OFFSET, symbol.length, "Symbol::_length"),
    NEED(OFFSET, symbol.body, "Symbol::_body"),

    NEED(STATIC, narrow_oop.base,
         "CompressedOops::_base CompressedOops::_narrow_oop._base Universe::_narrow_oop._base"),
    NEED(STATIC, narrow_oop.shift,
         "CompressedOops::_shift CompressedOops::_narrow_oop._shift Universe::_narrow_oop._shift"),
    NEED(STATIC, narrow_class.base,
         "CompressedKlassPointers::_base CompressedKlassPointers::_narrow_klass._base "
         "Universe::_narrow_klass._base"),
    NEED(STATIC, narrow_class.shift,
         "CompressedKlassPointers::_shift CompressedKlassPointers::_narrow_klass._shift "
         "Universe::_narrow_klass._shift"),
    NEED(STATIC, heap.instance, "Universe::_collectedHeap"),
    NEED(OFFSET, heap.is_paused, "CollectedHeap::_is_stw_gc_active CollectedHeap::_is_gc_active"),
    NEED(OFFSET, heap.collections, "CollectedHeap::_total_collections"),
    /* Where a JDK has both kinds of ZGC, the names of the one with a single generation have X. */
    WANT(STATIC, z.single.globals,
         "XGlobalsForVMStructs::_instance_p ZGlobalsForVMStructs::_instance_p"),
    WANT(OFFSET, z.single.heap, "XCollectedHeap::_heap ZCollectedHeap::_heap"),
    WANT(OFFSET, z.single.offset_mask,
         "XGlobalsForVMStructs::_XAddressOffsetMask ZGlobalsForVMStructs::_ZAddressOffsetMask"),
    WANT(OFFSET, z.single.bad_colours,
         "XGlobalsForVMStructs::_XAddressWeakBadMask ZGlobalsForVMStructs::_ZAddressWeakBadMask"),
    WANT(SIZE, z.single.table_size, "XForwarding"),
    WANT(OFFSET, z.only_map, "XHeap::_forwarding_table ZHeap::_forwarding_table"),
    WANT(STATIC, z.generational.globals, "ZGlobalsForVMStructs::_instance_p"),
    WANT(OFFSET, z.generational.heap, "ZCollectedHeap::_heap"),
    WANT(OFFSET, z.generational.offset_mask, "ZGlobalsForVMStructs::_ZAddressOffsetMask"),
    WANT(OFFSET, z.generational.bad_colours, "ZGlobalsForVMStructs::_ZPointerLoadBadMask"),
    WANT(SIZE, z.generational.table_size, "ZForwarding"),
    WANT(SIZE, z.heap_size, "ZHeap"),
    WANT(OFFSET, z.page_allocator, "ZHeap::_page_allocator"),
    WANT(OFFSET, z.page_table, "ZHeap::_page_table"),
    WANT(OFFSET, z.map, "ZGranuleMapForForwarding::_map"),
    WANT(OFFSET, z.table_page, "ZForwarding::_virtual"),
    WANT(OFFSET, z.table_shift, "ZForwarding::_object_alignment_shift"),
    WANT(OFFSET, z.table_length, "ZForwarding::_entries"),
    NEED(STATIC, flag.table, "JVMFlag::flags Flag::flags"),
    NEED(STATIC, flag.count, "JVMFlag::numFlags Flag::numFlags"),
    NEED(OFFSET, flag.name, "JVMFlag::_name Flag::_name"),
    NEED(OFFSET, flag.address, "JVMFlag::_addr Flag::_addr"),
    NEED(OFFSET, flag.origin, "JVMFlag::_flags Flag::_flags"),
};

/* Optional fields stand in for each other, and each set must be complete in one way or the other.
 */
static const char *missing_alternative(void)
{
    if (!sf_vm.code_cache.only_heap && !sf_vm.code_cache.heaps)
        return "CodeCache::_heaps";
    if (sf_vm.nmethod.metadata.offset == SF_ABSENT &&
        (sf_vm.nmethod.mutable_data == SF_ABSENT || sf_vm.nmethod.relocation_size == SF_ABSENT))
        return "nmethod::_metadata_offset";
    if (sf_vm.pool.source_file == SF_ABSENT && sf_vm.klass.source_file == SF_ABSENT)
        return "ConstantPool::_source_file_name_index";
    bool has_links = sf_vm.thread_list.linked && sf_vm.thread.next != SF_ABSENT;
    bool has_snapshot = sf_vm.thread_list.snapshot && sf_vm.thread_list.length != SF_ABSENT &&
                        sf_vm.thread_list.array != SF_ABSENT;
    if (!has_links && !has_snapshot)
        return "ThreadsSMRSupport::_java_thread_list";
    return sf_vm.flag.size ? NULL : "JVMFlag";
}

const char *sf_layout_load(const sf_vmstructs *tables)
{
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (!load_row(tables, &rows[i]) && !rows[i].optional)
            return rows[i].names;
    sf_vm_field object;
    sf_vmstructs_field(tables, "JavaThread::_threadObj", &object);
    sf_vm.thread.object_is_handle = object.type && strcmp(object.type, "OopHandle") == 0;
    sf_vm.flag.size =
        (int16_t)(sf_vmstructs_size(tables, "JVMFlag") | sf_vmstructs_size(tables, "Flag"));
    if (!sf_vm.z.single.table_size)
        sf_vm.z.single.table_size = sf_vm.z.generational.table_size;
    return missing_alternative();
}

bool sf_has_member_layout(void)
{
    return sf_vm.klass.object && sf_vm.klass.fields != SF_ABSENT &&
           sf_vm.klass.loader != SF_ABSENT && sf_vm.klass.in_loader != SF_ABSENT &&
           sf_vm.klass.next != SF_ABSENT && sf_vm.thread.mounted != SF_ABSENT;
}

void sf_layout_assume(int jdk)
{
    sf_vm.assumed.jdk = (uint8_t)jdk;
    sf_vm.assumed.bcp_slot = (int16_t)sf_interpreter_bcp_slot(jdk);
    sf_vm.assumed.caller_sp_register = (uint8_t)sf_caller_sp_register(jdk);
    sf_vm.assumed.frame_fp = jdk < 19 ? 4 * SF_WORD : 5 * SF_WORD;
    sf_vm.assumed.stub_begin = jdk < 9 ? 4 * SF_WORD : 3 * SF_WORD;
    sf_vm.assumed.original_number = (int16_t)(sf_vm.const_method.last_exported + sizeof(uint16_t));
    sf_vm.assumed.marks_unfinished = jdk >= 11;
    sf_vm.assumed.suspends_in_java = jdk < 21;
    sf_vm.assumed.number_bias = jdk >= 20;
}
