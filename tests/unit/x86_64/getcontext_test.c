/* The crash reporter walks from getcontext(), which with musl is ours. */
#include "unit.h"

#include <ucontext.h>

static void context_is_that_of_the_caller(void **state)
{
    (void)state;
    ucontext_t context;
    uintptr_t sp, pc;
    getcontext(&context);
    __asm__ volatile("mov %%rsp, %0; lea (%%rip), %1" : "=r"(sp), "=r"(pc));
    const greg_t *registers = context.uc_mcontext.gregs;
    assert_int_equal(registers[REG_RSP], sp);
    assert_int_equal(registers[REG_RBP], (uintptr_t)__builtin_frame_address(0));
    assert_in_range(registers[REG_RIP], (uintptr_t)context_is_that_of_the_caller, pc);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(context_is_that_of_the_caller)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
