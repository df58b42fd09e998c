/* Judges top frames. JVMTI tells who owns each piece of code, but late, from another thread. So
 * each distinct pc and top frame is noted with a count, and judged at the end. */
#include "stepping.h"

#include <dlfcn.h>
#include <jvmticmlr.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OWNERS = 1 << 17, NOTES = 1 << 20, MAX_EXAMPLES = 10 };

typedef struct {
    uintptr_t pc;
    uint64_t chain;
} record;

typedef struct {
    uintptr_t begin, end;
    char *stub_name; /* NULL for compiled code */
    uintptr_t method;
    record *records;
    int record_count;
} owner;

typedef struct {
    uintptr_t pc;
    uint64_t chain;
    surefoot_frame physical;
    uint32_t length;
    unsigned long count;
} note;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static owner owners[MAX_OWNERS];
static size_t owner_count;
static uintptr_t interpreter_begin, interpreter_end;
static note notes[NOTES];

static uint64_t add_to_chain(uint64_t chain, uintptr_t method, uint16_t bci)
{
    return ((chain ^ method) * 0x100000001b3 ^ bci) * 0x9e3779b97f4a7c15;
}

static void add_owner(owner o)
{
    pthread_mutex_lock(&lock);
    if (owner_count == MAX_OWNERS)
        abort();
    owners[owner_count++] = o;
    pthread_mutex_unlock(&lock);
}

static void JNICALL on_stub(jvmtiEnv *jvmti, const char *name, const void *address, jint length)
{
    (void)jvmti;
    owner o = {(uintptr_t)address, (uintptr_t)address + length, .stub_name = strdup(name)};
    if (strcmp(name, "Interpreter") == 0) {
        interpreter_begin = o.begin;
        interpreter_end = o.end;
    }
    continuations_note_stub(name, o.begin, o.end);
    add_owner(o);
}

static void JNICALL on_compiled(jvmtiEnv *jvmti, jmethodID method, jint size, const void *address,
                                jint map_length, const jvmtiAddrLocationMap *map, const void *info)
{
    (void)jvmti, (void)map_length, (void)map;
    const jvmtiCompiledMethodLoadInlineRecord *inlining = info;
    owner o = {(uintptr_t)address, (uintptr_t)address + size, .method = address_of(method)};
    o.record_count = inlining ? inlining->numpcs : 0;
    o.records = calloc(o.record_count + 1, sizeof *o.records);
    for (int i = 0; i < o.record_count; i++) {
        const PCStackInfo *at = &inlining->pcinfo[i];
        o.records[i].pc = (uintptr_t)at->pc;
        for (int j = 0; j < at->numstackframes; j++)
            o.records[i].chain =
                add_to_chain(o.records[i].chain, address_of(at->methods[j]), (uint16_t)at->bcis[j]);
    }
    add_owner(o);
}

void owners_listen(jvmtiEnv *jvmti, jvmtiEventCallbacks *callbacks)
{
    callbacks->DynamicCodeGenerated = on_stub;
    callbacks->CompiledMethodLoad = on_compiled;
    jvmtiCapabilities wanted = {.can_generate_compiled_method_load_events = 1};
    (*jvmti)->AddCapabilities(jvmti, &wanted);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
                                       NULL);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_COMPILED_METHOD_LOAD, NULL);
}

bool is_in_interpreter(uintptr_t pc)
{
    return pc >= interpreter_begin && pc < interpreter_end;
}

void owners_note(uintptr_t pc, const walk *w)
{
    note n = {.pc = pc, .physical = w->frames[w->top - 1], .length = w->top};
    for (uint32_t i = 0; i < w->top && !is_in_interpreter(pc); i++)
        n.chain = add_to_chain(n.chain, w->frames[i].address, w->frames[i].bci);
    size_t slot = add_to_chain(n.chain, pc, n.physical.type) >> 32;
    for (;; slot++) {
        note *at = &notes[slot % NOTES];
        if (!at->count)
            *at = n;
        if (at->pc == pc && at->chain == n.chain && at->physical.type == n.physical.type) {
            at->count++;
            return;
        }
    }
}

