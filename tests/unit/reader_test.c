/* Guarded loads, in each of the situations that decide how a fault is caught. */
#include "unit.h"

#include "safe/fault.h"
#include "safe/reader.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE ((size_t)getpagesize())

static uintptr_t hole;      /* a page with no access, after a readable one */
static uintptr_t truncated; /* a mapping past the end of its file, which gives SIGBUS */

static int map_pages(void **state)
{
    (void)state;
    char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < PAGE; i++)
        pages[i] = (char)i;
    hole = (uintptr_t)pages + PAGE;
    truncated = (uintptr_t)mmap(NULL, PAGE, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
    return mprotect(pages + PAGE, PAGE, PROT_NONE);
}

static void check_reads(unsigned expected_method)
{
    sigset_t before = {0};
    sigset_t after = {0};
    sigprocmask(SIG_BLOCK, NULL, &before);
    errno = EDOM;
    sf_reader reader = {0};
    assert_int_equal(sf_read(&reader, hole - 11, 8), 0xfcfbfaf9f8f7f6f5);
    assert_int_equal(sf_read(&reader, hole - 3, 3), 0xfffefd);
    assert_int_equal(reader.faults, 0);
    assert_int_equal(sf_read_past_clear(&reader, hole - 256, 512, 0), 256);
    assert_int_equal(sf_read_past_clear(&reader, hole - 256, 512, 0x40), 0x40);
    assert_int_equal(sf_read_past_clear(&reader, hole - 256, 20, 0x40), 16);
    const uintptr_t unreadable[] = {hole - 3, hole, truncated, 8, 0xdeadbeefdeadbee8};
    for (unsigned i = 0; i < sizeof unreadable / sizeof *unreadable; i++) {
        assert_int_equal(sf_read(&reader, unreadable[i], 4), 0);
        assert_int_equal(reader.faults, i + 1);
    }
    assert_int_equal(reader.method, expected_method);
    sf_reader_close(&reader);
    assert_int_equal(errno, EDOM);
    sigprocmask(SIG_BLOCK, NULL, &after);
    assert_memory_equal(&before, &after, sizeof before);
}

/* cmocka puts its own handlers in place for each test, so each installs ours again. */
static void with_our_handler(void **state)
{
    (void)state;
    sf_fault_install(NULL);
    check_reads(SF_GUARDED);
}

static void with_every_signal_blocked(void **state)
{
    (void)state;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sf_fault_install(NULL);
    sigprocmask(SIG_BLOCK, &all, &before);
    check_reads(SF_GUARDED);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static void with_another_handler_on_top(void **state)
{
    (void)state;
    if (sf_syscall(SYS_process_vm_readv, getpid(), 0, 0, 0, 0, 0) == -ENOSYS)
        skip(); /* an emulator */
    sf_fault_install(NULL);
    signal(SIGBUS, _exit);
    check_reads(SF_KERNEL_CHECKED);
}

static void window_needs_no_arming(void **state)
{
    (void)state;
    sf_fault_install(NULL);
    sf_reader reader = {.window = {hole - PAGE, PAGE}};
    assert_int_equal(sf_read(&reader, hole - PAGE + 1, 2), 0x0201);
    assert_int_equal(reader.method, SF_UNARMED);
    assert_int_equal(sf_read(&reader, hole - 1, 2), 0);
    assert_int_equal(reader.faults, 1);
}

static sigjmp_buf escape;

static void jump_out(int signo)
{
    siglongjmp(escape, signo);
}

static void other_faults_are_passed_on(void **state)
{
    (void)state;
    signal(SIGSEGV, jump_out);
    sf_fault_install(NULL);
    if (sigsetjmp(escape, 1) == 0)
        fail_msg("read %d", *(volatile char *)hole);
}

static void kernel_compares_only_what_is_there(void **state)
{
    (void)state;
    assert_true(sf_kernel_finds(hole - 4, 0xfffefdfc));
    assert_false(sf_kernel_finds(hole - 4, 0xfffefd00));
    assert_false(sf_kernel_finds(hole, 0) || sf_kernel_finds(truncated, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_our_handler),
        cmocka_unit_test(with_every_signal_blocked),
        cmocka_unit_test(with_another_handler_on_top),
        cmocka_unit_test(kernel_compares_only_what_is_there),
        cmocka_unit_test(window_needs_no_arming),
        cmocka_unit_test(other_faults_are_passed_on),
    };
    return cmocka_run_group_tests(tests, map_pages, NULL);
}
