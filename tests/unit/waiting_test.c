/* Of a thread in a system call, the kernel tells only the pc and sp. A walk from those two must
 * give the functions that a walk with every register gives. */
#include "unit.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "native/eh_frame.h"
#include "native/module.h"
#include "safe/fault.h"
#include "walk/start.h"

enum { DEPTH = 4 };

static uintptr_t with_all[DEPTH], with_two[DEPTH];

static void walk(const char *context, sf_arrival arrival, uintptr_t functions[DEPTH])
{
    surefoot_frame frames[DEPTH] = {0};
    sf_walker w;
    sf_walker_open(&w, &(surefoot_stack){.frames = frames, .capacity = DEPTH}, SUREFOOT_C_FRAMES);
    sf_anchor first = {.pc = *(const uintptr_t *)(context + SF_CONTEXT_PC),
                       .sp = *(const uintptr_t *)(context + SF_CONTEXT_SP)};
    if (arrival == SF_INTERRUPTED) {
        w.context = (uintptr_t)context;
        first.fp = *(const uintptr_t *)(context + SF_CONTEXT_FP);
    }
    sf_move_to_noted(&w, first, arrival);
    sf_walker_run(&w);
    for (int i = 0; i < DEPTH; i++)
        functions[i] = sf_function_at(&w.source.reader, frames[i].address - 1);
    sf_reader_close(&w.source.reader);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    walk(context, SF_INTERRUPTED, with_all);
    walk(context, SF_RETURN, with_two);
}

static const sigset_t none;

static __attribute__((noinline)) long leaf(void)
{
    enum { KERNEL_SET_BYTES = 8 };
    return sf_syscall(SYS_rt_sigsuspend, (long)&none, KERNEL_SET_BYTES, 0, 0, 0, 0);
}

/* The sums keep these from being tail calls. */
static __attribute__((noinline)) long caller_of_leaf(void)
{
    return leaf() + 1;
}

static long in_own_leaf(void)
{
    return caller_of_leaf() + 1;
}

static long in_sigsuspend(void)
{
    return sigsuspend(&none) + 1;
}

static long in_ppoll(void)
{
    return ppoll(NULL, 0, NULL, &none) + 1;
}

/* The signal is blocked, so it comes only within the system call that unblocks it. */
static void check(void **state)
{
    sf_fault_install(NULL); /* cmocka sets handlers of its own for each test */
    long (*volatile wait)(void) = *state;
    if (wait != in_own_leaf)
        skip_if_libc_has_no_unwind_table();
    assert_int_equal(raise(SIGUSR1), 0);
    assert_true(wait() <= 0);
    for (int i = 0; i < DEPTH; i++) {
        assert_int_not_equal(with_all[i], 0);
        assert_int_equal(with_two[i], with_all[i]);
    }
}

static void *idle(void *nothing)
{
    return nothing;
}

int main(void)
{
    sf_modules_init(main);
    pthread_t other; /* with one thread alone, glibc takes a shorter way to the kernel */
    if (pthread_create(&other, NULL, idle, NULL) != 0 || pthread_join(other, NULL) != 0)
        return 1;
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    sigaddset(&action.sa_mask, SIGUSR1);
    sigaction(SIGUSR1, &action, NULL);
    sigprocmask(SIG_BLOCK, &action.sa_mask, NULL);
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(check, in_own_leaf),
                                       cmocka_unit_test_prestate(check, in_sigsuspend),
                                       cmocka_unit_test_prestate(check, in_ppoll)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
