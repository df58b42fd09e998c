/* NOLINTBEGIN(misc-no-recursion): a scope's threads can open scopes, down to MAX_DEPTH */
#include "hotspot/containers.h"

#include "hotspot/collector.h"
#include "hotspot/continuation.h"
#include "hotspot/heap.h"
#include "hotspot/members.h"
#include "hotspot/thread_list.h"

#define MAP "java/util/concurrent/ConcurrentHashMap"
#define CONTAINERS "jdk/internal/vm/ThreadContainers"
#define FLOCK "jdk/internal/misc/ThreadFlock"
#define MEMBER(class_name, field) {.class = &(sf_class){.name = (class_name)}, .name = (field)}

enum { MAX_DEPTH = 64, MAX_LINKS = 1024, MAX_GROWTHS = 32, SMALL_TABLE = 64 };

/* So many members can be counted, or empty buckets passed, in the time of one thread's walk. */
enum { MEMBERS_IN_WALK = 16, BUCKETS_IN_WALK = 4096 };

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
static sf_member map_count = MEMBER(MAP, "baseCount");
static sf_member map_cells = MEMBER(MAP, "counterCells");
static sf_member cell_count = MEMBER(MAP "$CounterCell", "value");
static sf_member node_hash = MEMBER(MAP "$Node", "hash");
static sf_member node_key = MEMBER(MAP "$Node", "key");
static sf_member next_node = MEMBER(MAP "$Node", "next");
static sf_member first_in_tree = MEMBER(MAP "$TreeBin", "first");
static sf_member larger_table = MEMBER(MAP "$ForwardingNode", "nextTable");

/* Turns count like a clock's hands: each choice takes its part of the number, and leaves the rest
 * to the choices within it. The budget is handed down likewise, so a round meets at most that many
 * threads at each depth, however the scopes branch. */
typedef struct {
    uint64_t turn, sweep;
    uint64_t budget;
    unsigned depth;
    uint32_t hash; /* of the member at hand */
} share;

typedef bool (*member_visitor)(sf_search *search, uintptr_t member, share part);

/* Picks one in `every` things, after it has skipped some. */
typedef struct {
    uint64_t every, skip;
} picker;

/* The buckets of a table that fall to this turn: `step` times each number in `span`. */
typedef struct {
    uintptr_t table;
    uint64_t length, step;
    sf_range span;
    picker filled; /* among those that are not empty */
} window;

/* Goes over the members of a group: first with no `visit`, to count them, and then to visit some.
 */
typedef struct {
    uintptr_t (*inner)(sf_reader *reader, uintptr_t member); /* what it holds, or 0 */
    uint64_t members, holders;
    member_visitor visit;
    picker chosen;
    share part;
} pass;

typedef bool (*enumerator)(sf_search *search, const void *group, pass *over);

static const picker ALL = {.every = 1};

static uint64_t at_least(uint64_t number, uint64_t least)
{
    return number > least ? number : least;
}

static uint64_t at_most(uint64_t number, uint64_t most)
{
    return number < most ? number : most;
}

static uint64_t parts_of(uint64_t count, uint64_t size)
{
    return at_least((count + size - 1) / size, 1);
}

static bool picks(picker *one)
{
    bool is_picked = one->skip == 0;
    one->skip = (is_picked ? one->every : one->skip) - 1;
    return is_picked;
}

/* Garbage can lead in circles, and a pause of the collector can make garbage of anything. */
static bool take_steps(sf_search *search, uint64_t steps)
{
    search->steps -= at_most(steps, search->steps);
    search->is_cut |= search->steps == 0;
    return search->steps > 0 && sf_collector_pauses() == search->pauses;
}

/* Returns which of `turns` this is. The slow hands hardly move during a recording, so each starts
 * at a place of its own, or the first thread of every scope would stand for all the others. */
static uint64_t take_turn(sf_search *search, uint64_t turns, share *part)
{
    uint64_t turn = part->turn % turns;
    uint32_t start = search->is_once ? 0 : (uint32_t)sf_mix(part->hash + 1UL, turn << 32);
    part->turn = part->turn / turns + start;
    part->sweep = at_most(part->sweep * at_most(turns, UINT32_MAX), UINT32_MAX);
    search->longest_sweep = at_least(search->longest_sweep, part->sweep);
    return turn;
}

