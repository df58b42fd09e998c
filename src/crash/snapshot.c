#include "crash/snapshot.h"

#include <sched.h>
#include <stdlib.h>

#include "agent/contents.h"
#include "agent/handler.h"
#include "agent/observer.h"
#include "agent/sampler.h"
#include "agent/tasks.h"
#include "agent/tick_timer.h"
#include "common/clocks.h"
#include "common/files.h"

enum { DEPTH = 16384 };

struct witness {
    surefoot_thread handle;
    struct thread_tag tag;
    int timer;
    bool has_timer;
    atomic_bool is_taken; /* by whoever walks it */
};

/* A handler announces itself in `running` before it looks at `is_open`. See gate.c. */
static struct {
    struct snapshot *snapshot;
    struct witness *all; /* by tid */
    size_t count;
    atomic_size_t missing;
    atomic_bool is_open;
    atomic_uint running;
} call;

static surefoot_thread *handles;
static size_t handle_count;

bool snapshot_open(struct snapshot *snapshot, size_t memory_limit)
{
    *snapshot = (struct snapshot){.recorder.options = SUREFOOT_ASLEEP_IN_JAVA};
    snapshot->generation = snapshot->recorder.recording.generations;
    return recorder_create(&snapshot->recorder, memory_limit, DEPTH);
}

void snapshot_close(struct snapshot *snapshot)
{
    symbol_cache_clear(&snapshot->symbols);
    recorder_destroy(&snapshot->recorder);
    free(snapshot->samples);
}

void snapshot_tag(surefoot_thread thread, struct thread_tag *tag)
{
    *tag = (struct thread_tag){.tid = thread.tid};
    tag->java_id = surefoot_thread_name(thread, tag->name, sizeof tag->name);
    int tasks = tag->java_id ? -1 : tasks_open();
    if (tasks >= 0)
        task_name(tasks, thread.tid, tag->name);
    close_if_open(&tasks);
}

static void add_task(pid_t tid)
{
    if (handle_count < 2 * (size_t)MAX_THREADS)
        handles[handle_count++] = (surefoot_thread){0, tid};
}

/* Of two handles of one thread, the JVM's comes first. */
static int compare_handles(const void *left, const void *right)
{
    const surefoot_thread *a = left, *b = right;
    return a->tid != b->tid ? a->tid - b->tid : !a->address - !b->address;
}

static void list_handles(void)
{
    handles = calloc(2 * (size_t)MAX_THREADS, sizeof *handles);
    handle_count = 0;
    if (!handles)
        return;
    size_t count = surefoot_list_threads(handles, MAX_THREADS);
    handle_count = count < MAX_THREADS ? count : MAX_THREADS;
    int tasks = tasks_open();
    tasks_visit(tasks, add_task);
    close_if_open(&tasks);
    qsort(handles, handle_count, sizeof *handles, compare_handles);
}

static void list_witnesses(pid_t left_out)
{
    list_handles();
    pid_t self = surefoot_current_thread().tid;
    call.all = calloc(handle_count + 1, sizeof *call.all);
    call.count = 0;
    for (size_t i = 0; call.all && i < handle_count; i++) {
        pid_t tid = handles[i].tid;
        if (tid == self || tid == left_out || (i > 0 && tid == handles[i - 1].tid))
            continue;
        call.all[call.count].handle = handles[i];
        snapshot_tag(handles[i], &call.all[call.count++].tag);
    }
    call.missing = call.count;
    free(handles);
}

static int compare_with_tid(const void *tid, const void *witness)
{
    return *(const pid_t *)tid - ((const struct witness *)witness)->handle.tid;
}

static struct witness *find_witness(pid_t tid)
{
    return bsearch(&tid, call.all, call.count, sizeof *call.all, compare_with_tid);
}

static void settle(struct witness *witness, bool is_heard)
{
    call.missing -= is_heard;
    witness->is_taken = is_heard;
}

static void on_tick(const void *ucontext)
{
    call.running++;
    struct witness *witness = call.is_open ? find_witness(surefoot_current_thread().tid) : NULL;
    if (witness && !atomic_exchange(&witness->is_taken, true))
        settle(witness, recorder_sample(&call.snapshot->recorder, &witness->tag,
                                        &(struct interruption){.ucontext = ucontext},
                                        &(struct recorded_sample){.amount = 1}, 1));
    void (*hold)(void) = witness && witness->is_taken ? call.snapshot->hold : NULL;
    call.running--;
    if (hold)
        hold();
}

/* True if it has given its stack, or has ended. One that only waits for a CPU shows no C frames
 * from outside, so that is the last resort. */
static bool observe(struct witness *witness)
{
    struct snapshot *snapshot = call.snapshot;
    struct recorded_sample sample = {.amount = 1};
    surefoot_end end = recorder_observe(&snapshot->recorder, snapshot->generation, &witness->tag,
                                        witness->handle, &sample, &(struct look){0});
    bool has_stack = !found_no_stack(end) && (sample.state != JFR_RUNNING || !call.is_open);
    if (has_stack)
        recording_add(&snapshot->recorder.recording, snapshot->generation, &sample);
    return has_stack || end == SUREFOOT_END_NO_THREAD;
}

static void ask(struct witness *witness, const struct sigevent *event)
{
    if (atomic_exchange(&witness->is_taken, true))
        return;
    bool is_heard = observe(witness);
    settle(witness, is_heard);
    if (is_heard || witness->has_timer)
        return;
    witness->has_timer = tick_timer_create(&witness->timer, witness->handle.tid, *event);
    if (witness->has_timer)
        tick_timer_start(witness->timer);
}

/* It gives up when nobody has answered for a while, as a thread that blocks signals never will. */
static void ask_until_heard(void)
{
    enum { PAUSE_NS = 2 * NS_PER_MS, SILENCE_NS = 500 * NS_PER_MS, LIMIT_NS = 2 * NS_PER_SECOND };
    struct sigevent event = handler_lend_signal(on_tick);
    uint64_t start = clock_ns(CLOCK_MONOTONIC);
    for (uint64_t now = start, last_answer = start;
         call.missing && now - last_answer < SILENCE_NS && now - start < LIMIT_NS;) {
        size_t missing = call.missing;
        for (size_t i = 0; i < call.count; i++)
            ask(&call.all[i], &event);
        if (call.missing)
            sleep_ns(PAUSE_NS);
        now = clock_ns(CLOCK_MONOTONIC);
        last_answer = call.missing < missing ? now : last_answer;
    }
}

/* Those that are left may be computing in native code with signals blocked. */
static void conclude(struct witness *witness)
{
    struct snapshot *snapshot = call.snapshot;
    if (witness->has_timer)
        tick_timer_delete(witness->timer);
    if (!witness->is_taken && !observe(witness))
        snapshot->samples[snapshot->count++] = (struct recorded_sample){
            .thread = generation_intern_thread(snapshot->generation, &witness->tag)};
}

void snapshot_take(struct snapshot *snapshot, pid_t left_out)
{
    call.snapshot = snapshot;
    list_witnesses(left_out);
    snapshot->samples = calloc(call.count + 1, sizeof *snapshot->samples);
    if (snapshot->samples) {
        call.is_open = true;
        ask_until_heard();
        call.is_open = false;
        while (call.running > 0)
            sched_yield();
        snapshot->recorder.options |= SUREFOOT_BUSY_IN_NATIVE;
        for (size_t i = 0; i < call.count; i++)
            conclude(&call.all[i]);
        for (struct recorded_sample *s = take_oldest_first(snapshot->generation); s; s = s->next)
            snapshot->samples[snapshot->count++] = *s;
    }
    free(call.all);
}
