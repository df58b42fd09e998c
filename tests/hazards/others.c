/* A thread that moves, ends or loses its stack while it is walked. */
#include "hazards.h"

#include "native/task.h"

#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>

static Subject subject;
static sem_t orders;
static _Atomic enum { REST, SPIN, END } order;
static atomic_long laps;

__attribute__((constructor)) static void create_semaphore(void)
{
    sem_init(&orders, 0, 0);
}

void be_subject(void)
{
    getcontext(&subject.context);
    subject.thread = surefoot_current_thread();
    for (laps++; order != END; laps++)
        if (order == REST)
            REQUIRE(!sem_wait(&orders)); /* so no walk may interrupt it */
}

static void await_lap(void)
{
    for (long before = laps; laps == before;)
        sched_yield();
}

const Subject *await_subject(void)
{
    while (!laps || !sf_task_system_call(subject.thread.tid).pc)
        sched_yield();
    return &subject;
}

static void walk_subject(Result *result, unsigned options)
{
    result->end = surefoot_walk_thread(&prepare(result)->stack, subject.thread, options);
}

/* The subject wakes, and goes back to sleep in the very same place. */
static uintptr_t wake_once(uintptr_t address)
{
    on_guarded_load = NULL;
    long before = laps;
    sem_post(&orders);
    while (laps == before)
        sched_yield();
    await_subject();
    return address;
}

static uintptr_t await_spin(uintptr_t address)
{
    on_guarded_load = NULL;
    await_lap();
    return address;
}

void move_subject(void)
{
    Result truth, result;
    int64_t cpu_time = sf_task_cpu_time(await_subject()->thread.tid);
    walk_subject(&truth, 0);
    require_true(&truth);
    long nanoseconds_awake = sf_task_cpu_time(subject.thread.tid) - cpu_time;
    REPORT(nanoseconds_awake);

    on_guarded_load = wake_once;
    walk_subject(&result, 0);
    REQUIRE(result.end == SUREFOOT_END_MOVED && !result.stack.count &&
            !result.stack.java_frames_whole);

    order = SPIN;
    sem_post(&orders);
    on_guarded_load = await_spin;
    walk_subject(&result, 0);
    REQUIRE(result.end == SUREFOOT_END_MOVED);
    on_guarded_load = await_spin;
    walk_subject(&result, SUREFOOT_BUSY_IN_NATIVE);
    REQUIRE(same_stack(&result, &truth));
    walk_subject(&result, SUREFOOT_BUSY_IN_NATIVE | SUREFOOT_C_FRAMES);
    require_true(&result);
    REQUIRE(result.frames[0].type == SUREFOOT_FRAME_GAP);
}

void end_subject(void)
{
    Result result;
    surefoot_thread impostor = {await_subject()->thread.address, surefoot_current_thread().tid};
    REQUIRE(surefoot_walk_thread(&prepare(&result)->stack, impostor, 0) == SUREFOOT_END_NO_THREAD);
    impostor = (surefoot_thread){unmapped, subject.thread.tid};
    REQUIRE(surefoot_walk_thread(&result.stack, impostor, 0) == SUREFOOT_END_NO_THREAD);
    order = END;
    sem_post(&orders);
    while (sf_task_cpu_time(subject.thread.tid) >= 0)
        walk_subject(&result, SUREFOOT_C_FRAMES);
    walk_subject(&result, 0);
    long is_gone = result.end == SUREFOOT_END_NO_THREAD;
    REPORT(is_gone);
}

static long loads_to_unmap;

static void protect_subject(int protection)
{
    uintptr_t sp = (uintptr_t)subject.context.uc_mcontext.gregs[REG_RSP];
    REQUIRE(!mprotect((void *)(sp - sp % PAGE), 2 * PAGE, protection));
}

static uintptr_t unmap_in_turn(uintptr_t address)
{
    if (--loads_to_unmap == 0)
        protect_subject(PROT_NONE);
    return address;
}

/* As if the thread ended in the middle of a walk from a context, at each point in turn. */
void unmap_subject(void)
{
    Result truth, result;
    const unsigned options = SUREFOOT_OTHER_THREAD | SUREFOOT_C_FRAMES;
    walk(&truth, &await_subject()->context, options);
    require_true(&truth);
    long broken_walks = 0;
    on_guarded_load = unmap_in_turn;
    for (long turn = 1; loads_to_unmap <= 0; turn++) {
        loads_to_unmap = turn;
        walk(&result, &subject.context, options);
        protect_subject(PROT_READ | PROT_WRITE);
        REQUIRE(result.end != SUREFOOT_END_ROOT || same_stack(&result, &truth));
        broken_walks += result.end != SUREFOOT_END_ROOT;
    }
    on_guarded_load = NULL;
    REPORT(broken_walks);
}
