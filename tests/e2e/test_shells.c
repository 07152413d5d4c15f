/* Completion in bash and in zsh, and the man page. */
#include "support/program.h"

/* `words` are a line as bash cuts it, and the last is being typed. Gives " one two ". */
static const char *bash_offers(const char *words) {
    scratch_write("try.bash", "source \"$SOURCE_DIR/packaging/opvet.bash\"\n"
                              "COMP_WORDS=(opvet \"$@\") COMP_CWORD=$#\n"
                              "_opvet opvet\n"
                              "printf %s \" ${COMPREPLY[*]} \"\n");
    outcome ran = shell("bash try.bash %s", words);
    assert_status(ran, 0);
    return ran.out;
}

TEST(bash_knows_commands_operators_keys_and_values) {
    scratch_write("selu tests.ini", "");
    assert_string_equal(bash_offers("des"), " describe ");
    assert_string_equal(bash_offers("describe sel"), " selu ");
    assert_string_equal(bash_offers("run sel"), " selu selu tests.ini ");
    assert_string_equal(bash_offers("list ''"), " ops devices ");
    assert_string_equal(bash_offers("run --rto"), " --rtol ");
    assert_string_equal(bash_offers("run --build"), " --build-only ");
    assert_string_equal(bash_offers("run --build-only discont"), " discontinous_mov ");
    assert_string_equal(bash_offers("run --level ''"), " smoke full exhaustive ");
    assert_string_equal(bash_offers("run --level = sm"), " smoke ");
    assert_string_equal(bash_offers("run --dtype float32,bf"), " float32,bfloat16 ");
    assert_string_equal(bash_offers("run --source sel"), " selu tests.ini ");
    assert_contains(bash_offers("run --device ="), " cpu ");
    assert_string_equal(bash_offers("run --seed ''"), "  ");
}

TEST(private_operators_are_offered_but_the_line_loads_no_plugin) {
    const char *folder = BUILD_DIR "/tests/e2e/plugins";
    assert_string_equal(bash_offers(formatted("run --plugin_path '%s' has_no", folder)), "  ");
    assert_int_equal(setenv("OPVET_PLUGIN_PATH", folder, 1), 0);
    assert_string_equal(bash_offers("run has_no"), " has_no_kernel ");
}

/* Types the line and a tab into zsh on a terminal, and then has it write the line to a file. */
static const char *zsh_completes(const char *line) {
    scratch_write("setup.zsh", "fpath=($PWD/functions $fpath)\n"
                               "autoload compinit && compinit -u -d $PWD/zcompdump\n"
                               "save() { print -r -- $BUFFER >line; exit }\n"
                               "zle -N save && bindkey '^T' save\n"
                               "PS1='rea''dy>'\n");
    scratch_write("try.zsh", "zmodload zsh/zpty && zpty shell zsh -f -i || exit\n"
                             "zpty -w shell 'source setup.zsh'\n"
                             "zpty -r shell seen '*ready>*'\n"
                             "zpty -w -n shell $1$'\\t\\C-t'\n"
                             "while zpty -r shell seen; do :; done\n"
                             "cat line\n");
    outcome ran = shell("mkdir -p functions && rm -f line && "
                        "cp \"$SOURCE_DIR/packaging/opvet.zsh\" functions/_opvet && "
                        "TERM=xterm timeout 100 zsh -f try.zsh '%s'",
                        line);
    assert_status(ran, 0);
    return ran.out;
}

TEST(zsh_knows_them_too) {
    skip_without("zsh -f -c 'zmodload zsh/zpty && zpty shell true'");
    assert_string_equal(zsh_completes("opvet run discont"), "opvet run discontinous_mov \n");
    assert_string_equal(zsh_completes("opvet run --rto"), "opvet run --rtol \n");
    assert_string_equal(zsh_completes("opvet run --dtype=int8,bf"),
                        "opvet run --dtype=int8,bfloat16 \n");
    assert_string_equal(zsh_completes("opvet run setup.z"), "opvet run setup.zsh \n");
}

TEST(the_man_page_is_clean_and_has_every_flag) {
    skip_without("groff --version");
    outcome ran = shell("groff -man -ww -Tascii -P-cbou \"$BUILD_DIR/share/man/man1/opvet.1\"");
    assert_status(ran, 0);
    assert_string_equal(ran.err, "");
    assert_contains(ran.out, "opvet run [OP | FILE.ini]...");
    const char *flags = shell("opvet --help | grep -oE '^  --[a-z_-]+' | tr -d ' '").out;
    assert_contains(flags, "--dtype\n");
    for (const char *flag = flags; *flag; flag = strchr(flag, '\n') + 1)
        assert_contains(ran.out, formatted("  %.*s", (int)strcspn(flag, "\n"), flag));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(bash_knows_commands_operators_keys_and_values),
        program_test(private_operators_are_offered_but_the_line_loads_no_plugin),
        program_test(zsh_knows_them_too),
        program_test(the_man_page_is_clean_and_has_every_flag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