static bool is_code_frame(const note *n, enum surefoot_frame_type type)
{
    return n->physical.type == type && n->physical.address == n->pc;
}

/* The chain is the compiler's own for this instruction, or else the compiled method alone. */
static bool fits_compiled(const note *n, const owner *o)
{
    if (n->physical.address != o->method)
        return false;
    if (n->length == 1 && n->physical.bci == SUREFOOT_NO_BCI)
        return true;
    int i = 0;
    while (i < o->record_count && o->records[i].pc <= n->pc)
        i++;
    if (i < o->record_count)
        return o->records[i].chain == n->chain;
    /* The handlers after the last record stand for the call that they were reached from. */
    while (i > 0 && o->records[i - 1].chain != n->chain)
        i--;
    return i > 0;
}

/* Inside compiled code a stub frame is right only where a call is passed on: in the stubs after the
 * last record, or in a method handle intrinsic, which has none. */
static const char *kind_in_compiled(const note *n, const owner *o)
{
    static const char *const levels[] = {"native wrapper", "C1", "C1", "C1", "C2"};
    if (is_java(&n->physical))
        return fits_compiled(n, o) ? levels[n->physical.level < 0 ? 0 : n->physical.level] : NULL;
    bool passes_on = o->record_count == 0 || n->pc >= o->records[o->record_count - 1].pc;
    return passes_on && is_code_frame(n, SUREFOOT_FRAME_STUB) ? "call stub in compiled code" : NULL;
}

/* JDK 8 leaves the handlers out of the size that it announces. */
static const char *kind_after_compiled(const note *n)
{
    const owner *nearest = NULL;
    for (const owner *o = owners; o < owners + owner_count; o++)
        if (o->begin <= n->pc && (!nearest || o->begin >= nearest->begin))
            nearest = o;
    return nearest && !nearest->stub_name ? kind_in_compiled(n, nearest) : NULL;
}

/* Returns the kind of code, or NULL if the frame is wrong for the pc. */
static const char *kind_of(const note *n)
{
    Dl_info library;
    if (dladdr((void *)n->pc, &library)) {
        const char *slash = strrchr(library.dli_fname, '/');
        return !is_code_frame(n, SUREFOOT_FRAME_C) ? NULL : slash ? slash + 1 : library.dli_fname;
    }
    if (is_in_interpreter(n->pc)) {
        bool fits = is_java(&n->physical) ? n->length == 1 && n->physical.level <= 0
                                          : is_code_frame(n, SUREFOOT_FRAME_STUB);
        return fits ? "interpreter" : NULL;
    }
    /* The JVM announces neither inline caches nor all of its stubs. */
    const char *kind =
        is_code_frame(n, SUREFOOT_FRAME_STUB) ? "unnamed stub" : kind_after_compiled(n);
    for (const owner *o = owners; o < owners + owner_count; o++) {
        if (n->pc < o->begin || n->pc >= o->end)
            continue;
        kind = !o->stub_name                           ? kind_in_compiled(n, o)
               : is_code_frame(n, SUREFOOT_FRAME_STUB) ? o->stub_name
                                                       : NULL;
        if (kind) /* else an earlier or later owner of the address may fit */
            break;
    }
    return kind;
}

unsigned long owners_judge(jvmtiEnv *jvmti)
{
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD); /* those still queued */
    pthread_mutex_lock(&lock);
    unsigned long wrong = 0;
    for (const note *n = notes; n < notes + NOTES; n++) {
        const char *kind = n->count ? kind_of(n) : NULL;
        if (kind) {
            printf("code %lu %s\n", n->count, kind);
        } else if (n->count) {
            if (wrong < MAX_EXAMPLES) {
                printf("FAULT at %#lx: the top frame is not that of the code\n", n->pc);
                print_frames("top", &n->physical, 1);
            }
            wrong += n->count;
        }
    }
    pthread_mutex_unlock(&lock);
    return wrong;
}
