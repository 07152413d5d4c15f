#include "base/build_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/build_inputs.h"
#include "base/cache_folder.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/process.h"

enum { FORMAT_VERSION = 2, CACHE_LIMIT = 512 << 20, RECORD_LIMIT = 16 << 20 };

typedef struct build {
    arena *owner;
    const opvet_compilation *units;
    size_t count;
    const char *const *link_flags;
    const char *folder, *work;
    uint64_t key; /* of all that is known before the compiler runs; the record has the rest */
    const char *product;
} build;

/* The start of a KEY.inputs file. The record of the inputs follows it. */
typedef struct record_header {
    uint64_t product_hash;
    uint64_t checksum; /* of the record, seeded with the key and the product's hash */
} record_header;

static void mix_number(uint64_t *key, uint64_t number) {
    *key = hash_bytes(&number, sizeof number, *key);
}

/* With its NUL, so that NULL, "" and the places where words are split all differ. */
static void mix_string(uint64_t *key, const char *string) {
    *key = hash_bytes(string ? string : "", string ? strlen(string) + 1 : 0, *key);
}

static void mix_list(uint64_t *key, const char *const *list) {
    for (; list && *list; list++) mix_string(key, *list);
    mix_string(key, NULL);
}

/* Any word may be a program, as in "ccache gcc". */
static bool mix_compiler(build *job, const char *const *compiler, cause *why) {
    for (size_t i = 0; compiler[i]; i++) {
        const char *path = compiler[i][0] == '-' ? NULL : path_of_command(job->owner, compiler[i]);
        if (!path && i == 0)
            return FAIL(why, "can't find the compiler '%s'; install it, or name one in CC or CXX",
                        compiler[0]);
        mix_string(&job->key, path);
        if (path) mix_number(&job->key, build_input_fingerprint(BUILD_INPUT_STAMP, path));
    }
    mix_list(&job->key, compiler);
    return true;
}

static bool mix_source(build *job, const char *source, cause *why) {
    struct stat status;
    if (stat(source, &status) != 0 || access(source, R_OK) != 0)
        return FAIL(why, "%s: %s", source, strerror(errno));
    if (!S_ISREG(status.st_mode)) return FAIL(why, "%s: not a regular file", source);
    mix_string(&job->key, path_resolve(job->owner, NULL, source));
    mix_number(&job->key, build_input_fingerprint(BUILD_INPUT_CONTENTS, source));
    return true;
}

static bool make_key(build *job, const char *machine, cause *why) {
    static const char *const variables[] = {
        "CPATH",           "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",   "LIBRARY_PATH",
        "GCC_EXEC_PREFIX", "COMPILER_PATH",  "CCC_OVERRIDE_OPTIONS", "LD_RUN_PATH"};
    job->key = FORMAT_VERSION;
    mix_string(&job->key, machine);
    mix_list(&job->key, job->link_flags);
    for (size_t i = 0; i < COUNT_OF(variables); i++) mix_string(&job->key, getenv(variables[i]));
    for (size_t i = 0; i < job->count; i++) {
        const opvet_compilation *unit = &job->units[i];
        if (!mix_source(job, unit->source, why) || !mix_compiler(job, unit->compiler, why))
            return false;
        mix_list(&job->key, unit->flags);
        mix_string(&job->key, unit->epilogue);
    }
    return true;
}

static const char *path_of(const build *job, uint64_t name, const char *suffix) {
    return cache_folder_path(job->owner, job->folder, name, suffix);
}

static uint64_t checksum(const build *job, uint64_t product_hash, const char *record,
                         size_t length) {
    return hash_bytes(record, length, job->key ^ product_hash);
}

static bool find_product(build *job, const text *stored) {
    record_header header;
    if (stored->length < sizeof header) return false;
    memcpy(&header, stored->data, sizeof header);
    const char *record = stored->data + sizeof header;
    size_t length = stored->length - sizeof header;
    job->product = path_of(job, header.product_hash, ".so");
    return header.checksum == checksum(job, header.product_hash, record, length) &&
           build_inputs_match(job->owner, record, length) &&
           build_input_fingerprint(BUILD_INPUT_CONTENTS, job->product) == header.product_hash;
}

static bool look_up(build *job) {
    const char *path = path_of(job, job->key, ".inputs");
    text stored = {0};
    cause ignored;
    bool found = file_read(path, RECORD_LIMIT, &stored, &ignored) && find_product(job, &stored);
    text_free(&stored);
    if (found) { /* eviction goes by these times */
        utimensat(AT_FDCWD, path, NULL, 0);
        utimensat(AT_FDCWD, job->product, NULL, 0);
    }
    return found;
}

/* Runs the unit's compiler with its flags and then `arguments`. A killed one can't remove its
 * temporary files, so they go where the cache will. */
static bool run_compiler(const build *job, const opvet_compilation *unit,
                         const char *const *arguments, cause *why) {
    strings command = {0};
    strings_add_all(job->owner, &command, unit->compiler);
    strings_add_all(job->owner, &command, unit->flags);
    strings_add_all(job->owner, &command, arguments);
    text log = {0};
    const char *variables[] = {arena_format(job->owner, "TMPDIR=%s", job->work), NULL};
    bool ok = process_run(command.items, variables, &log, why);
    while (log.length && log.data[log.length - 1] == '\n') text_truncate(&log, log.length - 1);
    if (!ok && log.length) {
        /* Warnings must not push the first error out of the cause. */
        const char *start = log.data, *error = strstr(start, "error: ");
        if (error && (size_t)(error - start) > sizeof why->text / 2) {
            const char *line = memrchr(start, '\n', (size_t)(error - start));
            if (line) start = line + 1;
        }
        cause_append(why, ":\n%s", start);
    }
    text_free(&log);
    return ok;
}

