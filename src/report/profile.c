/* A profile's stacks, and the samples of each. */
#include "report/profile.h"

#include <string.h>

#include "common/room.h"
#include "report/profile_names.h"

struct profile *profile_new(void)
{
    struct profile *profile = calloc(1, sizeof *profile);
    if (profile && profile_begin_names(profile))
        return profile;
    profile_free(profile);
    return NULL;
}

void profile_free(struct profile *profile)
{
    for (struct profile *next; profile; profile = next) {
        next = profile->next;
        profile_free_names(profile);
        call_tree_clear(&profile->tree);
        runs_clear(&profile->runs);
        free(profile->stacks);
        free(profile->stack_states);
        free(profile->path);
        free(profile);
    }
}

size_t profile_stack_count(const struct profile *profile)
{
    return profile->stack_count;
}

/* Comes first, so that the tree never has a stack that the list lacks. */
static bool make_room_for_stack(struct profile *profile, size_t depth)
{
    size_t count = profile->stack_count + 1;
    return make_room(&profile->path, &profile->path_capacity, depth, sizeof(void *)) &&
           make_room(&profile->stacks, &profile->stack_capacity, count, sizeof *profile->stacks) &&
           (profile->event != JFR_WALL ||
            make_room(&profile->stack_states, &profile->state_capacity, count,
                      sizeof *profile->stack_states));
}

struct profile_stack *profile_stack(struct profile *profile, struct stack_start start,
                                    uint32_t *frames, size_t count)
{
    size_t depth = start.depth + count;
    bool is_incomplete =
        start.depth ? start.is_incomplete : profile->frames[frames[0]]->marks_incomplete;
    uint32_t node = make_room_for_stack(profile, depth)
                        ? call_tree_add(&profile->tree, start.node, frames, count)
                        : 0;
    if (!node)
        return NULL;
    size_t index = profile->tree.nodes[node].label - CALL_TREE_END;
    if (index == profile->stack_count) {
        profile->stacks[profile->stack_count++] = (struct profile_stack){
            .depth = (uint32_t)depth, .is_incomplete = is_incomplete, .last_node = node};
        if (profile->event == JFR_WALL)
            memset(profile->stack_states[index], 0, sizeof *profile->stack_states);
    }
    return &profile->stacks[index];
}

const struct profile_frame **profile_frames_of(const struct profile *profile,
                                               const struct profile_stack *stack, size_t shared)
{
    const struct call_node *nodes = profile->tree.nodes, *node = &nodes[stack->last_node];
    for (size_t i = stack->depth; i > shared; i--) {
        node = &nodes[node->parent];
        profile->path[i - 1] = profile->frames[node->label];
    }
    return profile->path;
}

void profile_count(struct profile *profile, struct profile_stack *stack,
                   struct profile_thread *thread, unsigned state, uint64_t samples)
{
    profile->samples += samples;
    profile->samples_in[state] += samples;
    stack->samples += samples;
    if (profile->event == JFR_WALL)
        profile->stack_states[profile_index_of(profile, stack)][state] += samples;
    thread->samples_in[state] += samples;
    if (stack->is_incomplete)
        profile->incomplete_samples += samples;
}

static void multiply_states(uint64_t samples_in[PROFILE_STATE_COUNT], uint64_t factor)
{
    for (size_t state = 0; state < PROFILE_STATE_COUNT; state++)
        samples_in[state] *= factor;
}

static void multiply_samples(struct profile *profile, uint64_t factor)
{
    profile->samples *= factor;
    profile->incomplete_samples *= factor;
    multiply_states(profile->samples_in, factor);
    runs_multiply(&profile->runs, factor);
    for (size_t i = 0; i < profile->stack_count; i++) {
        profile->stacks[i].samples *= factor;
        if (profile->event == JFR_WALL)
            multiply_states(profile->stack_states[i], factor);
    }
    for (size_t i = 0; i < profile_thread_count(profile); i++)
        multiply_states(profile->threads[i]->samples_in, factor);
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

uint64_t profile_admit_interval(struct profile *profile, uint64_t interval_ns)
{
    uint64_t old = profile->samples ? profile->facts.interval_ns : interval_ns;
    uint64_t common = greatest_common_divisor(old, interval_ns);
    profile->facts.interval_ns = common;
    if (old == interval_ns)
        return 1;
    profile->joins_intervals = true;
    if (common != old)
        multiply_samples(profile, old / common);
    return interval_ns / common;
}

void profile_add_facts(struct profile *profile, const struct profile_facts *facts)
{
    struct profile_facts *sum = &profile->facts;
    sum->interval_ns = facts->interval_ns;
    sum->tick_ns = facts->tick_ns;
    sum->jvms += facts->jvms;
    sum->cpu_ns += facts->cpu_ns;
    sum->walks += facts->walks;
    sum->walk_ns += facts->walk_ns;
    sum->perf_threads += facts->perf_threads;
    sum->timer_threads += facts->timer_threads;
    sum->other_threads += facts->other_threads;
    sum->unsampled_threads += facts->unsampled_threads;
    sum->samples_over_memory_limit += facts->samples_over_memory_limit;
}

bool profile_any_has_samples(const struct profile *chain)
{
    while (chain && chain->samples == 0)
        chain = chain->next;
    return chain != NULL;
}

struct event_list profile_events_listed(const struct profile *chain)
{
    unsigned events = 0;
    for (; chain; chain = chain->next)
        events |= 1U << chain->event;
    return events_listed(events);
}