static picker take_some(sf_search *search, uint64_t count, uint64_t most, share *part)
{
    uint64_t turns = parts_of(count, most);
    return (picker){turns, take_turn(search, turns, part)};
}

static bool meet(sf_search *search, pass *over, uintptr_t member, uint32_t hash)
{
    if (!take_steps(search, 1))
        return false;
    if (!over->visit) {
        over->members++;
        over->holders += !over->inner || over->inner(search->reader, member);
        return true;
    }
    over->part.hash = hash;
    return !picks(&over->chosen) || over->visit(search, member, over->part);
}

/* Visits as many members as the budget allows, and divides it among those that hold more. Their
 * order can change from turn to turn, so a search for each thread once takes them all. */
static bool visit_group(sf_search *search, enumerator each, const void *group, pass over)
{
    over.chosen = ALL;
    if (search->is_once)
        return each(search, group, &over);
    pass count = {.inner = over.inner};
    if (!each(search, group, &count))
        return false;
    over.chosen = take_some(search, count.members, over.part.budget, &over.part);
    uint64_t chosen = parts_of(count.members, over.chosen.every);
    over.part.budget /= at_least(at_most(count.holders, chosen), 1);
    return !count.members || each(search, group, &over);
}

/* While a table grows, a bucket that is done leads to two in the next. */
static bool each_in_bucket(sf_search *search, uintptr_t table, uint64_t index, pass *over,
                           unsigned growths)
{
    enum { MOVED = -1, TREE = -2 };
    sf_reader *reader = search->reader;
    uintptr_t node = sf_heap_element(reader, table, index);
    int64_t hash = sf_number_in(reader, node, &node_hash, sizeof(int32_t));
    if (hash == MOVED && growths < MAX_GROWTHS) {
        uintptr_t larger = sf_object_in(reader, node, &larger_table);
        uint64_t twin = index + sf_heap_length(reader, table);
        return take_steps(search, 1) && each_in_bucket(search, larger, index, over, growths + 1) &&
               each_in_bucket(search, larger, twin, over, growths + 1);
    }
    if (hash == TREE)
        node = sf_object_in(reader, node, &first_in_tree);
    for (int i = 0; node && i < MAX_LINKS; i++, node = sf_object_in(reader, node, &next_node)) {
        hash = sf_number_in(reader, node, &node_hash, sizeof(int32_t));
        if (!meet(search, over, sf_object_in(reader, node, &node_key), (uint32_t)hash))
            return false;
    }
    return true;
}

/* The first number from `at` on whose bucket may be filled, or else the end of the span. */
static uint64_t next_filled(sf_reader *reader, const window *in, uint64_t at)
{
    uint64_t end = in->span.begin + in->span.size;
    return in->step == 1 ? sf_heap_skip_nulls(reader, in->table, at, end) : at;
}

static bool each_in_window(sf_search *search, const void *group, pass *over)
{
    const window *in = group;
    picker filled = in->filled;
    for (uint64_t at = next_filled(search->reader, in, in->span.begin); sf_range_has(in->span, at);
         at = next_filled(search->reader, in, at + 1))
        if (picks(&filled) &&
            !each_in_bucket(search, in->table, at * in->step % in->length, over, 0))
            return false;
    return true;
}

/* Also drops the empty buckets at both ends, so that they are passed only once. */
static uint64_t count_filled(sf_reader *reader, window *in)
{
    uint64_t first = next_filled(reader, in, in->span.begin);
    uint64_t end = first;
    uint64_t count = 0;
    for (uint64_t at = first; sf_range_has(in->span, at); at = next_filled(reader, in, end)) {
        end = at + 1;
        count++;
    }
    in->span = (sf_range){first, end - first};
    return count;
}

/* 0 if it has none. */
static uintptr_t table_of(sf_reader *reader, uintptr_t set)
{
    uintptr_t table = sf_object_in(reader, sf_object_in(reader, set, &set_map), &map_table);
    return table && sf_heap_is_a(reader, table, "[L" MAP "$Node;") ? table : 0;
}

