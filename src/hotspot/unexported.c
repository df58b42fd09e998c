#include "hotspot/unexported.h"

#include "hotspot/layout.h"
#include "native/elf_file.h"

#include <dlfcn.h>
#include <stdlib.h>

static void find_variables(const sf_elf_symbols *symbols, uintptr_t bias, uintptr_t tables)
{
    uintptr_t tables_by_file = 0;
    const struct {
        const char *name;
        uintptr_t *address;
    } wanted[] = {
        {"gHotSpotVMStructs", &tables_by_file},
        {"_ZN11JvmtiExport19_redefinition_countE", &sf_vm.unexported.redefinition_count},
        {"_ZN11JvmtiExport22_has_redefined_a_classE", &sf_vm.unexported.has_redefined},
        {"_ZN12StubCodeDesc5_listE", &sf_vm.unexported.stub_list},
        {"CodeCache_lock", &sf_vm.unexported.code_lock},
        {"_ZN27JvmtiVTMSTransitionDisabler25_VTMS_notify_jvmti_eventsE",
         &sf_vm.unexported.tells_of_mounts},
        {"_ZN9Arguments11_abort_hookE", &sf_vm.unexported.abort_hook},
        {"_ZN7VMError15first_error_tidE", &sf_vm.unexported.failing_thread},
        {"_ZN7VMError16_first_error_tidE", &sf_vm.unexported.failing_thread},
        {"_ZN7VMError11first_errorE", &sf_vm.unexported.error},
        {"_ZN7VMError8_messageE", &sf_vm.unexported.error_message},
        {"_ZN7VMError11_detail_msgE", &sf_vm.unexported.error_detail},
    };
    for (size_t i = 0; i < symbols->count; i++) {
        const Elf64_Sym *entry = &symbols->entries[i];
        bool is_variable = ELF64_ST_TYPE(entry->st_info) == STT_OBJECT;
        const char *name = is_variable ? sf_elf_symbol_name(symbols, i) : NULL;
        for (size_t j = 0; name && j < sizeof wanted / sizeof *wanted; j++)
            if (strcmp(name, wanted[j].name) == 0)
                *wanted[j].address = bias + entry->st_value;
    }
    if (tables_by_file != tables) /* the JDK was upgraded under the running JVM */
        memset(&sf_vm.unexported, 0, sizeof sf_vm.unexported);
}

void sf_unexported_load(const void *tables)
{
    Dl_info library;
    if (!dladdr(tables, &library))
        return;
    sf_elf image;
    sf_elf_symbols symbols = {0};
    if (sf_elf_open(&image, library.dli_fname) &&
        sf_elf_read_symbols(&image, sf_elf_section_of_type(&image, SHT_SYMTAB), &symbols))
        find_variables(&symbols, (uintptr_t)library.dli_fbase, (uintptr_t)tables);
    free(symbols.entries);
    free(symbols.strings);
    sf_elf_close(&image);
}
