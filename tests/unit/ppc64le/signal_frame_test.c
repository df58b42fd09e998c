/* Signal frames as the kernel's arch/powerpc/kernel/signal_64.c lays them out, which qemu does not.
 */
#include "unit.h"

#include "arch/signal_frame.h"

enum { CALLERS_FRAME = 128, KERNELS_CONTEXT = 1696, BEFORE_POINTERS = 48 };

static void with_one_context_or_two(void **state)
{
    (void)state;
    for (uintptr_t contexts = 1; contexts <= 2; contexts++) {
        uintptr_t stack[1024] = {0};
        uintptr_t sp = (uintptr_t)stack, context = sp + CALLERS_FRAME;
        uintptr_t *pointers = (uintptr_t *)(context + contexts * KERNELS_CONTEXT + BEFORE_POINTERS);
        stack[(CALLERS_FRAME + offsetof(ucontext_t, uc_mcontext.regs)) / SF_WORD] =
            context + SF_CONTEXT_SLOT(0);
        pointers[0] = (uintptr_t)(pointers + 2);
        pointers[1] = context;
        sf_reader reader = {.window = {sp, sizeof stack}};
        assert_int_equal(sf_signal_context(&reader, sp), context);
        assert_int_equal(sf_signal_context(&reader, context), context); /* after the pop */
        assert_int_equal(sf_signal_info(&reader, context), pointers[0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(with_one_context_or_two)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
