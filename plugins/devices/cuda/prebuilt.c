/* PTX in lib/opvet/cuda/, named by a hash of all that went into it, stands in for NVRTC where there
 * is none. A file starts with a line for each kernel that was asked for, which gives its symbol. */
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "device.h"

static const char MARK[] = "// kernel ";

static uint64_t mix_list(uint64_t key, const char *const *list) {
    for (; list && *list; list++) key = XXH64(*list, strlen(*list) + 1, key);
    return XXH64("", 0, key);
}

static uint64_t key_of(const device_code *code) {
    uint64_t key = mix_list(0, (const char *const[]){code->text, NULL});
    return mix_list(mix_list(mix_list(key, code->defines), code->flags), code->symbols);
}

bool prebuilt_find(const opvet_host *host, const device_code *code, image *found) {
    Dl_info plugin;
    const char *slash = dladdr(MARK, &plugin) ? strrchr(plugin.dli_fname, '/') : NULL;
    if (!slash) return false;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/../cuda/%016" PRIx64 ".ptx", (int)(slash - plugin.dli_fname),
             plugin.dli_fname, key_of(code));
    if (access(path, R_OK) != 0 || image_read(host, path, found) != OPVET_OK) return false;
    const char *line = found->bytes;
    for (const char *const *name = code->symbols; *name; name++) {
        if (strncmp(line, MARK, strlen(MARK)) != 0) return false;
        line += strlen(MARK);
        size_t length = strcspn(line, "\n");
        word_list_add(&found->symbols, "%.*s", (int)length, line);
        line += length + (line[length] != '\0');
    }
    return !found->symbols.out_of_memory;
}

/* The key does not cover headers, so only the toolkit's own may be among them. */
static bool includes_own_header(const device_code *code) {
    for (const char *at = code->text; (at = strstr(at, "include")); at++) {
        const char *name = at + strlen("include");
        if (name[strspn(name, " \t")] == '"') return true;
    }
    return code->flags && code->flags[0];
}

opvet_status prebuilt_keep(const opvet_host *host, const char *folder, const device_code *code,
                           const image *made) {
    if (includes_own_header(code))
        return host->fail(host, "option.keep: %s must have no `cflags` and no header of its own",
                          code->name);
    char path[PATH_MAX], draft[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/%016" PRIx64 ".ptx", folder, key_of(code));
    snprintf(draft, sizeof draft, "%s.%d", path, (int)getpid());
    FILE *file = fopen(draft, "we");
    if (file) {
        for (size_t i = 0; i < made->symbols.count; i++)
            fprintf(file, "%s%s\n", MARK, made->symbols.items[i]);
        bool is_written = fputs(made->bytes, file) >= 0;
        if (fclose(file) == 0 && is_written && rename(draft, path) == 0) return OPVET_OK;
    }
    int error = errno;
    unlink(draft);
    return host->fail(host, "option.keep: %s: %s", folder, strerror(error));
}
