#include "fixture.h"

static const char *parsed(const char *const *words) {
    settings flags = {0};
    strings all = {0};
    if (!flags_parse(&loaded.memory, words, &flags, &all, &why)) return why.text;
    for (size_t i = 0; i < flags.count; i++)
        strings_add(
            &loaded.memory, &all,
            arena_format(&loaded.memory, "%s<%s>", flags.items[i].key, flags.items[i].value));
    return joined(&all);
}

TEST(every_spelling_of_a_flag) {
    const struct {
        const char *const *words, *expected;
    } rows[] = {
        {WORDS("--dtype", "float16", "selu"), "selu|dtype<float16>"},
        {WORDS("--dtype=float16", "selu"), "selu|dtype<float16>"},
        {WORDS("--dtype", "y=float32"), "dtype.y<float32>"},
        {WORDS("--attr", "axis=-1", "a"), "a|attr.axis<-1>"},
        {WORDS("--attr=axis=-1", "a"), "a|attr.axis<-1>"},
        {WORDS("--attr.axis", "-1", "a"), "a|attr.axis<-1>"},
        {WORDS("--attr.axis=-1", "a"), "a|attr.axis<-1>"},
        {WORDS("--define", "N=x.rank==2"), "define.N<x.rank==2>"},
        {WORDS("--requires", "x.size==1"), "requires<x.size==1>"},
        {WORDS("--build-only", "selu"), "selu|build_only<true>"},
        {WORDS("--equal-nan", "false", "selu"), "selu|equal_nan<false>"},
        {WORDS("--cflags", "-O3", "--json", "-"), "cflags<-O3>|json<->"},
        {WORDS("a", "--", "--odd.ini"), "a|--odd.ini"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(parsed(rows[i].words), rows[i].expected);
}

TEST(mistakes_name_the_flag) {
    assert_contains(parsed(WORDS("--dtpye", "f16")), "did you mean '--dtype'");
    assert_contains(parsed(WORDS("--shape")), "--shape needs a value");
    assert_contains(parsed(WORDS("--shape", "--seed", "1")), "--shape needs a value");
    assert_contains(parsed(WORDS("--shape", "8x")), "--shape: bad shape '8x'");
    assert_contains(parsed(WORDS("--attr", "axis")), "--attr NAME=VALUE");
    assert_contains(parsed(WORDS("-seed", "1")), "two dashes");
    assert_contains(parsed(WORDS("--ulp", "1", "--atol", "1")), "one rule");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_flag),
        cmocka_unit_test(mistakes_name_the_flag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
