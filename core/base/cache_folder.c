#include "base/cache_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

enum {
    NAME_DIGITS = 16,
    LEAST_FILE_COST = 64 << 10, /* so that the limit on bytes also limits the number of files */
    GRACE_SECONDS = 600,        /* a file used since then may be about to be loaded */
};

typedef struct stored_file {
    const char *path;
    time_t used;
    size_t cost;
} stored_file;

static bool can_be_replaced_by_others(const struct stat *parent) {
    return (parent->st_uid != geteuid() && parent->st_uid != 0) ||
           (parent->st_mode & S_IWOTH && !(parent->st_mode & S_ISVTX));
}

/* We run what we find in it, so nobody else may be able to put a file there. */
static bool make_private(const char *parent, const char *path, cause *why) {
    struct stat above, status;
    if (lstat(path, &status) != 0 && !directory_make(path, 0700, why)) return false;
    if (stat(parent, &above) != 0 || lstat(path, &status) != 0)
        return FAIL(why, "%s: %s", path, strerror(errno));
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & 022 ||
        can_be_replaced_by_others(&above))
        return FAIL(why, "%s: not a folder that is private to this user", path);
    if (access(path, R_OK | W_OK | X_OK) != 0 || (status.st_mode & 077 && chmod(path, 0700) != 0))
        return FAIL(why, "%s: %s", path, strerror(errno));
    struct statvfs mount;
    if (statvfs(path, &mount) == 0 && mount.f_flag & ST_NOEXEC)
        return FAIL(why, "%s: mounted noexec", path);
    return true;
}

static const char *path_from(arena *owner, const char *variable, const char *suffix) {
    const char *value = getenv(variable);
    if (!value || !*value) return NULL;
    return arena_format(owner, "%s%s", path_resolve(owner, NULL, value), suffix);
}

bool cache_folder_open(arena *owner, const char **folder, cause *why) {
    const char *chosen = path_from(owner, "OPVET_CACHE", "");
    if (!chosen) chosen = path_from(owner, "XDG_CACHE_HOME", "/opvet");
    if (!chosen) chosen = path_from(owner, "HOME", "/.cache/opvet");

    /* A folder of our own inside the chosen one, since tidying deletes files. */
    const char *parents[] = {chosen, path_from(owner, "TMPDIR", ""), "/tmp"};
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        if (!parents[i]) continue;
        *folder = i == 0 ? arena_format(owner, "%s/builds", parents[i])
                         : arena_format(owner, "%s/opvet-%u", parents[i], (unsigned)geteuid());
        if (make_private(parents[i], *folder, why)) return true;
    }
    return FAIL_IN(why, "no folder to build in; set OPVET_CACHE to a writable one");
}

const char *cache_folder_path(arena *owner, const char *folder, uint64_t name, const char *suffix) {
    return arena_format(owner, "%s/%0*" PRIx64 "%s", folder, NAME_DIGITS, name, suffix);
}

static int lock_file(const char *path, int operation) {
    for (;;) {
        int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
        if (lock < 0) return -1;
        int error = flock(lock, operation) == 0 ? 0 : errno;
        /* The last holder removes the file, and a lock on a removed file keeps nobody out. */
        struct stat held, named;
        if (!error && fstat(lock, &held) == 0 && stat(path, &named) == 0 &&
            held.st_ino == named.st_ino)
            return lock;
        close(lock);
        if (error == EWOULDBLOCK) return -1;
        if (error && error != EINTR) {
            unlink(path);
            return -1;
        }
    }
}

int cache_folder_lock(const char *path) { return lock_file(path, LOCK_EX); }

void cache_folder_unlock(const char *path, int lock) {
    if (lock < 0) return;
    unlink(path);
    close(lock);
}

void cache_folder_remove_work(const char *path) {
    DIR *work = opendir(path);
    if (!work) return;
    for (const struct dirent *entry; (entry = readdir(work));)
        unlinkat(dirfd(work), entry->d_name, 0);
    closedir(work);
    rmdir(path);
}

/* `name` is a build's lock or work folder. If the lock is free, that build was killed. */
static void remove_if_abandoned(arena *owner, const char *folder, const char *name) {
    const char *path = arena_format(owner, "%s/%.*s.lock", folder, NAME_DIGITS, name);
    int lock = lock_file(path, LOCK_EX | LOCK_NB);
    if (lock >= 0) cache_folder_remove_work(arena_format(owner, "%s/%s", folder, name));
    cache_folder_unlock(path, lock);
}

static int by_last_use(const void *a, const void *b) {
    time_t first = ((const stored_file *)a)->used, second = ((const stored_file *)b)->used;
    return (first > second) - (first < second);
}

static void evict(stored_file *files, size_t count, size_t limit) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += files[i].cost;
    if (total <= limit) return;
    qsort(files, count, sizeof *files, by_last_use);
    time_t recent = time(NULL) - GRACE_SECONDS;
    for (size_t i = 0; i < count && total > limit && files[i].used < recent; i++) {
        unlink(files[i].path);
        total -= files[i].cost;
    }
}

void cache_folder_tidy(const char *folder, size_t limit) {
    DIR *listing = opendir(folder);
    if (!listing) return;
    arena scratch = {0};
    stored_file *files = NULL;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        struct stat status;
        if (strspn(name, "0123456789abcdef") != NAME_DIGITS || name[NAME_DIGITS] != '.') continue;
        if (strstr(name, ".lock") || strstr(name, ".work-"))
            remove_if_abandoned(&scratch, folder, name);
        else if (fstatat(dirfd(listing), name, &status, AT_SYMLINK_NOFOLLOW) == 0)
            *ARENA_PUSH(&scratch, files, count) =
                (stored_file){arena_format(&scratch, "%s/%s", folder, name), status.st_mtime,
                              size_max((size_t)status.st_size, LEAST_FILE_COST)};
    }
    closedir(listing);
    if (files) evict(files, count, limit);
    arena_free(&scratch);
}
