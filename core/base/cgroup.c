#include "base/cgroup.h"

#include <math.h>
#include <string.h>

#include "base/file.h"

enum { LARGEST_TABLE = 64 << 20 };

typedef double bound_reader(arena *owner, const char *folder);

/* A group's files, which differ by version. */
typedef struct controller {
    const char *name; /* between commas, as in a list of them */
    bound_reader *in_version_1, *in_version_2;
} controller;

static double number_in(arena *owner, const char *folder, const char *name, const char *label,
                        double otherwise) {
    return file_read_number(path_resolve(owner, folder, name), label, otherwise);
}

static double cores_in_version_1(arena *owner, const char *folder) {
    double quota = number_in(owner, folder, "cpu.cfs_quota_us", "", -1);
    return quota < 0 ? INFINITY : quota / number_in(owner, folder, "cpu.cfs_period_us", "", 1e5);
}

static double cores_in_version_2(arena *owner, const char *folder) {
    double quota = number_in(owner, folder, "cpu.max", "", INFINITY);
    return isinf(quota) ? quota : quota / number_in(owner, folder, "cpu.max", " ", 1e5);
}

/* Cached files count as used too, but give way. */
static double room_under(arena *owner, const char *folder, double limit, const char *own,
                         const char *shared) {
    if (limit > 0x1p62) return INFINITY;
    return limit - number_in(owner, folder, "memory.stat", own, 0) -
           number_in(owner, folder, "memory.stat", shared, 0);
}

/* The second limit is the least of all above, which a container can't see. */
static double room_in_version_1(arena *owner, const char *folder) {
    double limit =
        fmin(number_in(owner, folder, "memory.limit_in_bytes", "", INFINITY),
             number_in(owner, folder, "memory.stat", "hierarchical_memory_limit ", INFINITY));
    return room_under(owner, folder, limit, "total_rss ", "total_shmem ");
}

/* Past memory.high a process is not killed, but slowed until its launches time out. */
static double room_in_version_2(arena *owner, const char *folder) {
    double limit = fmin(number_in(owner, folder, "memory.max", "", INFINITY),
                        number_in(owner, folder, "memory.high", "", INFINITY));
    return room_under(owner, folder, limit, "anon ", "\nshmem ");
}

static char *read_table(arena *owner, const char *root, const char *name) {
    text table = {0};
    cause ignored;
    file_read(arena_format(owner, "%s/proc/self/%s", root, name), LARGEST_TABLE, &table, &ignored);
    char *copy = arena_copy(owner, text_string(&table));
    text_free(&table);
    return copy;
}

static bool is_listed(arena *owner, const char *name, const char *list) {
    return strstr(arena_format(owner, ",%s,", list), name);
}

/* The lines are "ID:CONTROLLERS:GROUP", and that of version 2 names no controller. */
static const char *find_group(arena *owner, const char *table, const char *name) {
    char *rest = arena_copy(owner, table);
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *names = strsep(&line, ":");
        if (line && is_listed(owner, name, names)) return line;
    }
    return NULL;
}

/* A container's mount shows only the part of the hierarchy from `top` down. */
static double least_above(arena *owner, const char *mount, const char *top, const char *group,
                          bound_reader *bound) {
    size_t hidden = strcmp(top, "/") == 0 ? 0 : strlen(top);
    bool is_shown = strncmp(group, top, hidden) == 0 && group[hidden] == '/' && group[hidden + 1];
    char *folder = arena_format(owner, "%s%s", mount, is_shown ? group + hidden : "");
    double least = bound(owner, folder);
    for (char *slash; (slash = strrchr(folder + strlen(mount), '/'));) {
        *slash = '\0';
        least = fmin(least, bound(owner, folder));
    }
    return least;
}

/* A mount's line is "ID PARENT DEVICE TOP POINT ... - TYPE SOURCE OPTIONS". */
static double least_bound(const char *root, controller kind) {
    arena scratch = {0};
    const char *groups = read_table(&scratch, root, "cgroup");
    char *mounts = read_table(&scratch, root, "mountinfo");
    double least = INFINITY;
    for (char *line; (line = strsep(&mounts, "\n"));) {
        bool is_version_2 = strstr(line, " - cgroup2 ");
        if (!is_version_2 &&
            !(strstr(line, " - cgroup ") && is_listed(&scratch, kind.name, strrchr(line, ' ') + 1)))
            continue;
        for (int i = 0; i < 3; i++) strsep(&line, " ");
        const char *top = strsep(&line, " "), *point = strsep(&line, " ");
        const char *group = find_group(&scratch, groups, is_version_2 ? ",," : kind.name);
        if (!group || !point) continue;
        least =
            fmin(least, least_above(&scratch, arena_format(&scratch, "%s%s", root, point), top,
                                    group, is_version_2 ? kind.in_version_2 : kind.in_version_1));
    }
    arena_free(&scratch);
    return least;
}

double cgroup_cores(const char *root) {
    return ceil(least_bound(root, (controller){",cpu,", cores_in_version_1, cores_in_version_2}));
}

double cgroup_free_bytes(const char *root) {
    return least_bound(root, (controller){",memory,", room_in_version_1, room_in_version_2});
}
