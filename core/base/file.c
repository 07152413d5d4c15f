#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_with_errno(const char *path, cause *why) {
    return FAIL(why, "%s: %s", path, strerror(errno));
}

bool directory_make(const char *path, unsigned mode, cause *why) {
    char partial[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof partial) return FAIL(why, "%s: %s", path, strerror(ENAMETOOLONG));
    for (size_t end = 1; end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0') continue;
        memcpy(partial, path, end);
        partial[end] = '\0';
        if (mkdir(partial, mode) != 0 && errno != EEXIST) return fail_with_errno(path, why);
    }
    struct stat status;
    if (stat(path, &status) != 0) return fail_with_errno(path, why);
    return S_ISDIR(status.st_mode) || FAIL(why, "%s: %s", path, strerror(ENOTDIR));
}

bool file_read(const char *path, size_t limit, text *contents, cause *why) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return fail_with_errno(path, why);
    char block[16384];
    size_t total = 0;
    ssize_t count;
    while ((count = read(descriptor, block, sizeof block)) > 0 && (total += count) <= limit)
        text_add_bytes(contents, block, (size_t)count);
    if (count < 0) fail_with_errno(path, why);
    if (count > 0) cause_write(why, "%s: larger than the limit of %zu bytes", path, limit);
    close(descriptor);
    return count == 0;
}

double file_read_number(const char *path, const char *label, double otherwise) {
    text contents = {0};
    cause ignored;
    file_read(path, 1 << 16, &contents, &ignored);
    const char *found = strstr(text_string(&contents), label);
    if (found) {
        char *end;
        double number = strtod(found += strlen(label), &end);
        if (end != found) otherwise = number;
    }
    text_free(&contents);
    return otherwise;
}

bool file_write_all(int descriptor, const void *bytes, size_t count) {
    for (const char *next = bytes; count > 0;) {
        ssize_t written = write(descriptor, next, count);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return false;
        next += written;
        count -= (size_t)written;
    }
    return true;
}

/* Closes the descriptor. errno tells of the first failure. */
static bool close_after(int descriptor, bool ok) {
    int saved = errno;
    if (descriptor >= 0 && close(descriptor) != 0 && ok) return false;
    errno = saved;
    return ok;
}

static bool write_parts(int descriptor, const file_part *parts, size_t count) {
    bool ok = descriptor >= 0;
    for (size_t i = 0; ok && i < count; i++)
        ok = file_write_all(descriptor, parts[i].bytes, parts[i].count);
    return ok;
}

/* Where the file system allows, it has no name until it is whole, so a kill leaves nothing. */
static bool write_draft(arena *scratch, const char *draft, const file_part *parts, size_t count) {
    int unnamed = open(path_directory(scratch, draft), O_WRONLY | O_CLOEXEC | O_TMPFILE, 0666);
    if (unnamed >= 0) {
        if (!write_parts(unnamed, parts, count)) return close_after(unnamed, false);
        const char *self = arena_format(scratch, "/proc/self/fd/%d", unnamed);
        if (close_after(unnamed, linkat(AT_FDCWD, self, AT_FDCWD, draft, AT_SYMLINK_FOLLOW) == 0))
            return true;
    }
    int named = open(draft, O_WRONLY | O_CLOEXEC | O_CREAT | O_TRUNC | O_NOFOLLOW, 0666);
    return close_after(named, write_parts(named, parts, count));
}

/* A link stays a link, and a file keeps its mode. */
static bool replace_regular(const char *path, const file_part *parts, size_t count, bool is_trial,
                            cause *why) {
    arena scratch = {0};
    char real[PATH_MAX];
    const char *target = realpath(path, real) ? real : path;
    const char *draft = arena_format(&scratch, "%s.%d.part", target, (int)getpid());
    struct stat old;
    bool ok = write_draft(&scratch, draft, parts, count);
    if (ok && stat(target, &old) == 0) chmod(draft, old.st_mode & 0777);
    ok = (ok && (is_trial || rename(draft, target) == 0)) || fail_with_errno(path, why);
    if (!ok || is_trial) unlink(draft);
    arena_free(&scratch);
    return ok;
}

bool file_check_replaceable(const char *path, cause *why) {
    static const char block[512];
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        return replace_regular(path, &(file_part){block, sizeof block}, 1, true, why);
    /* Opening a pipe would end its reader's input. */
    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
        return access(path, W_OK) == 0 || fail_with_errno(path, why);
    int device = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return close_after(device, device >= 0 && write(device, "", 0) == 0) ||
           fail_with_errno(path, why);
}

bool file_replace(const char *path, const file_part *parts, size_t count, cause *why) {
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        return replace_regular(path, parts, count, false, why);
    int device = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return close_after(device, write_parts(device, parts, count)) || fail_with_errno(path, why);
}

bool file_is_regular(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_is_same(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
