/* Variables that only libjvm's .symtab names. Most builds keep that table. Without it, walks of
 * interpreted frames are slower and stubs have coarser names, and the JVM's abort hook is unknown.
 */
#ifndef SF_HOTSPOT_UNEXPORTED_H
#define SF_HOTSPOT_UNEXPORTED_H

/* Fills sf_vm.unexported from the library that holds `tables`, the address of gHotSpotVMStructs.
 * Not signal-safe. */
void sf_unexported_load(const void *tables);

#endif
