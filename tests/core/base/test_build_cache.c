#include "base/build_cache.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/cache_folder.h"
#include "base/file.h"
#include "base/process.h"
#include "support/scratch_folder.h"

static cause why;
static text product;

/* What a test may change before it builds. */
typedef struct request {
    const char *source, *flag, *link_flag, *library, *machine, *compiler, *epilogue;
} request;

/* A compiler that counts its links, and runs `after` when it has compiled. */
static void write_compiler(const char *after) {
    char script[512];
    snprintf(script, sizeof script,
             "#!/bin/sh\ncc \"$@\" || exit\n"
             "case \"$*\" in *' -c '*) %s;; *) printf x >> links;; esac\n",
             after);
    scratch_write("compiler", script);
    assert_int_equal(chmod("compiler", 0700), 0);
}

static void prepare(void) {
    write_compiler(":");
    scratch_write("links", "");
    scratch_write("my $kernel #1.h", "#define WORD \"word-one\"\n");
    scratch_write("k.c", "#include <stddef.h>\n#include \"my $kernel #1.h\"\n"
                         "const char word[] = WORD;\n");
}

static bool compile(request wanted) {
    opvet_compilation unit = {WORDS(wanted.compiler ? wanted.compiler : "./compiler"),
                              WORDS("-fPIC", wanted.flag), wanted.source ? wanted.source : "k.c",
                              wanted.epilogue};
    return build_cache_compile(&unit, 1, WORDS("-shared", wanted.link_flag, wanted.library),
                               wanted.machine ? wanted.machine : "a machine", &product, &why);
}

/* Checks what the product holds, and how many builds there have been. */
static void expect(request wanted, const char *word, int builds) {
    if (!compile(wanted)) fail_msg("%s", why.text);
    text contents = {0};
    assert_true(file_read(product.data, SIZE_MAX, &contents, &why));
    assert_non_null(memmem(contents.data, contents.length, word, strlen(word)));
    text_free(&contents);
    struct stat links;
    assert_int_equal(stat("links", &links), 0);
    assert_int_equal(links.st_size, builds);
}

