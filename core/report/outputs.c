#include "report/outputs.h"

#include <errno.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"

typedef struct output {
    const char *flag, *path;
    const char *suffix; /* of its kind, if commands read that kind too */
    bool is_streamed;   /* so it may be standard output */
} output;

/* As in `--html *.jsonl`, where the output's own name was forgotten. */
static bool is_of_other_kind(const output *self) {
    return (path_ends_with(self->path, ".ini") || path_ends_with(self->path, ".jsonl")) &&
           !(self->suffix && path_ends_with(self->path, self->suffix));
}

static bool check_loss(const output *all, const output *self, const strings *inputs, cause *why) {
    const char *path = self->path;
    if (access(path, F_OK) == 0 && !file_is_regular(path)) return true;
    for (size_t i = 0; i < inputs->count; i++)
        if (file_is_same(path, inputs->items[i]))
            return FAIL(why, "this would write over %s, which the command reads", path);
    for (const output *other = all; other < self; other++)
        if (other->path && (strcmp(path, other->path) == 0 || file_is_same(path, other->path)))
            return FAIL(why, "this would write over %s, which %s writes", path, other->flag);
    return !is_of_other_kind(self) ||
           FAIL(why, "this would write over %s; name a file of its own", path);
}

/* A stream can't be written whole or not at all, but need not empty an old file to no purpose. */
static bool check_room(const char *path, cause *why) {
    struct statvfs disk;
    return !file_is_regular(path) || statvfs(path, &disk) != 0 || !disk.f_blocks ||
           (geteuid() ? disk.f_bavail : disk.f_bfree) ||
           FAIL(why, "%s: %s", path, strerror(ENOSPC));
}

static bool check_one(const output *all, const output *self, const strings *inputs, cause *why) {
    if (strcmp(self->path, "-") == 0) return self->is_streamed || FAIL(why, "name a file");
    return check_loss(all, self, inputs, why) &&
           (self->is_streamed ? check_room : file_check_replaceable)(self->path, why);
}

bool outputs_check(const run_options *options, const strings *inputs, cause *why) {
    const output all[] = {{"--json", options->json, ".jsonl", true},
                          {"--junit", options->junit},
                          {"--html", options->html},
                          {"--output", options->best, ".ini"}};
    for (const output *each = all; each < all + COUNT_OF(all); each++)
        if (each->path && !check_one(all, each, inputs, why)) return FAIL_IN(why, "%s", each->flag);
    return true;
}
