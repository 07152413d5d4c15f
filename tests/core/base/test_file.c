#include "base/file.h"

#include <sys/stat.h>

#include "support/scratch_folder.h"

static arena memory;
static cause why;

TEST(paths) {
    assert_string_equal(path_resolve(&memory, "/a", ".//./b"), "/a/b");
    assert_string_equal(path_resolve(&memory, "/a", "/b"), "/b");
    assert_string_equal(path_resolve(&memory, "/", "../b"), "/../b");
    assert_string_equal(path_directory(&memory, "/a/b.ini"), "/a");
    assert_string_equal(path_directory(&memory, "/b.ini"), "/");
    assert_contains(path_directory(&memory, "b.ini"), "opvet test é-");
    assert_true(path_ends_with("a.ini", ".ini") && !path_ends_with("ini", ".ini"));
    assert_contains(path_of_program(&memory), "/core.base.file");
    assert_non_null(path_of_command(&memory, "sh"));
    scratch_write("plain", "");
    assert_null(path_of_command(&memory, "./plain"));
}

TEST(folders_are_made_with_their_parents) {
    assert_true(directory_make("a/b c/", 0700, &why) && directory_make("a/b c", 0700, &why));
    scratch_write("a/b c/f", "");
    assert_false(directory_make("a/b c/f", 0700, &why));
    assert_string_equal(why.text, "a/b c/f: Not a directory");
}

TEST(a_file_is_replaced_through_its_link_and_read_within_a_limit) {
    const file_part parts[] = {{"a\0", 2}, {"bc", 2}};
    struct stat status;
    text contents = {0};
    scratch_write("real", "longer than what follows");
    assert_int_equal(symlink("real", "link"), 0);
    assert_int_equal(chmod("real", 0604), 0);
    assert_true(file_replace("link", parts, 2, &why));
    assert_true(stat("real", &status) == 0 && (status.st_mode & 0777) == 0604);
    assert_true(lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
    assert_true(file_read("real", 4, &contents, &why) && contents.length == 4);
    assert_memory_equal(contents.data, "a\0bc", 4);
    assert_false(file_read("real", 3, &contents, &why));
    assert_contains(why.text, "real: larger than");
    assert_false(file_replace("missing/f", parts, 2, &why));
    assert_contains(why.text, "missing/f: No such file");
    text_free(&contents);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(paths),
        scratch_test(folders_are_made_with_their_parents),
        scratch_test(a_file_is_replaced_through_its_link_and_read_within_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
