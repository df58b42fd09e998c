/* A thread's ThreadLocalMap is a hash table with linear probing, whose entries refer weakly to
 * their ThreadLocal. No two of those have the same hash. */
#include "hotspot/labels.h"

#include "hotspot/collector.h"
#include "hotspot/handles.h"
#include "hotspot/heap.h"

enum { MAX_HOLDERS = 64, MAX_PROBES = 4096, MAX_LABELS = 64, LONGEST_STRING = 128 };

/* Each class loader that has the jar has its own. The place of one that has been collected is used
 * again. Its hash matches nothing meanwhile, and the new hash is stored last. */
typedef struct {
    jweak variable;
    _Atomic int32_t hash;      /* of the ThreadLocal */
    int32_t key, value, outer; /* the offsets in a label */
} holder;

static holder holders[MAX_HOLDERS];
static atomic_uint holder_count;
static struct {
    int32_t map, table, referent, entry_value, hash, innermost;
} fields;

static bool locate_fields(JNIEnv *env)
{
#define LOCAL "java/lang/ThreadLocal"
#define MAP LOCAL "$ThreadLocalMap"
#define OBJECT "Ljava/lang/Object;"
    fields.map = sf_java_field(env, "java/lang/Thread", "threadLocals", "L" MAP ";");
    fields.table = sf_java_field(env, MAP, "table", "[L" MAP "$Entry;");
    fields.referent = sf_java_field(env, MAP "$Entry", "referent", OBJECT);
    fields.entry_value = sf_java_field(env, MAP "$Entry", "value", OBJECT);
    fields.hash = sf_java_field(env, LOCAL, "threadLocalHashCode", "I");
    fields.innermost =
        sf_java_field(env, "java/util/concurrent/atomic/AtomicReference", "value", OBJECT);
    return (fields.map | fields.table | fields.referent | fields.entry_value | fields.hash |
            fields.innermost) > 0;
}

static unsigned free_place(JNIEnv *env)
{
    for (unsigned i = 0; i < holder_count; i++) {
        if (sf_weak_is_cleared(holders[i].variable)) {
            (*env)->DeleteWeakGlobalRef(env, holders[i].variable);
            return i;
        }
    }
    return holder_count;
}

bool sf_labels_follow(JNIEnv *env, jobject variable, jclass label_class)
{
    _Static_assert(SF_ABSENT < 0, "so that one test finds any field that is absent");
    int32_t key = sf_field_in_class(env, label_class, "key", "Ljava/lang/String;");
    int32_t value = sf_field_in_class(env, label_class, "value", "Ljava/lang/String;");
    int32_t outer = sf_field_in_class(env, label_class, "outer", OBJECT);
    if ((key | value | outer) < 0 || !sf_collector_can_be_followed() ||
        (holder_count == 0 && !locate_fields(env)))
        return false;
    jweak weak = (*env)->NewWeakGlobalRef(env, variable);
    unsigned place = weak ? free_place(env) : MAX_HOLDERS;
    if (place == MAX_HOLDERS) {
        (*env)->DeleteWeakGlobalRef(env, weak);
        return false;
    }
    jfieldID hash =
        (*env)->GetFieldID(env, (*env)->FindClass(env, LOCAL), "threadLocalHashCode", "I");
    holder *next = &holders[place];
    next->variable = weak;
    next->key = key;
    next->value = value;
    next->outer = outer;
    next->hash = (*env)->GetIntField(env, variable, hash);
    holder_count += place == holder_count;
    return true;
}

bool sf_labels_are_followed(void)
{
    return holder_count > 0;
}

static uintptr_t object_in(sf_reader *reader, uintptr_t object, int32_t field)
{
    return object ? sf_heap_reference(reader, object + (uintptr_t)field) : 0;
}

static uintptr_t innermost_label(sf_reader *reader, uintptr_t table, int32_t hash)
{
    uint64_t last = sf_heap_length(reader, table) - 1;
    for (uint32_t i = 0; i < MAX_PROBES; i++) {
        uintptr_t entry = sf_heap_element(reader, table, ((uint32_t)hash + i) & last);
        uintptr_t local = object_in(reader, entry, fields.referent);
        if (!entry || (local && sf_read_int(reader, local + (uintptr_t)fields.hash) == hash))
            return object_in(reader, object_in(reader, entry, fields.entry_value),
                             fields.innermost);
    }
    return 0;
}

typedef struct {
    char *begin, *next, *end; /* there is room for a NUL at `end` */
    bool is_full;
} lines;

/* Appends the string and then `mark`, which in the string itself becomes '_', as a newline does. */
static bool put_string(sf_reader *reader, lines *out, uintptr_t string, char mark)
{
    out->is_full |= out->end - out->next <= LONGEST_STRING;
    if (out->is_full)
        return true;
    if (!string || !sf_heap_copy_string(reader, string, out->next, LONGEST_STRING + 1))
        return false;
    for (; *out->next; out->next++)
        if (*out->next == mark || *out->next == '\n')
            *out->next = '_';
    *out->next++ = mark;
    return true;
}

/* Whether an earlier line has the key of `line`, which ends at `out->next`. */
static bool is_hidden(const lines *out, const char *line)
{
    for (const char *at = out->begin; at < line; at++)
        if ((at == out->begin || at[-1] == '\n') &&
            memcmp(at, line, (size_t)(out->next - line)) == 0)
            return true;
    return false;
}

static bool put_labels(sf_reader *reader, lines *out, uintptr_t label, const holder *layout)
{
    for (int i = 0; label && i < MAX_LABELS && !out->is_full; i++) {
        char *line = out->next;
        if (!put_string(reader, out, object_in(reader, label, layout->key), '='))
            return false;
        bool is_wanted = !is_hidden(out, line);
        if (is_wanted && !put_string(reader, out, object_in(reader, label, layout->value), '\n'))
            return false;
        if (!is_wanted || out->is_full)
            out->next = line;
        label = object_in(reader, label, layout->outer);
    }
    return true;
}

static bool read_once(sf_reader *reader, uintptr_t thread, lines *out)
{
    uintptr_t table = object_in(reader, object_in(reader, thread, fields.map), fields.table);
    bool is_read = true;
    for (unsigned i = 0, count = table ? holder_count : 0; is_read && i < count; i++)
        is_read =
            put_labels(reader, out, innermost_label(reader, table, holders[i].hash), &holders[i]);
    out->next -= out->next > out->begin; /* the last newline */
    *out->next = '\0';
    return is_read;
}

/* A concurrent collector may move an object between any two reads, so two readings must agree. */
SF_RARE bool sf_labels_of(sf_reader *reader, uintptr_t thread, char *text, size_t size)
{
    enum { TRIES = 3 };
    uint64_t last_hash = 0;
    for (int i = 0; i < TRIES; i++) {
        uint32_t faults = reader->faults;
        lines out = {text, text, text + size - 1, false};
        bool is_read = read_once(reader, thread, &out) && reader->faults == faults;
        uint64_t hash = is_read;
        for (const char *at = text; is_read && at < out.next; at++)
            hash = sf_mix(hash, (uint8_t)*at);
        if (is_read && (!sf_collector_is_concurrent() || hash == last_hash))
            return true;
        last_hash = hash;
        sf_reader_forget(reader);
    }
    return false;
}
