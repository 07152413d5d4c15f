#include "base/path.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_resolve(arena *owner, const char *directory, const char *path) {
    if (path[0] == '/') return arena_copy(owner, path);
    char current[PATH_MAX];
    if (!directory) directory = getcwd(current, sizeof current) ? current : ".";
    while (path[0] == '.' && path[1] == '/') path += 1 + strspn(path + 1, "/");
    return arena_format(owner, "%s/%s", strcmp(directory, "/") ? directory : "", path);
}

const char *path_directory(arena *owner, const char *path) {
    const char *absolute = path_resolve(owner, NULL, path);
    return arena_copy_part(owner, absolute, size_max(strrchr(absolute, '/') - absolute, 1));
}

bool path_ends_with(const char *path, const char *suffix) {
    size_t length = strlen(path), wanted = strlen(suffix);
    return length >= wanted && strcmp(path + length - wanted, suffix) == 0;
}

bool path_ends_with_any(const char *path, const char *const *suffixes) {
    for (; *suffixes; suffixes++)
        if (path_ends_with(path, *suffixes)) return true;
    return false;
}

const char *path_of_program(arena *owner) {
    char path[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", path, sizeof path);
    return arena_copy_part(owner, path, length > 0 ? (size_t)length : 0);
}

const char *path_installed(arena *owner, const char *path) {
    const char *bin = path_directory(owner, path_of_program(owner));
    return path_resolve(owner, path_directory(owner, bin), path);
}

static const char *executable(arena *owner, const char *path) {
    char real[PATH_MAX];
    struct stat status;
    bool found = access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    return found && realpath(path, real) ? arena_copy(owner, real) : NULL;
}

const char *path_of_command(arena *owner, const char *command) {
    if (strchr(command, '/')) return executable(owner, command);
    const char *search = getenv("PATH");
    char *rest = arena_copy(owner, search ? search : "/usr/bin:/bin");
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *path = arena_format(owner, "%s/%s", *folder ? folder : ".", command);
        if ((path = executable(owner, path))) return path;
    }
    return NULL;
}