/* It only guides the choice of buckets, so a wrong one does not spoil the weights. */
static uint64_t size_of(sf_reader *reader, uintptr_t set)
{
    uintptr_t map = sf_object_in(reader, set, &set_map);
    uintptr_t cells = sf_object_in(reader, map, &map_cells);
    uint64_t cell_total = cells ? at_most(sf_heap_length(reader, cells), MAX_LINKS) : 0;
    uint64_t size = (uint64_t)sf_number_in(reader, map, &map_count, sizeof size);
    for (uint64_t i = 0; i < cell_total; i++)
        size += (uint64_t)sf_number_in(reader, sf_heap_element(reader, cells, i), &cell_count,
                                       sizeof size);
    return size <= UINT32_MAX ? size : 0;
}

static void take_span(sf_search *search, window *in, uint64_t size, share *part)
{
    uint64_t first = take_turn(search, parts_of(in->length, size), part) * size;
    in->span = (sf_range){first, at_most(in->length - first, size)};
}

/* Takes buckets for up to about `wanted` members. Their number is a power of two, so that it stays
 * while threads come and go. */
static void take_spread(sf_search *search, window *in, uint64_t members, uint64_t wanted,
                        share *part)
{
    uint64_t size = in->length;
    for (; members > wanted && size > 1; members /= 2)
        size /= 2;
    /* A virtual thread's hash is its id, so neighbours are alike and fill only a part of the table.
     * An odd step goes through every bucket, and one of the golden ratio spreads them best. */
    in->step = (in->length * 0x9e3779b9 >> 32) | 1;
    take_span(search, in, size, part);
}

/* A table never shrinks, so after a burst it is nearly empty. That one is scanned in bulk. */
static window take_window(sf_search *search, uintptr_t set, uint64_t least, share *part)
{
    enum { SPARSE = 16 };
    sf_reader *reader = search->reader;
    window in = {.table = table_of(reader, set), .step = 1, .filled = ALL};
    in.length = in.table ? sf_heap_length(reader, in.table) : 0;
    in.span.size = in.length;
    if (in.length <= SMALL_TABLE)
        return in;
    if (search->is_once) {
        take_span(search, &in, part->budget, part);
        return in;
    }
    uint64_t wanted = at_least(part->budget, least);
    uint64_t members = size_of(reader, set);
    if (members * SPARSE >= in.length) {
        take_spread(search, &in, members, wanted, part);
        return in;
    }
    take_span(search, &in, part->budget * BUCKETS_IN_WALK, part);
    if (take_steps(search, in.span.size / (BUCKETS_IN_WALK / MEMBERS_IN_WALK)))
        in.filled = take_some(search, count_filled(reader, &in), wanted, part);
    else
        in.span.size = 0;
    return in;
}

/* Visits all that it meets, each with the whole budget. */
static pass over_all(member_visitor visit, share part)
{
    return (pass){.visit = visit, .chosen = ALL, .part = part};
}

static bool visit_members(sf_search *search, uintptr_t set, pass over)
{
    window in = take_window(search, set, MEMBERS_IN_WALK, &over.part);
    return visit_group(search, each_in_window, &in, over);
}

static uintptr_t scope_of(sf_reader *reader, uintptr_t owner)
{
    return sf_object_in(reader, owner, &newest_scope);
}

static bool visit_thread(sf_search *search, uintptr_t thread, share part);

static bool visit_set(sf_search *search, uintptr_t set, share part)
{
    bool is_too_deep = ++part.depth > MAX_DEPTH || part.sweep == UINT32_MAX;
    search->is_cut |= is_too_deep;
    if (is_too_deep || !set)
        return true;
    pass over = over_all(visit_thread, part);
    over.inner = scope_of;
    if (sf_class_find(search->reader, flock.class))
        return visit_members(search, set, over);
    /* With no scopes to share the budget, a window that is sized for it needs no count. */
    window in = take_window(search, set, 1, &over.part);
    return in.length > SMALL_TABLE ? each_in_window(search, &in, &over)
                                   : visit_group(search, each_in_window, &in, over);
}

/* Its members are the scopes' sets. Their owner's hash serves for theirs. */
static bool each_scope(sf_search *search, const void *newest, pass *over)
{
    sf_reader *reader = search->reader;
    uintptr_t scope = *(const uintptr_t *)newest;
    for (int i = 0; scope && i < MAX_LINKS;
         i++, scope = sf_object_in(reader, scope, &older_scope)) {
        uintptr_t set = sf_object_in(reader, sf_object_in(reader, scope, &flock), &flock_set);
        if (!(set ? meet(search, over, set, over->part.hash + 1) : take_steps(search, 1)))
            return false;
    }
    return true;
}

