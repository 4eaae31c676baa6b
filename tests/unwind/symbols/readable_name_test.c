/* Symbols become the names that stand in the source. */
#include "unit.h"
#include "unwind/symbols/readable_name.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(const char *symbol, const char *expected)
{
    char *name = name_of_function(symbol);
    assert_string_equal(name, expected);
    free(name);
}

static void cxx_and_both_rust_schemes_are_demangled(void **state)
{
    check("_Znwm", "operator new(unsigned long)");
    check("_ZN4shop6Basket7dearestEi.cold", "shop::Basket::dearest(int)");
    check("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write");
    check("_ZN3app4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE.llvm.42",
          "app::main::{{closure}}");
    check(
        "_ZN60_$LT$alloc..string..String$u20$as$u20$core..fmt..Display$GT$3fmt17h0123456789abcdefE",
        "<alloc::string::String as core::fmt::Display>::fmt");
    check("_RNvNtCs1234_7mycrate3foo3bar.warm", "mycrate::foo::bar");
    check("_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar");
}

static void versions_and_clone_suffixes_go(void **state)
{
    check("fopen@@GLIBC_2.2.5", "fopen");
    check("parse.isra.0.constprop.12.cold", "parse");
}

static void other_names_stay_as_they_are(void **state)
{
    static const char *const names[] = {
        "",
        "i",
        "_Z",
        "_start",
        ".cold",
        "main.init.0",
        "runtime.main.func1",
        "JS:*f /a/@scope/b.js:1:2",
        "void Main.part(int)",
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        check(names[i], names[i]);
}

static void stripping_leaves_a_prefix_that_cannot_be_stripped_again(void **state)
{
    static const char *const pieces[] = {"f", ".", "7", ".cold", ".part.", ".llvm.", "@", "_Z"};
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[64] = "", *end = text;
        for (int count = rand_r(&seed) % 8; count > 0; count--)
            end = stpcpy(end, pieces[rand_r(&seed) % (sizeof pieces / sizeof *pieces)]);
        char *symbol = strdup(text); /* of the exact size, for ASan */
        size_t length = name_length_without_clones(symbol, name_length_without_version(symbol));
        assert_in_range(length, symbol[0] ? 1 : 0, strlen(symbol));
        assert_int_equal(name_length_without_clones(symbol, length), length);
        free(name_of_function(symbol));
        free(symbol);
    }
}

static void older_rust_names_come_back_as_they_were_written(void **state)
{
    static const char *const pieces[][2] = {
        {"x", "x"},       {"$LT$", "<"}, {"$GT$", ">"},  {"$C$", ","},   {"$RF$", "&"},
        {"x..x", "x::x"}, {"$BP$", "*"}, {"$u7b$", "{"}, {"$u20$", " "}, {"$Q$x", "$Q$x"}};
    unsigned seed = 1;
    for (int round = 0; round < 5000; round++) {
        char mangled[64] = "a", plain[64] = "a", *mangled_end = mangled + 1, *plain_end = plain + 1;
        for (int count = rand_r(&seed) % 10; count > 0; count--) {
            const char *const *piece = pieces[rand_r(&seed) % (sizeof pieces / sizeof *pieces)];
            mangled_end = stpcpy(mangled_end, piece[0]);
            plain_end = stpcpy(plain_end, piece[1]);
        }
        char symbol[128];
        snprintf(symbol, sizeof symbol, "_ZN%zu%s17h0123456789abcdefE", strlen(mangled), mangled);
        check(symbol, plain);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cxx_and_both_rust_schemes_are_demangled),
        cmocka_unit_test(older_rust_names_come_back_as_they_were_written),
        cmocka_unit_test(versions_and_clone_suffixes_go),
        cmocka_unit_test(other_names_stay_as_they_are),
        cmocka_unit_test(stripping_leaves_a_prefix_that_cannot_be_stripped_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
