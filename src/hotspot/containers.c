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
} share;

typedef bool (*member_visitor)(sf_search *search, uintptr_t member, share part);

/* Returns which of `count` things fall to this turn. */
static sf_range take_part(sf_search *search, uint64_t count, share *part)
{
    uint64_t turns = count ? (count + search->buckets - 1) / search->buckets : 1;
    uint64_t first = part->turn % turns * search->buckets;
    *part = (share){part->turn / turns, part->sweep * turns, part->depth + 1};
    if (part->sweep > search->longest_sweep)
        search->longest_sweep = part->sweep;
    uint64_t size = count - first < search->buckets ? count - first : search->buckets;
    return (sf_range){first, part->depth > MAX_DEPTH ? 0 : size};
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
    for (int i = 0; node && i < MAX_LINKS; i++, node = sf_object_in(reader, node, &next_node))
        if (!visit(search, sf_object_in(reader, node, &node_key), part))
            return false;
    return true;
}

static bool visit_set(sf_search *search, uintptr_t set, share part, member_visitor visit)
{
    sf_reader *reader = search->reader;
    uintptr_t table = sf_object_in(reader, sf_object_in(reader, set, &set_map), &map_table);
    if (!table || !sf_heap_is_a(reader, table, "[L" MAP "$Node;"))
        return true;
    sf_range buckets = take_part(search, sf_heap_length(reader, table), &part);
    for (uint64_t i = 0; i < buckets.size; i++)
        if (!visit_bucket(search, table, buckets.begin + i, part, visit))
            return false;
    return true;
}

static bool visit_thread(sf_search *search, uintptr_t thread, share part);

/* Only its owner knows of a structured scope. */
static bool visit_scopes(sf_search *search, uintptr_t owner, share part)
{
    sf_reader *reader = search->reader;
    uintptr_t scope = sf_object_in(reader, owner, &newest_scope);
    for (int i = 0; scope && i < MAX_LINKS;
         i++, scope = sf_object_in(reader, scope, &older_scope)) {
        uintptr_t set = sf_object_in(reader, sf_object_in(reader, scope, &flock), &flock_set);
        if (!visit_set(search, set, part, visit_thread))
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

static bool visit_container(sf_search *search, uintptr_t reference, share part)
{
    sf_reader *reader = search->reader;
    uintptr_t container = sf_object_in(reader, reference, &referent);
    uintptr_t set = sf_object_in(reader, container, &executor_set);
    return visit_set(search, set ? set : sf_object_in(reader, container, &pool_set), part,
                     visit_thread);
}

static bool visit_platform_threads(sf_search *search, share part)
{
    sf_reader *reader = search->reader;
    if (!sf_class_find(reader, flock.class))
        return true;
    sf_thread_cursor cursor = sf_thread_list_open(reader);
    sf_range threads = take_part(search, cursor.left > 0 ? (uint64_t)cursor.left : 0, &part);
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
    return visit_set(search, sf_static_object(reader, &common_set), whole, visit_thread) &&
           visit_set(search, sf_static_object(reader, &registry), whole, visit_container) &&
           visit_platform_threads(search, whole);
}
/* NOLINTEND(misc-no-recursion) */
