/* A fresh current directory for each test, with the build cache inside it. */
#pragma once

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/check.h"

static inline int scratch_enter(void **state) {
    char pattern[] = "/tmp/opvet test é-XXXXXX";
    if (!mkdtemp(pattern) || chdir(pattern) != 0) return -1;
    *state = strdup(pattern);
    return setenv("OPVET_CACHE", "cache", 1);
}

static inline int scratch_remove(const char *path, const struct stat *details, int kind,
                                 struct FTW *depth) {
    (void)details, (void)kind, (void)depth;
    return remove(path);
}

static inline int scratch_leave(void **state) {
    int failed = chdir("/") || nftw(*state, scratch_remove, 16, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
}

#define scratch_test(name) cmocka_unit_test_setup_teardown(name, scratch_enter, scratch_leave)

static inline void scratch_write_bytes(const char *path, const void *bytes, size_t count) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, count, file), count);
    assert_int_equal(fclose(file), 0);
}

static inline void scratch_write(const char *path, const char *contents) {
    scratch_write_bytes(path, contents, strlen(contents));
}

/* A list of strings that ends with NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
