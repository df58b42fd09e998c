/* Each way in which a code heap block is reused while the old compile id stays in memory. */
#include "unit.h"

#include "hotspot/code_cache.h"

enum { SEGMENT_SHIFT = 7, COMPILE_ID = 435, NMETHOD_HEADER = 376, STUB_HEADER = 104 };

typedef struct {
    uint64_t segments, used;
    int32_t header_size, compile_id;
    uint64_t rest;
} block;

static bool is_same(block heap)
{
    uintptr_t pc = (uintptr_t)&heap + (5 << SEGMENT_SHIFT);
    return sf_nmethod_is_same((uintptr_t)&heap.header_size, pc, COMPILE_ID);
}

static void only_the_same_nmethod_counts(void **state)
{
    (void)state;
    sf_vm.heap_block.size = offsetof(block, header_size);
    sf_vm.heap_block.used = offsetof(block, used);
    sf_vm.blob.header_size = (sf_field){0, sizeof(int32_t)};
    sf_vm.nmethod.compile_id = sizeof(int32_t);
    sf_vm.nmethod.size = NMETHOD_HEADER;
    sf_code_cache_of_vm.segment_shift = SEGMENT_SHIFT;

    assert_true(is_same((block){6, 1, NMETHOD_HEADER, COMPILE_ID, 0}));
    assert_false(is_same((block){6, 0, NMETHOD_HEADER, COMPILE_ID, 0}));     /* freed */
    assert_false(is_same((block){6, 1, NMETHOD_HEADER, COMPILE_ID + 1, 0})); /* another nmethod */
    assert_false(is_same((block){6, 1, STUB_HEADER, COMPILE_ID, 0})); /* a stub or a buffer */
    assert_false(
        is_same((block){5, 1, NMETHOD_HEADER, COMPILE_ID, 0})); /* shorter, not yet built */
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_same_nmethod_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
