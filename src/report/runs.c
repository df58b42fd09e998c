#include "report/runs.h"

#include "common/room.h"

static bool add_length(struct runs *runs, struct run_length length)
{
    if (runs->count == 0)
        runs->common_length = length;
    if (!runs->length_capacity && length.count == runs->common_length.count &&
        length.span_us == runs->common_length.span_us)
        return true;
    size_t filled = runs->length_capacity ? runs->count : 0;
    if (!make_room(&runs->lengths, &runs->length_capacity, runs->count + 1, sizeof length))
        return false;
    while (filled < runs->count)
        runs->lengths[filled++] = runs->common_length;
    runs->lengths[filled] = length;
    return true;
}

bool runs_add(struct runs *runs, const struct run *run)
{
    if (runs->count == UINT32_MAX || run->thread > UINT32_MAX / RUN_STATES ||
        !make_room(&runs->starts, &runs->start_capacity, runs->count + 1, sizeof *runs->starts) ||
        !add_length(runs, (struct run_length){run->count, run->span_us}))
        return false;
    runs->starts[runs->count++] =
        (struct run_start){run->stack, run->thread * RUN_STATES + run->state, run->time_ns};
    return true;
}

void runs_multiply(struct runs *runs, uint64_t factor)
{
    runs->common_length.count *= factor;
    for (size_t i = 0; runs->lengths && i < runs->count; i++)
        runs->lengths[i].count *= factor;
}

void runs_clear(struct runs *runs)
{
    free(runs->starts);
    free(runs->lengths);
    *runs = (struct runs){0};
}

/* A stable counting sort, by stack or else by thread and state. `from` is NULL for the runs' own
 * order. Returns where each key's indexes begin. */
static uint32_t *sort_by(const struct runs *runs, bool by_stack, size_t key_count,
                         const uint32_t *from, uint32_t *to)
{
    uint32_t *firsts = calloc(key_count + 1, sizeof *firsts);
    if (!firsts)
        return NULL;
    for (size_t i = 0; i < runs->count; i++)
        firsts[by_stack ? runs->starts[i].stack : runs->starts[i].who]++;
    for (size_t key = 0; key < key_count; key++)
        firsts[key + 1] += firsts[key];
    for (size_t i = runs->count; i-- > 0;) {
        uint32_t index = from ? from[i] : (uint32_t)i;
        to[--firsts[by_stack ? runs->starts[index].stack : runs->starts[index].who]] = index;
    }
    return firsts;
}

bool runs_group(const struct runs *runs, size_t stack_count, size_t thread_count,
                struct run_groups *groups)
{
    uint32_t *by_who = calloc(runs->count + 1, sizeof *by_who);
    *groups = (struct run_groups){.indexes = calloc(runs->count + 1, sizeof *groups->indexes)};
    uint32_t *whos = by_who && groups->indexes
                         ? sort_by(runs, false, thread_count * RUN_STATES, NULL, by_who)
                         : NULL;
    if (whos)
        groups->firsts = sort_by(runs, true, stack_count, by_who, groups->indexes);
    free(whos);
    free(by_who);
    return groups->firsts != NULL;
}

void run_groups_clear(struct run_groups *groups)
{
    free(groups->indexes);
    free(groups->firsts);
}
