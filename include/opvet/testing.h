/* For a plugin's tests: runs opvet, and passes it float64 vectors as .npy files. Like the kit, it
 * is no part of the ABI. */
#ifndef OPVET_TESTING_H
#define OPVET_TESTING_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Runs a list of words that ends with NULL, with no shell. Returns the exit status, or -1. */
static inline int opvet_test_run(const char *const *words) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        execvp(words[0], (char *const *)words);
        perror(words[0]);
        _exit(127);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child) return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static inline bool opvet_test_save(const char *path, const double *values, size_t count) {
    static const char start[] = "\x93NUMPY\x01\x00\x76"; /* version 1, and 118 bytes to follow */
    char header[118];
    snprintf(header, sizeof header, "{'descr': '<f8', 'fortran_order': False, 'shape': (%zu,)}",
             count);
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    bool ok = fwrite(start, sizeof start, 1, file) == 1 && fprintf(file, "%-117s\n", header) > 0 &&
              fwrite(values, sizeof *values, count, file) == count;
    return fclose(file) == 0 && ok;
}

/* Reads what `opvet ref` wrote, in row-major order. Fails unless it is `count` float64 values. */
static inline bool opvet_test_load(const char *path, double *values, size_t count) {
    char header[1024] = {0};
    FILE *file = fopen(path, "rb");
    if (!file) return false;
    bool ok = fread(header, 10, 1, file) == 1 && fgets(header, sizeof header, file) &&
              strstr(header, "'<f8'") && fread(values, sizeof *values, count, file) == count &&
              fgetc(file) == EOF;
    return fclose(file) == 0 && ok;
}

#endif
