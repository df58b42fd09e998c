/* Readable names from Java and C, and names that cannot harm a report. */
#include "unit.h"

#include <stdlib.h>

#include "report/names.h"

static void assert_name(char *made, const char *expected)
{
    assert_string_equal(made, expected);
    free(made);
}

static void java_names_lose_what_differs_between_runs(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"java/util/Map$Entry", "java.util.Map$Entry.run"},
        {"a/B$1", "a.B$1.run"},
        {"a/B$$Lambda$12", "a.B$$Lambda.run"},
        {"a/B$$Lambda$12+0x00007f0a4c001208", "a.B$$Lambda.run"},
        {"a/B$$Lambda+0x000000000a040210", "a.B$$Lambda.run"},
        {"java/lang/invoke/LambdaForm$MH+0x0000000800c00400", "java.lang.invoke.LambdaForm$MH.run"},
        {"a/B$$Lambda$52.1556995360", "a.B$$Lambda.run"},
        {"a/B$$Lambda$52/1556995360", "a.B$$Lambda.run"},
        {"a/B$$Lambda$114+0x00007fc1a808a5a0.1559122513", "a.B$$Lambda.run"},
        {"a/B$$Lambda.0x800000066", "a.B$$Lambda.run"},
        {"a/B$$Lambda/0x800000066", "a.B$$Lambda.run"},
        {"a/face", "a.face.run"},
        {"Cafe0x12", "Cafe0x12.run"},
        {"12", "12.run"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_name(name_of_java_method(cases[i][0], "run"), cases[i][1]);
}

static void c_names_are_demangled(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"write", "write"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"_ZN8VMThread4loopEv", "VMThread::loop"},
        {"_ZN5Arena4growEm.constprop.0", "Arena::grow"},
        {"_ZN5StackIiE4pushEi", "Stack<int>::push"},
        {"_Znwm@plt", "operator new@plt"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"_Zbroken", "_Zbroken"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_name(name_of_c_function("/lib/libx.so", cases[i][0]), cases[i][1]);
}

static void code_without_a_symbol_is_named_after_its_library(void **state)
{
    (void)state;
    assert_name(name_of_c_function("/usr/lib/libz.so.1", NULL), "[libz.so.1]");
    assert_name(name_of_c_function("[vdso]", NULL), "[vdso]");
}

static void any_bytes_become_safe_utf8(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"plain name", "plain name"},
        {"x;y\n\033[2J\177", "x\\u003by\\u000a\\u001b[2J\\u007f"},
        {"\xc2\x9b\xe2\x80\xa8", "\\u009b\\u2028"},
        {"\xc3\xa9\xe6\x97\xa5", "\xc3\xa9\xe6\x97\xa5"},
        {"\xc0\x80", "\\u0000"},
        {"\xed\xa0\xbd\xed\xb8\x80", "\xf0\x9f\x98\x80"},
        {"\xed\xa0\xbd!", "\\ud83d!"},
        {"\xc0\xbb", "\\xc0\\xbb"}, /* ';' in more bytes than it needs */
        {"\xff\xe6\x97", "\\xff\\xe6\\x97"},
        {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"}, /* beyond Unicode */
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_name(name_made_printable(cases[i][0]), cases[i][1]);
        assert_name(name_made_printable(cases[i][1]), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(java_names_lose_what_differs_between_runs),
        cmocka_unit_test(c_names_are_demangled),
        cmocka_unit_test(code_without_a_symbol_is_named_after_its_library),
        cmocka_unit_test(any_bytes_become_safe_utf8),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
