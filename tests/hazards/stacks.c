/* Walks with little stack to spare. */
#include "hazards.h"

#include <alloca.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { PAINT = 0xa5, AREA = 1 << 16, OWN_FRAMES = 512 };

static Result result;
static _Alignas(64) unsigned char static_area[AREA];
static unsigned char *area = static_area;

static void walk_and_fault(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)info;
    walk_into_fault(unmapped);
    walk(&result, context, SUREFOOT_C_FRAMES | SUREFOOT_UNCACHED);
}

static size_t unpainted(void)
{
    size_t painted = 0;
    while (painted < AREA && area[painted] == PAINT)
        painted++;
    return AREA - painted;
}

/* The stack is the top of a painted area, so nothing but the paint shows an overrun. Returns how
 * much of it the signal used. */
static size_t signal_on_stack(size_t size, int flags, void (*handler)(int, siginfo_t *, void *))
{
    memset(area, PAINT, AREA);
    stack_t alternate = {.ss_sp = area + AREA - size, .ss_size = size, .ss_flags = flags};
    REQUIRE(size < AREA && !sigaltstack(&alternate, NULL));
    handle(SIGUSR1, handler, SA_ONSTACK);
    raise(SIGUSR1);
    REQUIRE(!sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL));
    return unpainted();
}

static size_t smallest_stack(void)
{
    return (size_t)sysconf(_SC_MINSIGSTKSZ) + OWN_FRAMES + SUREFOOT_STACK_BYTES;
}

void use_small_stacks(void)
{
    enum { AUTODISARM = (int)(1U << 31), STEP = 256, LARGEST = AREA / 2 };
    long stacks = 0, stacks_with_faults = 0;
    for (size_t size = smallest_stack(); size < LARGEST; size += STEP, stacks++) {
        guarded_loads = 0;
        REQUIRE(signal_on_stack(size, stacks % 2 ? AUTODISARM : 0, walk_and_fault) <= size);
        stacks_with_faults += guarded_loads > 0;
        require_true(&result);
    }
    REPORT(stacks), REPORT(stacks_with_faults);
}

void use_local_stack(void)
{
    _Alignas(64) unsigned char local[AREA];
    area = local;
    guarded_loads = 0;
    REQUIRE(signal_on_stack(smallest_stack(), 0, walk_and_fault) <= smallest_stack());
    area = static_area;
    REPORT(guarded_loads);
    require_true(&result);
}

static void do_nothing(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)info, (void)context;
}

void measure_stack(void)
{
    size_t by_kernel = signal_on_stack(smallest_stack(), 0, do_nothing);
    size_t by_walk = signal_on_stack(smallest_stack(), 0, walk_and_fault) - by_kernel;
    REPORT(by_walk);
}

/* The JVM's guard pages are at the low end of the stack. */
static uintptr_t lowest_usable_address(void)
{
    int ends[2];
    REQUIRE(!pipe(ends));
    uintptr_t page = (uintptr_t)ends - (uintptr_t)ends % PAGE;
    while (write(ends[1], (void *)(page - PAGE), 1) == 1)
        page -= PAGE;
    close(ends[0]), close(ends[1]);
    return page;
}

__attribute__((noinline)) static void fault_with_room(uintptr_t lowest, size_t room)
{
    volatile char *filler = alloca((uintptr_t)__builtin_frame_address(0) - lowest - room);
    *filler = 0;
    walk_into_fault(unmapped);
}

static long rooms, rooms_with_faults;

static void *approach_guard_pages(void *unused)
{
    enum { STEP = 128, LARGEST = 32 << 10 };
    uintptr_t lowest = lowest_usable_address();
    for (size_t room = OWN_FRAMES + SUREFOOT_STACK_BYTES; room < LARGEST; room += STEP, rooms++) {
        guarded_loads = 0;
        fault_with_room(lowest, room);
        rooms_with_faults += guarded_loads > 0;
    }
    return unused;
}

void near_overflow(void)
{
    pthread_t foreign;
    approach_guard_pages(NULL);
    REQUIRE(!pthread_create(&foreign, NULL, approach_guard_pages, NULL));
    REQUIRE(!pthread_join(foreign, NULL));
    REPORT(rooms), REPORT(rooms_with_faults);
}
