/* Which words of a run a replay keeps. */
#include "driver/replay.h"

#include "core/config/fixture.h"

static const char *replay_for(const char *encoded, const char *const *words) {
    scratch_write("a.ini", "[test a*b]\nop = sum\nsource = k.c\ncall = f(x, y)\n");
    must_load(words);
    fixture item = {loaded.tests.items, {"sum", "cpu", OPVET_FLOAT32}};
    strings_add(&loaded.memory, &item.plugins, "/opt/my, own/sum.so");
    test asked = merged(0, item.chosen);
    text out = {0};
    replay_write("run", &loaded, &item, &asked, encoded, &out);
    const char *command = arena_copy(&loaded.memory, out.data);
    text_free(&out);
    return command;
}

TEST(a_replay_keeps_what_can_change_the_verdict_and_no_more) {
    setenv("CC", "my cc", 1);
    const char *command = replay_for(
        "op=sum", WORDS("a.ini", "--ulp", "4", "--shape", "8", "--json", "r", "--cflags=-Ihere"));
    assert_contains(command, "CC='my cc' ");
    assert_contains(command, here("a.ini' --test 'a\\*b'"));
    assert_contains(command, " --ulp 4 '--cflags=-Ihere' --directory '/");
    assert_contains(command, here("default.ini"));
    assert_contains(command, "--plugin_path '\"/opt/my, own/sum.so\"' --case 'op=sum'");
    assert_lacks(command, "--shape");
    assert_lacks(command, "--json");
}

TEST(with_no_case_it_keeps_the_plan) {
    const char *command = replay_for(NULL, WORDS("a.ini", "--shape", "8", "--seed", "9"));
    assert_contains(command, "--shape 8");
    assert_contains(command, "--op sum --device cpu --dtype float32 --seed 9");
    assert_lacks(command, "--directory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_replay_keeps_what_can_change_the_verdict_and_no_more),
        scratch_test(with_no_case_it_keeps_the_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
