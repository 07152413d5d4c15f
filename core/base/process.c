#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"

enum { OUTPUT_LIMIT = 1 << 20 };

static bool is_set_in(const char *const *changes, const char *entry) {
    size_t length = strcspn(entry, "=") + 1;
    for (; changes && *changes; changes++)
        if (strncmp(*changes, entry, length) == 0) return true;
    return false;
}

static char *const *environment_with(arena *owner, const char *const *changes) {
    strings all = {0};
    strings_add_all(owner, &all, changes);
    for (char **entry = environ; *entry; entry++)
        if (!is_set_in(changes, *entry)) strings_add(owner, &all, *entry);
    return (char *const *)strings_terminated(&all);
}

bool process_start(const process_recipe *recipe, pid_t *child, cause *why) {
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (recipe->leads_group ? POSIX_SPAWN_SETPGROUP : 0));

    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    for (size_t i = 0; !error && i < recipe->descriptor_count; i++)
        error = posix_spawn_file_actions_adddup2(&actions, recipe->descriptors[i].ours,
                                                 recipe->descriptors[i].theirs);
    if (!error && !recipe->keeps_input)
        error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    arena scratch = {0};
    if (!error)
        error = posix_spawnp(child, recipe->command[0], &actions, &attributes,
                             (char *const *)recipe->command,
                             environment_with(&scratch, recipe->variables));
    arena_free(&scratch);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return !error || FAIL(why, "can't run %s: %s", recipe->command[0], strerror(error));
}

/* Reads on past the limit, or the child would block. */
static void drain(int descriptor, text *output) {
    char block[4096];
    size_t room = OUTPUT_LIMIT;
    for (ssize_t count; (count = read(descriptor, block, sizeof block)) != 0;) {
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) return;
        size_t kept = size_min((size_t)count, room);
        text_add_bytes(output, block, kept);
        room -= kept;
    }
}

static bool finish(const char *name, pid_t child, cause *why) {
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) return FAIL(why, "can't wait for %s: %s", name, strerror(errno));
    if (WIFSIGNALED(status))
        return FAIL(why, "%s was ended by signal %d (%s)", name, WTERMSIG(status),
                    strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 ||
           FAIL(why, "%s exited with status %d", name, WEXITSTATUS(status));
}

bool process_run(const char *const *command, const char *const *variables, text *output,
                 cause *why) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(why, "can't run %s: %s", command[0], strerror(errno));
    pid_t child = 0;
    const process_descriptor given[] = {{ends[1], STDOUT_FILENO}, {ends[1], STDERR_FILENO}};
    bool started =
        process_start(&(process_recipe){command, variables, given, COUNT_OF(given)}, &child, why);
    close(ends[1]);
    if (started) drain(ends[0], output);
    close(ends[0]);
    return started && finish(command[0], child, why);
}
