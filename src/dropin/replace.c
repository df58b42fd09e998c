/* The library as an agent: -agentpath:libsurefoot.so=replace-agct.
 *
 * Some clients take AsyncGetCallTrace from libjvm's handle, and find libjvm by the address that
 * they get. So the JVM's function stays where it is, and begins with a jump to ours. */
#include "arch/machine.h"
#include "hotspot/libjvm.h"
#include "safe/reader.h"

#include <errno.h>
#include <jvmti.h>
#include <link.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <surefoot/call_trace.h>
#include <sys/mman.h>
#include <unistd.h>

#define OPTION "replace-agct"

static jint refuse(const char *what, const char *why)
{
    (void)fprintf(stderr, "surefoot: %s: %s\n", what, why);
    return JNI_ERR;
}

/* dladdr() names a symbol only for an address within its size. */
static bool has_room_for_jump(void *function)
{
    Dl_info info;
    return function && dladdr((char *)function + SF_JUMP_BYTES - 1, &info) &&
           info.dli_saddr == function;
}

/* No other thread runs the JVM's code yet, but an earlier agent's signal could land on this one. */
static void write_jump_unseen(void *function)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    sf_write_jump(function, (uintptr_t)surefoot_get_call_trace);
    __builtin___clear_cache(function, (char *)function + SF_JUMP_BYTES);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Widens a range to the pages of the loaded segment in which it begins. */
static int widen_to_segment(struct dl_phdr_info *library, size_t size, void *range)
{
    (void)size;
    sf_range *code = range;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &library->dlpi_phdr[i];
        sf_range segment = {library->dlpi_addr + header->p_vaddr, header->p_memsz};
        if (header->p_type == PT_LOAD && sf_range_has(segment, code->begin)) {
            uintptr_t into_page = segment.begin % (uintptr_t)getpagesize();
            *code = (sf_range){segment.begin - into_page, segment.size + into_page};
            return true;
        }
    }
    return false;
}

static jint redirect(void *function)
{
    if (!has_room_for_jump(function))
        return refuse(OPTION, "this JVM has no AsyncGetCallTrace");
    /* Changing one page would split the mapping for good, and a client that reads /proc/self/maps,
     * such as async-profiler 3.0, would take a piece of libjvm for the whole. */
    sf_range code = {(uintptr_t)function, SF_JUMP_BYTES};
    dl_iterate_phdr(widen_to_segment, &code);
    /* NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): other threads run this page */
    if (mprotect((void *)code.begin, code.size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return refuse(OPTION " cannot write to the JVM's code", strerror(errno));
    write_jump_unseen(function);
    if (mprotect((void *)code.begin, code.size, PROT_READ | PROT_EXEC) != 0)
        return refuse(OPTION " cannot protect the JVM's code again", strerror(errno));
    return JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    if (!options || strcmp(options, OPTION) != 0)
        return refuse("libsurefoot.so takes one option, " OPTION,
                      "to record a profile, load libsurefoot-agent.so");
    /* To run on would leave in place the very function that the user asked to be rid of. */
    if (surefoot_init(vm) != 0)
        return refuse(OPTION, "remove it to run with the JVM's own AsyncGetCallTrace");
    return redirect(dlsym(sf_libjvm_open(vm), "AsyncGetCallTrace"));
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    (void)vm, (void)options, (void)reserved;
    return refuse(OPTION " works only at start-up, with -agentpath",
                  "a running JVM may be inside the code that it replaces");
}