/* A source of the same kind, which includes the unit's own, so that a log still names that. */
static bool write_with_epilogue(const build *job, const opvet_compilation *unit, const char *path,
                                cause *why) {
    const char *source = path_resolve(job->owner, NULL, unit->source);
    if (strpbrk(source, "\"\n"))
        return FAIL(why, "%s: a path with a quote or a line break can't be included", source);
    const char *code = arena_format(job->owner, "#include \"%s\"\n%s\n", source, unit->epilogue);
    return file_replace(path, &(file_part){code, strlen(code)}, 1, why);
}

static bool compile_unit(const build *job, const opvet_compilation *unit, const char *object,
                         build_inputs *inputs, cause *why) {
    const char *rule_path = arena_format(job->owner, "%s.d", object);
    const char *source = unit->source;
    if (source[0] == '-' || source[0] == '@') source = arena_format(job->owner, "./%s", source);
    const char *compiled = source, *suffix = strrchr(basename(source), '.');
    if (unit->epilogue) {
        inputs->generated = compiled =
            arena_format(job->owner, "%s%s", object, suffix ? suffix : "");
        if (!write_with_epilogue(job, unit, compiled, why)) return false;
    }
    const char *arguments[] = {"-MD", "-MF", rule_path, "-c", compiled, "-o", object, NULL};
    if (!run_compiler(job, unit, arguments, why))
        return FAIL_IN(why, "can't compile %s", unit->source);

    text rule = {0};
    cause ignored;
    build_inputs_add_source(inputs, source);
    if (file_read(rule_path, RECORD_LIMIT, &rule, &ignored) && rule.length)
        build_inputs_add_rule(inputs, rule.data);
    else if (!path_ends_with(source, ".s")) /* which has no preprocessor to write a rule */
        inputs->has_unknown = true;
    text_free(&rule);
    return true;
}

static bool compile_and_link(const build *job, const char *output, build_inputs *inputs,
                             cause *why) {
    strings arguments = {0}, flags = {0};
    for (size_t i = 0; i < job->count; i++) {
        const char *object = arena_format(job->owner, "%s/%zu.o", job->work, i);
        if (!compile_unit(job, &job->units[i], object, inputs, why)) return false;
        strings_add(job->owner, &arguments, object);
        strings_add_all(job->owner, &flags, job->units[i].compiler + 1);
        strings_add_all(job->owner, &flags, job->units[i].flags);
    }
    strings_add_all(job->owner, &flags, job->link_flags);
    build_inputs_add_flags(inputs, strings_terminated(&flags));

    strings_add_all(job->owner, &arguments, job->link_flags);
    strings_add_all(job->owner, &arguments, (const char *const[]){"-o", output, NULL});
    return run_compiler(job, &job->units[job->count - 1], arguments.items, why) ||
           FAIL_IN(why, "can't link %s", job->units[0].source);
}

/* A product with no record serves this caller, and the next one builds again. */
static void store_record(const build *job, build_inputs *inputs, struct timespec start,
                         uint64_t product_hash) {
    text record = {0};
    if (build_inputs_record(inputs, start, &record)) {
        record_header header = {product_hash,
                                checksum(job, product_hash, text_string(&record), record.length)};
        file_part parts[] = {{&header, sizeof header}, {record.data, record.length}};
        const char *draft = arena_format(job->owner, "%s/inputs", job->work);
        cause ignored;
        if (file_replace(draft, parts, COUNT_OF(parts), &ignored))
            rename(draft, path_of(job, job->key, ".inputs"));
    }
    text_free(&record);
}

static bool build_in_work(build *job, cause *why) {
    const char *output = arena_format(job->owner, "%s/kernel.so", job->work);
    build_inputs inputs = {.owner = job->owner};
    struct timespec start = build_inputs_start();
    if (!compile_and_link(job, output, &inputs, why)) return false;
    uint64_t hash = build_input_fingerprint(BUILD_INPUT_CONTENTS, output);
    job->product = path_of(job, hash, ".so");
    if (rename(output, job->product) != 0)
        return FAIL(why, "can't keep what was built from %s: %s", job->units[0].source,
                    strerror(errno));
    store_record(job, &inputs, start, hash);
    return true;
}

static bool build_anew(build *job, cause *why) {
    char *work = arena_copy(job->owner, path_of(job, job->key, ".work-XXXXXX"));
    if (!mkdtemp(work)) return FAIL(why, "can't build in %s: %s", job->folder, strerror(errno));
    job->work = work;
    bool ok = build_in_work(job, why);
    cache_folder_remove_work(work);
    return ok;
}

/* Whoever held the lock may have built it meanwhile. */
static bool build_once(build *job, cause *why) {
    const char *lock_path = path_of(job, job->key, ".lock");
    int lock = cache_folder_lock(lock_path);
    bool ok = look_up(job) || build_anew(job, why);
    cache_folder_unlock(lock_path, lock);
    cache_folder_tidy(job->folder, CACHE_LIMIT);
    return ok;
}

bool build_cache_compile(const opvet_compilation *units, size_t count,
                         const char *const *link_flags, const char *machine, text *product,
                         cause *why) {
    if (count == 0) return FAIL(why, "there is no source to compile");
    arena scratch = {0};
    build job = {.owner = &scratch, .units = units, .count = count, .link_flags = link_flags};
    bool ok = make_key(&job, machine, why) && cache_folder_open(&scratch, &job.folder, why) &&
              (look_up(&job) || build_once(&job, why));
    if (ok) {
        text_truncate(product, 0);
        text_add(product, job.product);
    }
    arena_free(&scratch);
    return ok;
}
