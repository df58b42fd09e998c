#include "agent/recorder.h"

#include "agent/entering.h"
#include "agent/identity.h"
#include "common/clocks.h"
#include "hotspot/collector.h"
#include "hotspot/thread.h"

bool recorder_create(struct recorder *recorder, size_t memory_limit, uint32_t depth)
{
    recorder->depth = depth;
    bool has_workspaces = workspaces_create(&recorder->workspaces, depth);
    return recording_create(&recorder->recording, memory_limit) && has_workspaces;
}

void recorder_destroy(struct recorder *recorder)
{
    recording_destroy(&recorder->recording);
    workspaces_destroy(&recorder->workspaces);
}

/* A thread that the JVM has called out of could not go on in a pause anyway. */
static bool waits_a_little(const struct interruption *place, unsigned *waits)
{
    enum { MOST_WAITS = 2000, WAIT_NS = 500000 };
    if (place->ucontext || (*waits)++ >= MOST_WAITS)
        return false;
    sleep_ns(WAIT_NS);
    return true;
}

static surefoot_end walk_own_stack(struct recorder *recorder, struct workspace *workspace,
                                   const struct thread_tag *tag, const struct interruption *place,
                                   surefoot_stack *walk, uint64_t start_ns)
{
    for (unsigned waits = 0;;) {
        uint64_t pauses = place->ucontext ? 0 : sf_collector_pauses();
        surefoot_end end = surefoot_walk(walk, place->ucontext, WALK_OPTIONS | recorder->options);
        if (waits == 0 && end != SUREFOOT_END_NOT_READY) {
            recorder->recording.walk_ns += clock_ns(CLOCK_MONOTONIC) - start_ns;
            recorder->recording.walks++;
        }
        surefoot_thread self = {0};
        if (walk->kind == SUREFOOT_THREAD_JAVA)
            self = (surefoot_thread){sf_current_thread_address(), tag->tid};
        if (identify(recorder, workspace, tag, self, walk->is_virtual) || place->ucontext ||
            (pauses % 2 == 0 && pauses == sf_collector_pauses()) || !waits_a_little(place, &waits))
            return end;
    }
}

/* The JVM's way to its call of us says nothing about the program. */
static size_t frames_of_jvm(const surefoot_stack *walk)
{
    size_t count = 0;
    while (count < walk->count && walk->frames[count].type >= SUREFOOT_FRAME_C &&
           !is_gap_of_java(&walk->frames[count]))
        count++;
    return count;
}

static void walk_and_count(struct recorder *recorder, struct entering *to,
                           const struct thread_tag *tag, const struct interruption *place,
                           struct recorded_sample *samples, size_t count)
{
    struct workspace *workspace = to->workspace;
    surefoot_stack walk = {.frames = workspace->frames, .capacity = recorder->depth};
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    surefoot_end end = walk_own_stack(recorder, workspace, tag, place, &walk, now);
    if (end == SUREFOOT_END_NOT_READY)
        return; /* the profile starts when the walker does */
    to->skipped = place->ucontext ? 0 : frames_of_jvm(&walk);
    entry_id thread = intern_thread(to->generation, &workspace->tag, workspace->labels);
    entry_id class =
        place->class_name ? generation_intern_text(to->generation, place->class_name) : 0;
    entry_id stack = intern_stack(to, &walk, end);
    for (struct recorded_sample *sample = samples; sample < samples + count; sample++) {
        sample->time_ns = sample->time_ns ? sample->time_ns : now;
        sample->thread = thread;
        sample->stack = stack;
        sample->class = class;
        if (!sample->amount || !recording_add(&recorder->recording, to->generation, sample))
            sample->stack = 0;
    }
}

bool recorder_sample(struct recorder *recorder, const struct thread_tag *tag,
                     const struct interruption *place, struct recorded_sample *samples,
                     size_t count)
{
    struct recording *recording = &recorder->recording;
    struct workspace *workspace;
    for (unsigned waits = 0; !(workspace = workspace_borrow(&recorder->workspaces));) {
        if (waits_a_little(place, &waits))
            continue;
        for (size_t i = 0; i < count; i++)
            recording->lost[LOST_NO_WORKSPACE][samples[i].event] += samples[i].amount;
        return false;
    }
    struct entering to = {
        .generation = recording_enter(recording), .workspace = workspace, .is_own_stack = true};
    if (place->kernel_stacks)
        to.kernel_depth =
            kernel_stacks_draw(place->kernel_stacks, place->ucontext, workspace->kernel_pcs);
    walk_and_count(recorder, &to, tag, place, samples, count);
    recording_leave(recording, to.generation);
    workspace_return(workspace);
    return true;
}