/* Only its owner knows of a structured scope. */
static bool visit_scopes(sf_search *search, uintptr_t owner, share part)
{
    uintptr_t newest = scope_of(search->reader, owner);
    return !newest ||
           visit_group(search, each_scope, &newest, (pass){.visit = visit_set, .part = part});
}

/* The scopes of platform threads are found by the JVM's list. */
static bool visit_thread(sf_search *search, uintptr_t thread, share part)
{
    if (!sf_is_virtual_thread(search->reader, thread))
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

static bool visit_large_containers(sf_search *search, uintptr_t set, share whole)
{
    /* One that is there from the start would else be missing from much of a short recording. */
    enum { SCOUTED_FIRST = 8192, SCOUTED_LATER = 2 * MEMBERS_IN_WALK };
    pass scouting = over_all(scout, whole);
    window in =
        take_window(search, set, whole.turn ? SCOUTED_LATER : SCOUTED_FIRST, &scouting.part);
    if (!each_in_window(search, &in, &scouting))
        return false;
    uint32_t large[SF_LARGE_CONTAINERS];
    memcpy(large, search->large, sizeof large);
    memset(search->large, 0, sizeof large);
    pass over = over_all(visit_if_wanted, whole);
    for (int i = 0; i < SF_LARGE_CONTAINERS && in.length; i++) {
        search->wanted = large[i];
        if (large[i] && !each_in_bucket(search, in.table, large[i] % in.length, &over, 0))
            return false;
    }
    return true;
}

/* Most programs have a few containers. Where there are thousands, as with one for each request, the
 * few large ones would be met too seldom for their weight. So they are sought out, which is much
 * quicker than walking, and then visited at each turn. */
static bool visit_containers(sf_search *search, share whole)
{
    uintptr_t set = sf_static_object(search->reader, &registry);
    uintptr_t table = table_of(search->reader, set);
    if (table && sf_heap_length(search->reader, table) > SMALL_TABLE && !search->is_once)
        return visit_large_containers(search, set, whole) &&
               visit_members(
                   search, set,
                   (pass){.inner = set_of_container, .visit = visit_if_small, .part = whole});
    pass over = over_all(visit_container, whole);
    window in = take_window(search, set, MEMBERS_IN_WALK, &over.part);
    return each_in_window(search, &in, &over);
}

/* Its members are those in a span of the JVM's list that have a scope. */
static bool each_platform_owner(sf_search *search, const void *group, pass *over)
{
    const sf_range *span = group;
    sf_reader *reader = search->reader;
    sf_thread_cursor cursor = sf_thread_list_open(reader);
    for (uint64_t i = 0; i < span->begin + span->size && cursor.left > 0; i++) {
        uintptr_t thread = sf_thread_list_next(reader, &cursor);
        uintptr_t owner =
            i < span->begin ? 0 : sf_heap_handle(reader, thread + sf_vm.thread.object);
        if (scope_of(reader, owner) && !meet(search, over, owner, (uint32_t)i))
            return false;
    }
    return true;
}

static bool visit_platform_threads(sf_search *search, share part)
{
    enum { LEAST = 4 * MEMBERS_IN_WALK };
    if (!sf_class_find(search->reader, flock.class))
        return true;
    sf_thread_cursor cursor = sf_thread_list_open(search->reader);
    window in = {.length = cursor.left > 0 ? (uint64_t)cursor.left : 0};
    take_span(search, &in, at_least(part.budget, LEAST), &part);
    return visit_group(search, each_platform_owner, &in.span,
                       (pass){.visit = visit_scopes, .part = part});
}

bool sf_search_threads(sf_search *search, uint64_t turn)
{
    enum { STEPS_IN_SAMPLE = 1 << 16, STEPS_IN_ALL = 1 << 21 };
    share whole = {.turn = turn, .sweep = 1, .budget = search->budget};
    search->steps = search->is_once ? STEPS_IN_ALL : STEPS_IN_SAMPLE;
    return visit_set(search, sf_static_object(search->reader, &common_set), whole) &&
           visit_containers(search, whole) && visit_platform_threads(search, whole);
}
/* NOLINTEND(misc-no-recursion) */
