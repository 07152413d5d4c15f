#include "base/build_inputs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/header_search.h"

/* The kinds of entry that have no fingerprint of their own. */
enum { FOLDER_OF_HEADERS = 'h', PROBED_NAME = 'p' };

static bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

static void add(build_inputs *inputs, int kind, const char *path) {
    const char *entry = arena_format(inputs->owner, "%c%s", kind, path);
    if (strings_find(&inputs->entries, entry) < 0)
        strings_add(inputs->owner, &inputs->entries, entry);
}

/* Whether a file brings in others that the compiler does not list: by the assembler's directives,
 * or as a thin archive. */
static bool names_unlisted_files(const text *contents) {
    static const char *const marks[] = {".include", ".incbin", "!<thin>\n"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (memmem(text_string(contents), contents->length, marks[i], strlen(marks[i])))
            return true;
    return false;
}

/* Tells `learner`, unless it is NULL, what the contents say of other files. */
static uint64_t hash_contents(const char *path, build_inputs *learner) {
    text contents = {0};
    cause ignored;
    bool was_read = file_read(path, SIZE_MAX, &contents, &ignored);
    uint64_t hash = was_read ? hash_bytes(text_string(&contents), contents.length, 0) : 0;
    if (learner) {
        strings names = {0};
        learner->has_unknown |= !was_read || names_unlisted_files(&contents);
        header_search_probed(learner->owner, text_string(&contents), &names);
        for (size_t i = 0; i < names.count; i++) {
            add(learner, PROBED_NAME, names.items[i]);
            add(learner, BUILD_INPUT_STAMP,
                path_resolve(learner->owner, "/usr/include", names.items[i]));
        }
    }
    text_free(&contents);
    return hash;
}

static uint64_t hash_stamp(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return 0;
    int64_t stamp[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    return hash_bytes(stamp, sizeof stamp, 0);
}

uint64_t build_input_fingerprint(build_input_kind kind, const char *path) {
    if (kind == BUILD_INPUT_CONTENTS) return hash_contents(path, NULL);
    return kind == BUILD_INPUT_STAMP ? hash_stamp(path) : 0;
}

static bool belongs_to_system(const char *path) {
    return starts_with(path, "/usr/include/") || starts_with(path, "/usr/lib") ||
           starts_with(path, "/usr/bin/../lib");
}

/* A shared library's code is not copied into the product. A missing file may yet appear. */
static void add_file(build_inputs *inputs, const char *path) {
    struct stat status;
    bool by_stamp = belongs_to_system(path) || path_ends_with(path, ".so") ||
                    strstr(basename(path), ".so.") || stat(path, &status) != 0;
    add(inputs, by_stamp ? BUILD_INPUT_STAMP : BUILD_INPUT_CONTENTS, path);
}

void build_inputs_add_source(build_inputs *inputs, const char *path) {
    if (inputs->generated && strcmp(path, inputs->generated) == 0) return;
    /* A name that we misread, or a file since removed, would match for ever. */
    if (!hash_stamp(path)) inputs->has_unknown = true;
    add_file(inputs, path);
    if (belongs_to_system(path)) return;
    const char *slash = strrchr(path, '/');
    add(inputs, FOLDER_OF_HEADERS,
        slash ? arena_copy_part(inputs->owner, path, (size_t)(slash - path) + 1) : ".");
}

/* Reads one word of a rule, and returns what follows it. */
static const char *read_rule_word(const char *next, text *word) {
    for (; *next && !strchr(" \t\n", *next); next++) {
        if (next[0] == '\\' && next[1] == '\n') return next + 2;
        if ((next[0] == '\\' && next[1] && strchr(" \t#:", next[1])) || starts_with(next, "$$"))
            next++;
        text_add_bytes(word, next, 1);
    }
    return *next ? next + 1 : next;
}

void build_inputs_add_rule(build_inputs *inputs, const char *rule) {
    text word = {0};
    bool past_target = false;
    while (*rule) {
        text_truncate(&word, 0);
        rule = read_rule_word(rule, &word);
        if (path_ends_with(text_string(&word), ":"))
            past_target = true;
        else if (past_target && word.length)
            build_inputs_add_source(inputs, word.data);
    }
    if (!past_target) inputs->has_unknown = true;
    text_free(&word);
}

static void add_split(arena *owner, strings *list, const char *line, const char *separators) {
    char *rest = line ? arena_copy(owner, line) : NULL;
    for (const char *word; (word = strsep(&rest, separators));)
        strings_add(owner, list, *word ? word : ".");
}

/* Collects the values of an option, whether written "-Ivalue" or "-I value". */
static void add_values(arena *owner, strings *values, const strings *words, const char *option) {
    for (size_t i = 0; i < words->count; i++) {
        if (!starts_with(words->items[i], option)) continue;
        const char *value = words->items[i] + strlen(option);
        if (!*value) value = words->items[i + 1];
        if (value) strings_add(owner, values, value);
    }
}

static void add_header_folders(build_inputs *inputs, const strings *words) {
    static const char *const options[] = {"-I", "-iquote", "-isystem", "-idirafter",
                                          "--include-directory="};
    static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    strings folders = {0};
    strings_add(inputs->owner, &folders, "/usr/local/include");
    for (size_t i = 0; i < COUNT_OF(options); i++)
        add_values(inputs->owner, &folders, words, options[i]);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        add_split(inputs->owner, &folders, getenv(variables[i]), ":");
    for (size_t i = 0; i < folders.count; i++) add(inputs, FOLDER_OF_HEADERS, folders.items[i]);
}

/* Adds every file that the linker might take for each -l. */
static void add_libraries(build_inputs *inputs, const strings *words) {
    arena *owner = inputs->owner;
    strings folders = {0}, names = {0};
    add_values(owner, &names, words, "-l");
    add_values(owner, &folders, words, "-L");
    add_split(owner, &folders, getenv("LIBRARY_PATH"), ":");
    add_split(owner, &folders,
              "/usr/local/lib:/usr/lib:/usr/lib64:/usr/lib/x86_64-linux-gnu:"
              "/usr/lib/aarch64-linux-gnu",
              ":");
    for (size_t i = 0; i < names.count; i++)
        for (size_t j = 0; j < folders.count; j++) {
            const char *name = names.items[i], *folder = folders.items[j];
            if (name[0] == ':') {
                add_file(inputs, arena_format(owner, "%s/%s", folder, name + 1));
            } else {
                add_file(inputs, arena_format(owner, "%s/lib%s.a", folder, name));
                add_file(inputs, arena_format(owner, "%s/lib%s.so", folder, name));
            }
        }
}

static void add_if_file(build_inputs *inputs, const char *word) {
    static const char *const sources[] = {".c", ".cc", ".cpp", ".cxx", ".C", ".S", ".cu", NULL};
    /* We see neither the flags in a response file nor the headers of a source among the flags. */
    if (word[0] == '@' || path_ends_with_any(word, sources)) inputs->has_unknown = true;
    const char *equals = strchr(word, '=');
    const char *path = word[0] == '-' && equals ? equals + 1 : word;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) add_file(inputs, path);
}

void build_inputs_add_flags(build_inputs *inputs, const char *const *flags) {
    strings words = {0};
    for (; *flags; flags++) {
        if (starts_with(*flags, "-Wl,") || starts_with(*flags, "-Wp,"))
            add_split(inputs->owner, &words, *flags + strlen("-Wl,"), ",");
        else
            strings_add(inputs->owner, &words, *flags);
    }
    for (size_t i = 0; i < words.count; i++) add_if_file(inputs, words.items[i]);
    add_header_folders(inputs, &words);
    add_libraries(inputs, &words);
}

static bool is_after(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* Files are stamped by a clock that moves in ticks, so an edit just before the start and one just
 * after it can be told apart only once that clock has passed the start. */
struct timespec build_inputs_start(void) {
    enum { MOST_MILLISECONDS = 50 };
    struct timespec start, tick;
    clock_gettime(CLOCK_REALTIME, &start);
    for (int i = 0; i < MOST_MILLISECONDS; i++) {
        clock_gettime(CLOCK_REALTIME_COARSE, &tick);
        if (is_after(tick, start)) return start;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return (struct timespec){.tv_sec = tick.tv_sec - 1};
}

/* The change time, unlike the modification time, can't be set back. Some file systems round it
 * down to two seconds. */
static bool changed_since(const struct stat *status, struct timespec start) {
    struct timespec changed = status->st_ctim;
    if (changed.tv_nsec == 0) changed.tv_sec += 2;
    return is_after(changed, start);
}

static bool touched_since(const char *path, struct timespec start) {
    struct stat status;
    return (stat(path, &status) == 0 && changed_since(&status, start)) ||
           (lstat(path, &status) == 0 && changed_since(&status, start));
}

/* Of the files that an #include could reach. With a `start`, it is 0 if one has changed since. */
static uint64_t hash_rivals(arena *owner, const strings *entries, const struct timespec *start) {
    strings folders = {0}, paths = {0}, rivals = {0};
    for (size_t i = 0; i < entries->count; i++) {
        const char *entry = entries->items[i];
        strings_add(owner, *entry == FOLDER_OF_HEADERS ? &folders : &paths, entry + 1);
    }
    header_search_rivals(owner, &folders, &paths, &rivals);
    uint64_t sum = 1;
    for (size_t i = 0; i < rivals.count; i++) {
        if (start && touched_since(rivals.items[i], *start)) return 0;
        sum += hash_string(rivals.items[i], 0);
    }
    return sum;
}

static void add_line(text *record, uint64_t fingerprint, const char *entry) {
    text_add_format(record, "%" PRIx64 " %s", fingerprint, entry);
    text_add_bytes(record, "", 1);
}

/* A line for each entry, and a last one with none for the rivals. */
bool build_inputs_record(build_inputs *inputs, struct timespec start, text *record) {
    for (size_t i = 0; i < inputs->entries.count && !inputs->has_unknown; i++) {
        const char *entry = inputs->entries.items[i], *path = entry + 1;
        build_input_kind kind = (build_input_kind)entry[0];
        add_line(record,
                 kind == BUILD_INPUT_CONTENTS ? hash_contents(path, inputs)
                                              : build_input_fingerprint(kind, path),
                 entry);
        /* After the fingerprint, so that an edit between the two is seen. */
        if (kind == BUILD_INPUT_CONTENTS || kind == BUILD_INPUT_STAMP)
            inputs->has_unknown |= touched_since(path, start);
    }
    uint64_t rivals =
        inputs->has_unknown ? 0 : hash_rivals(inputs->owner, &inputs->entries, &start);
    add_line(record, rivals, "");
    return rivals != 0;
}

bool build_inputs_match(arena *owner, const char *record, size_t length) {
    strings entries = {0};
    for (const char *line = record; line < record + length; line += strlen(line) + 1) {
        char *entry;
        uint64_t recorded = strtoull(line, &entry, 16);
        if (*entry++ != ' ') return false;
        if (!*entry) return hash_rivals(owner, &entries, NULL) == recorded;
        if (build_input_fingerprint((build_input_kind)*entry, entry + 1) != recorded) return false;
        strings_add(owner, &entries, entry);
    }
    return false;
}
