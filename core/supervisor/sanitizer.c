#include "supervisor/sanitizer.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/process.h"
#include "base/words.h"

typedef struct runtime {
    const char *sanitizer, *library, *symbol;
} runtime;

static const runtime RUNTIMES[] = {{"address", "libasan.so", "__asan_init"},
                                   {"undefined", "libubsan.so", "__ubsan_handle_add_overflow"}};

static bool is_asked_for(const test *asked, const char *sanitizer) {
    for (size_t i = 0; i < asked->cflags.count; i++) {
        const char *flag = asked->cflags.items[i];
        if (strncmp(flag, "-fsanitize=", 11) == 0 && strstr(flag, sanitizer)) return true;
    }
    return asked->call && strings_find(&asked->run.sanitizers, sanitizer) >= 0;
}

static bool ask_compiler(arena *owner, const char *library, text *path, cause *why) {
    const char *compiler = getenv("CC");
    strings command = {0};
    if (compiler && !words_split_command(owner, compiler, &command, why)) return FAIL_IN(why, "CC");
    if (!command.count) strings_add(owner, &command, "cc");
    strings_add(owner, &command, arena_format(owner, "-print-file-name=%s", library));
    if (!process_run(command.items, NULL, path, why)) return false;
    text_truncate(path, strcspn(text_string(path), "\n"));
    return *text_string(path) == '/' ||
           FAIL(why, "%s has no %s, which the sanitizer needs", command.items[0], library);
}

bool sanitizer_preload(arena *owner, const test *asked, const char **preload, cause *why) {
    *preload = NULL;
    for (const runtime *each = RUNTIMES; each < RUNTIMES + COUNT_OF(RUNTIMES); each++) {
        /* A sanitized build of opvet has the runtime already, and a second one would clash. */
        if (!is_asked_for(asked, each->sanitizer) || dlsym(RTLD_DEFAULT, each->symbol)) continue;
        text path = {0};
        bool ok = ask_compiler(owner, each->library, &path, why);
        if (ok) *preload = arena_format(owner, "%s %s", *preload ? *preload : "", path.data);
        text_free(&path);
        if (!ok) return false;
    }
    return true;
}
