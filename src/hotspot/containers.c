/* NOLINTBEGIN(misc-no-recursion): a scope's threads can open scopes, down to MAX_DEPTH */
#include "hotspot/containers.h"

#include "hotspot/heap.h"
#include "hotspot/members.h"
#include "hotspot/thread_list.h"

#define MAP "java/util/concurrent/ConcurrentHashMap"
#define CONTAINERS "jdk/internal/vm/ThreadContainers"
#define FLOCK "jdk/internal/misc/ThreadFlock"
#define MEMBER(class_name, field)                                                                  \
    {                                                                                              \
        .class = &(sf_class){.name = (class_name)}, .name = (field)                                \
    }

enum { MAX_DEPTH = 32, MAX_LINKS = 1024 };

static sf_member common_set = MEMBER(CONTAINERS "$RootContainer$TrackingRootContainer", "VTHREADS");
static sf_member registry = MEMBER(CONTAINERS, "CONTAINER_REGISTRY");
static sf_member referent = MEMBER("java/lang/ref/Reference", "referent");
static sf_member executor_set = MEMBER("java/util/concurrent/ThreadPerTaskExecutor", "threads");
static sf_member pool_set = MEMBER("jdk/internal/vm/SharedThreadContainer", "virtualThreads");
static sf_member newest_scope = MEMBER("java/lang/Thread", "headStackableScopes");
static sf_member older_scope = MEMBER("jdk/internal/vm/StackableScope", "previous");
static sf_member flock = MEMBER(FLOCK "$ThreadContainerImpl", "flock");
static sf_member flock_set = MEMBER(FLOCK, "threads");
static sf_member set_map = MEMBER(MAP "$CollectionView", "map");
static sf_member map_table = MEMBER(MAP, "table");
static sf_member node_hash = MEMBER(MAP "$Node", "hash");
static sf_member node_key = MEMBER(MAP "$Node", "key");
static sf_member next_node = MEMBER(MAP "$Node", "next");
static sf_member first_in_tree = MEMBER(MAP "$TreeBin", "first");
static sf_member larger_table = MEMBER(MAP "$ForwardingNode", "nextTable");

/* Turns count like a clock's hands: a table takes its part of the number, and leaves the rest to
 * the tables within it. */
typedef struct {
    uint64_t turn, sweep;
    unsigned depth;
    uint32_t hash; /* of the member at hand */
} share;

typedef bool (*member_visitor)(sf_search *search, uintptr_t member, share part);

static bool visit_thread(sf_search *search, uintptr_t thread, share part);

/* Returns which of `count` things fall to this turn. A table that is seldom reached gives more at a
 * time, or one large executor among many small ones would take the product of both sweeps. */
static sf_range take_part(sf_search *search, uint64_t count, uint64_t least, share *part)
{
    enum { MOST_AT_A_TIME = 1024 };
    uint64_t size = search->buckets > least ? search->buckets : least;
    if (size < MOST_AT_A_TIME)
        size = size * part->sweep < MOST_AT_A_TIME ? size * part->sweep : MOST_AT_A_TIME;
    uint64_t turns = count ? (count + size - 1) / size : 1;
    uint64_t first = part->turn % turns * size;
    *part = (share){part->turn / turns, part->sweep * turns, part->depth + 1, 0};
    if (part->sweep > search->longest_sweep)
        search->longest_sweep = part->sweep;
    return (sf_range){first, part->depth > MAX_DEPTH ? 0
                             : count - first < size  ? count - first
                                                     : size};
}

/* While a table grows, a bucket that is done leads to two in the next. */
static bool visit_bucket(sf_search *search, uintptr_t table, uint64_t index, share part,
                         member_visitor visit)
{
    enum { MOVED = -1, TREE = -2 };
    sf_reader *reader = search->reader;
    uintptr_t node = sf_heap_element(reader, table, index);
    int64_t hash = sf_number_in(reader, node, &node_hash, sizeof(int32_t));
    if (hash == MOVED && ++part.depth < MAX_DEPTH) {
        uintptr_t larger = sf_object_in(reader, node, &larger_table);
        return visit_bucket(search, larger, index, part, visit) &&
               visit_bucket(search, larger, index + sf_heap_length(reader, table), part, visit);
    }
    if (hash == TREE)
        node = sf_object_in(reader, node, &first_in_tree);
    for (int i = 0; node && i < MAX_LINKS; i++, node = sf_object_in(reader, node, &next_node)) {
        part.hash = (uint32_t)sf_number_in(reader, node, &node_hash, sizeof part.hash);
        if (!visit(search, sf_object_in(reader, node, &node_key), part))
            return false;
    }
    return true;
}

/* 0 if it has none. */
static uintptr_t table_of(sf_reader *reader, uintptr_t set)
{
    uintptr_t table = sf_object_in(reader, sf_object_in(reader, set, &set_map), &map_table);
    return table && sf_heap_is_a(reader, table, "[L" MAP "$Node;") ? table : 0;
}

static bool visit_table(sf_search *search, uintptr_t table, uint64_t least, share part,
                        member_visitor visit)
{
    if (!table)
        return true;
    uint64_t length = sf_heap_length(search->reader, table);
    sf_range buckets = take_part(search, length, least, &part);
    /* A virtual thread's hash is its id, so neighbours are alike and fill only a part of the table.
     * An odd step goes through every bucket, and one of the golden ratio spreads them best. */
    uint64_t step = (length * 0x9e3779b9 >> 32) | 1;
    for (uint64_t i = 0; i < buckets.size; i++)
        if (!visit_bucket(search, table, (buckets.begin + i) * step % length, part, visit))
            return false;
    return true;
}

