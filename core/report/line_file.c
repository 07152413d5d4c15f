#include "report/line_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static bool is_standard_output(const char *path) {
    struct stat named, output;
    return strcmp(path, "-") == 0 ||
           (stat(path, &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
            !S_ISCHR(named.st_mode) && named.st_dev == output.st_dev &&
            named.st_ino == output.st_ino);
}

static bool fail_to_write(const line_file *self, cause *why) {
    return FAIL(why, "can't write %s: %s", self->name, strerror(errno));
}

bool line_file_open(line_file *self, const char *path, cause *why) {
    *self = line_file_of(STDOUT_FILENO, "standard output");
    if (is_standard_output(path)) return true;
    *self = line_file_of(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), path);
    self->is_ours = self->descriptor >= 0;
    return self->is_ours || fail_to_write(self, why);
}

bool line_file_flush(line_file *self, cause *why) {
    size_t count = self->pending.length;
    bool ok =
        file_write_all(self->descriptor, self->pending.data, count) || fail_to_write(self, why);
    text_truncate(&self->pending, 0);
    if (ok) self->written += count;
    if (!ok && self->is_ours && ftruncate(self->descriptor, (off_t)self->written) == 0)
        lseek(self->descriptor, 0, SEEK_END);
    return ok;
}

bool line_file_close(line_file *self, cause *why) {
    bool ok = line_file_flush(self, why);
    if (self->is_ours && close(self->descriptor) != 0 && ok) ok = fail_to_write(self, why);
    text_free(&self->pending);
    self->is_ours = false;
    return ok;
}
