/* Names cut to a terminal's columns. */
#include "unit.h"

#include <stdlib.h>

#include "cli/top_columns.h"

static void assert_cut(const char *name, bool is_java, int room, const char *expected)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    print_method_cut(out, name, is_java, room);
    fclose(out);
    assert_string_equal(text, expected);
    free(text);
}

static void packages_go_before_the_class_and_that_before_the_method(void **state)
{
    (void)state;
    static const struct {
        int room;
        const char *text;
    } cases[] = {{25, "java.util.HashMap.getNode"},
                 {24, "j.util.HashMap.getNode"},
                 {21, "j.u.HashMap.getNode"},
                 {18, "HashMap.getNode"},
                 {14, "…shMap.getNode"},
                 {8, "…getNode"},
                 {7, "getNode"},
                 {6, "getNo…"},
                 {1, "…"},
                 {0, ""}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_cut("java.util.HashMap.getNode", true, cases[i].room, cases[i].text);
}

static void c_functions_have_no_packages(void **state)
{
    (void)state;
    assert_cut("PhaseChaitin::Split", false, 12, "…itin::Split");
    assert_cut("inflate.part.0", false, 12, "inflate.par…");
}

static void characters_count_by_their_columns(void **state)
{
    (void)state;
    assert_cut("漢字.漢字.漢字", true, 14, "漢字.漢字.漢字");
    assert_cut("漢字.漢字.漢字", true, 13, "漢.漢字.漢字");
    assert_cut("漢字.漢字.漢字", true, 7, "….漢字");
    assert_cut("漢字.漢字.漢字", true, 2, "…");
    assert_cut("Ae\u0301e\u0301e\u0301.f", true, 4, "…e\u0301.f");
    assert_cut("a\U0001ffffb", false, 3, "a?b"); /* no character, so of no known width */
}

static void empty_parts_do_no_harm(void **state)
{
    (void)state;
    assert_cut("..pack.A.f", true, 7, "..p.A.f");
    assert_cut("Class.", true, 1, "…");
    assert_cut("", true, 1, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packages_go_before_the_class_and_that_before_the_method),
        cmocka_unit_test(c_functions_have_no_packages),
        cmocka_unit_test(characters_count_by_their_columns),
        cmocka_unit_test(empty_parts_do_no_harm),
    };
    columns_prepare();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