static bool visit_set(sf_search *search, uintptr_t set, share part)
{
    return visit_table(search, table_of(search->reader, set), 1, part, visit_thread);
}

/* Only its owner knows of a structured scope. */
static bool visit_scopes(sf_search *search, uintptr_t owner, share part)
{
    sf_reader *reader = search->reader;
    uintptr_t scope = sf_object_in(reader, owner, &newest_scope);
    for (int i = 0; scope && i < MAX_LINKS;
         i++, scope = sf_object_in(reader, scope, &older_scope)) {
        uintptr_t set = sf_object_in(reader, sf_object_in(reader, scope, &flock), &flock_set);
        if (!visit_set(search, set, part))
            return false;
    }
    return true;
}

/* The scopes of platform threads are found by the JVM's list. */
static bool visit_thread(sf_search *search, uintptr_t thread, share part)
{
    static sf_class virtual_class = {.name = "java/lang/VirtualThread"};
    if (!sf_is_instance(search->reader, thread, &virtual_class))
        return true;
    bool is_repeat = search->is_once && part.turn > 0;
    return (is_repeat || search->visit(search, thread, part.sweep)) &&
           visit_scopes(search, thread, part);
}

static uintptr_t set_of_container(sf_reader *reader, uintptr_t reference)
{
    uintptr_t container = sf_object_in(reader, reference, &referent);
    uintptr_t set = sf_object_in(reader, container, &executor_set);
    return set ? set : sf_object_in(reader, container, &pool_set);
}

static bool visit_container(sf_search *search, uintptr_t reference, share part)
{
    return visit_set(search, set_of_container(search->reader, reference), part);
}

static uint32_t *find_large(const sf_search *search, uint32_t hash)
{
    for (int i = 0; i < SF_LARGE_CONTAINERS; i++)
        if (search->large[i] == hash)
            return &search->large[i];
    return NULL;
}

/* Notes it if it is large, and returns whether it is noted. */
static bool note_if_large(sf_search *search, uintptr_t reference, uint32_t hash)
{
    enum { LARGE = 1024 };
    sf_reader *reader = search->reader;
    uint32_t *place = find_large(search, hash);
    uintptr_t table = place ? 0 : table_of(reader, set_of_container(reader, reference));
    if (table && sf_heap_length(reader, table) >= LARGE && (place = find_large(search, 0)))
        *place = hash;
    return hash && place;
}

static bool scout(sf_search *search, uintptr_t reference, share part)
{
    note_if_large(search, reference, part.hash);
    return true;
}

static bool visit_if_small(sf_search *search, uintptr_t reference, share part)
{
    return note_if_large(search, reference, part.hash) || visit_container(search, reference, part);
}

/* Its note is made anew at each turn that finds it. */
static bool visit_if_wanted(sf_search *search, uintptr_t reference, share part)
{
    return part.hash != search->wanted || !note_if_large(search, reference, part.hash) ||
           visit_container(search, reference, part);
}

/* Most programs have a few containers. Where there are thousands, as with one for each request, the
 * few large ones would be met too seldom for their weight. So they are sought out, which is much
 * quicker than walking, and then visited at each turn. */
static bool visit_containers(sf_search *search, share whole)
{
    enum { FEW = 64 };
    uintptr_t table = table_of(search->reader, sf_static_object(search->reader, &registry));
    uint64_t length = table ? sf_heap_length(search->reader, table) : 0;
    if (length <= FEW || search->is_once)
        return visit_table(search, table, FEW, whole, visit_container);
    visit_table(search, table, FEW, whole, scout);
    uint32_t large[SF_LARGE_CONTAINERS];
    memcpy(large, search->large, sizeof large);
    memset(search->large, 0, sizeof large);
    for (int i = 0; i < SF_LARGE_CONTAINERS; i++) {
        search->wanted = large[i];
        if (large[i] && !visit_bucket(search, table, large[i] % length, whole, visit_if_wanted))
            return false;
    }
    return visit_table(search, table, 1, whole, visit_if_small);
}

static bool visit_platform_threads(sf_search *search, share part)
{
    sf_reader *reader = search->reader;
    if (!sf_class_find(reader, flock.class))
        return true;
    sf_thread_cursor cursor = sf_thread_list_open(reader);
    sf_range threads = take_part(search, cursor.left > 0 ? (uint64_t)cursor.left : 0, 1, &part);
    for (uint64_t i = 0; i < threads.begin + threads.size; i++) {
        uintptr_t thread = sf_thread_list_next(reader, &cursor);
        if (i >= threads.begin &&
            !visit_scopes(search, sf_heap_handle(reader, thread + sf_vm.thread.object), part))
            return false;
    }
    return true;
}

bool sf_search_threads(sf_search *search, uint64_t turn)
{
    sf_reader *reader = search->reader;
    share whole = {.turn = turn, .sweep = 1};
    return visit_set(search, sf_static_object(reader, &common_set), whole) &&
           visit_containers(search, whole) && visit_platform_threads(search, whole);
}
/* NOLINTEND(misc-no-recursion) */