static size_t count_files(const char *pattern) {
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void shell(const char *command) {
    text output = {0};
    if (!process_run(WORDS("sh", "-c", command), NULL, &output, &why)) fail_msg("%s", output.data);
    text_free(&output);
}

static const request usual;

TEST(a_second_build_is_a_hit_in_a_private_folder) {
    prepare();
    expect(usual, "word-one", 1);
    scratch_write("results.jsonl", "");
    expect(usual, "word-one", 1);
    assert_int_equal(count_files("cache/builds/*"), 2);
    struct stat status;
    assert_int_equal(stat("cache", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);
    assert_int_equal(chmod("cache/builds", 0755), 0);
    expect(usual, "word-one", 1);
    assert_int_equal(stat("cache/builds", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);
}

TEST(an_epilogue_sees_the_source_and_is_cached_with_it) {
    prepare();
    request first = {.epilogue = "const char more[] = WORD \"-first\";"};
    expect(first, "word-one-first", 1);
    expect(first, "word-one-first", 1);
    expect((request){.epilogue = "const char more[] = WORD \"-second\";"}, "word-one-second", 2);
    shell("sed -i s/one/two/ my*.h");
    expect(first, "word-two-first", 3);
}

TEST(edits_that_keep_size_and_time_are_seen) {
    prepare();
    expect(usual, "word-one", 1);
    shell("touch -r my*.h stamp; sed -i s/one/two/ my*.h; touch -r stamp my*.h");
    expect(usual, "word-two", 2);
    scratch_write("k.c", "const char word[] = \"word-three\";\n");
    expect(usual, "word-three", 3);
}

TEST(flags_machine_environment_and_compiler_are_in_the_key) {
    prepare();
    expect(usual, "word-one", 1);
    expect((request){.flag = "-O1"}, "word-one", 2);
    expect((request){.link_flag = "-lm"}, "word-one", 3);
    expect((request){.machine = "another"}, "word-one", 4);
    setenv("CPATH", "elsewhere", 1);
    expect(usual, "word-one", 5);
    unsetenv("CPATH");
    expect(usual, "word-one", 5);
    write_compiler("true");
    expect(usual, "word-one", 6);
}

TEST(a_new_header_that_hides_the_old_one_is_seen) {
    prepare();
    shell("mkdir include; mv my*.h include");
    expect((request){.flag = "-Iinclude"}, "word-one", 1);
    scratch_write("my $kernel #1.h", "#define WORD \"word-two\"\n");
    expect((request){.flag = "-Iinclude"}, "word-two", 2);
}

TEST(so_is_one_in_a_subfolder_or_of_any_suffix) {
    static const char *const rows[][2] = {{"\"deep/er/word.h\"", "first/deep/er/word.h"},
                                          {"\"word.def\"", "first/word.def"},
                                          {"\"deep/word\"", "deep/word"},
                                          {"<../up/word.h>", "up/word.h"},
                                          {"<sys/param.h>", "first/sys/param.h"}};
    prepare();
    shell("mkdir -p first/deep last/in/deep/er last/up; cd last/in; echo '#define WORD "
          "\"word-one\"' |"
          "tee deep/er/word.h word.def deep/word ../up/word.h");
    setenv("CPATH", "first:last/in", 1);
    for (int i = 0; i < (int)COUNT_OF(rows); i++) {
        char line[256];
        snprintf(line, sizeof line,
                 "#include %s\n#ifndef WORD\n#define WORD \"word-one\"\n#endif\n"
                 "const char word[] = WORD;\n",
                 rows[i][0]);
        scratch_write("k.c", line);
        expect(usual, "word-one", 2 * i + 1);
        expect(usual, "word-one", 2 * i + 1);
        snprintf(line, sizeof line, "echo '#define WORD \"word-two\"' | install -D /dev/stdin %s",
                 rows[i][1]);
        shell(line);
        expect(usual, "word-two", 2 * i + 2);
    }
    unsetenv("CPATH");
}

TEST(so_is_one_that_the_source_asks_after) {
    prepare();
    scratch_write("k.c",
                  "#if __has_include( \"tuned/word.h\" )\nconst char word[] = \"word-two\";\n"
                  "#else\nconst char word[] = \"word-one\";\n#endif\n");
    expect(usual, "word-one", 1);
    shell("mkdir tuned; touch tuned/notes");
    expect(usual, "word-one", 1);
    shell("touch tuned/word.h");
    expect(usual, "word-two", 2);
}

TEST(objects_and_archives_are_inputs) {
    prepare();
    scratch_write("k.c", "extern char word[]; char *get(void) { return word; }\n");
    const char *make = "cc -fPIC -c w.c && ar rc libw.a w.o";
    request object = {.link_flag = "w.o"}, archive = {.link_flag = "-L.", .library = "-lw"};
    scratch_write("w.c", "char word[] = \"word-one\";\n");
    shell(make);
    expect(object, "word-one", 1);
    expect(archive, "word-one", 2);
    expect(archive, "word-one", 2);
    scratch_write("w.c", "char word[] = \"word-two\";\n");
    shell(make);
    expect(object, "word-two", 3);
    expect(archive, "word-two", 4);
}

TEST(assembly_is_cached_unless_it_includes_files) {
    prepare();
    request assembly = {.source = "k.s"};
    scratch_write("k.s", ".data\n.ascii \"word-zero\"\n");
    expect(assembly, "word-zero", 1);
    expect(assembly, "word-zero", 1);
    scratch_write("k.s", ".data\n.incbin \"table\"\n");
    scratch_write("table", "word-one");
    expect(assembly, "word-one", 2);
    scratch_write("table", "word-two");
    expect(assembly, "word-two", 3);
}

TEST(an_edit_during_the_build_is_not_taken_as_built) {
    prepare();
    write_compiler("grep -q two my*.h || sed -i s/one/two/ my*.h");
    expect(usual, "word-one", 1);
    expect(usual, "word-two", 2);
    expect(usual, "word-two", 2);
}

TEST(corrupt_files_are_built_again) {
    prepare();
    expect(usual, "word-one", 1);
    assert_int_equal(truncate(product.data, 100), 0);
    expect(usual, "word-one", 2);
    shell("truncate -s 16 cache/builds/*.inputs");
    expect(usual, "word-one", 3);
    assert_int_equal(unlink(product.data), 0);
    expect(usual, "word-one", 4);
    shell("for file in cache/builds/*.so; do sed -i s/word-one/word-bad/ $file; done");
    expect(usual, "word-one", 5);
    shell("yes | head -c 9999 | tee cache/builds/*");
    expect(usual, "word-one", 6);
    shell("truncate -s 0 cache/builds/*");
    expect(usual, "word-one", 7);
}

TEST(processes_that_ask_at_once_build_once) {
    prepare();
    for (int i = 0; i < 4; i++)
        if (fork() == 0) _exit(!compile(usual));
    for (int i = 0, status; i < 4; i++) assert_true(wait(&status) > 0 && status == 0);
    expect(usual, "word-one", 1);
    assert_int_equal(count_files("cache/builds/*"), 2);
}

TEST(what_a_killed_build_left_is_removed) {
    prepare();
    write_compiler("[ -e killed ] || { touch killed; mktemp; kill -KILL $PPID; }");
    if (fork() == 0) _exit(!compile(usual));
    int status;
    assert_true(wait(&status) > 0 && WIFSIGNALED(status));
    assert_int_equal(count_files("cache/builds/*.work-*/tmp.*"), 1);
    expect(usual, "word-one", 1);
    assert_int_equal(count_files("cache/builds/*"), 2);
}

TEST(an_unusable_or_shared_folder_is_passed_over) {
    prepare();
    shell("mkdir -p temporary shared/builds open linked; chmod 777 shared/builds open;"
          "ln -s ../temporary linked/builds");
    setenv("TMPDIR", "temporary", 1);
    const char *folders[] = {"k.c/cache", "shared", "open", "linked"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        setenv("OPVET_CACHE", folders[i], 1);
        expect(usual, "word-one", 1);
        assert_contains(product.data, "/temporary/opvet-");
    }
    unsetenv("TMPDIR");
}

TEST(the_longest_unused_files_are_evicted) {
    shell("touch -d 2001-01-01 0000000000000001.so notes; touch -d 2002-01-01 0000000000000002.so;"
          "touch 0000000000000003.so");
    cache_folder_tidy(".", 128 << 10);
    assert_int_equal(count_files("*[23].so"), 2);
    assert_int_equal(count_files("*"), 3);
    cache_folder_tidy(".", 0);
    assert_int_equal(count_files("*3.so") + count_files("notes"), 2);
    assert_int_equal(count_files("*"), 2);
}

TEST(failures_name_their_cause_and_leave_nothing) {
    prepare();
    assert_false(compile((request){.source = "absent.c"}));
    assert_contains(why.text, "absent.c: No such file");
    assert_false(compile((request){.compiler = "no-such-compiler"}));
    assert_contains(why.text, "compiler 'no-such-compiler'");
    assert_false(compile((request){.link_flag = "-lno_such_library"}));
    assert_contains(why.text, "no_such_library");
    scratch_write("k.c", "\nint broken = ;\n");
    assert_false(compile(usual));
    assert_contains(why.text, "\nk.c:2:");
    assert_int_equal(count_files("cache/builds/*"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_second_build_is_a_hit_in_a_private_folder),
        scratch_test(an_epilogue_sees_the_source_and_is_cached_with_it),
        scratch_test(edits_that_keep_size_and_time_are_seen),
        scratch_test(flags_machine_environment_and_compiler_are_in_the_key),
        scratch_test(a_new_header_that_hides_the_old_one_is_seen),
        scratch_test(so_is_one_in_a_subfolder_or_of_any_suffix),
        scratch_test(so_is_one_that_the_source_asks_after),
        scratch_test(objects_and_archives_are_inputs),
        scratch_test(assembly_is_cached_unless_it_includes_files),
        scratch_test(an_edit_during_the_build_is_not_taken_as_built),
        scratch_test(corrupt_files_are_built_again),
        scratch_test(processes_that_ask_at_once_build_once),
        scratch_test(what_a_killed_build_left_is_removed),
        scratch_test(an_unusable_or_shared_folder_is_passed_over),
        scratch_test(the_longest_unused_files_are_evicted),
        scratch_test(failures_name_their_cause_and_leave_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
