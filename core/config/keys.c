#include "config/keys.h"

#include <ctype.h>
#include <string.h>

#include "base/nearest.h"
#include "base/words.h"

#define AT(field) offsetof(test, field)

enum {
    SELECTOR = SCOPE_TEST | SCOPE_TOLERANCE,
    UNSEEN = KEY_NOT_IN_REPLAY,
    PATH_LIST = KEY_PATHS | KEY_KEEPS_QUOTES,
    COMPILER_FLAGS = KEY_PATHS | KEY_MAY_BE_EMPTY | KEY_NEEDS_CALL,
    CALL_FAMILY = KEY_FAMILY | KEY_NEEDS_CALL,
    CALL_LIST = KEY_MAY_BE_EMPTY | KEY_NEEDS_CALL,
};

static const key KEYS[] = {
    {.help = "The command line only"},
    {"test", SCOPE_FLAG, UNSEEN | KEY_KEEPS_QUOTES, read_one_more, AT(run.picked), "GLOB",
     "Run only the tests whose names match."},
    {"exclude", SCOPE_FLAG, UNSEEN | KEY_KEEPS_QUOTES, read_one_more, AT(run.excluded), "GLOB",
     "Leave out the tests whose names match."},
    {"build_only", SCOPE_FLAG, UNSEEN | KEY_SWITCH, read_bool, AT(run.build_only), "",
     "Stop after building each kernel."},
    {"case", SCOPE_FLAG, UNSEEN, read_case, AT(run.only_case), "CASE",
     "Run one case, as a replay command gives it."},
    {"wrapper", SCOPE_FLAG, UNSEEN, read_command, AT(run.wrapper), "COMMAND",
     "Run the worker under a tool, with no timeout: 'gdb --args', valgrind."},
    {"sanitize", SCOPE_FLAG, 0, read_sanitizers, AT(run.sanitizers), "LIST",
     "Build users' sources with sanitizers: address, undefined."},
    {"output", SCOPE_FLAG, UNSEEN | KEY_FAMILY, read_member_output, AT(run.outputs), "FILE",
     "For ref: the .npy file to write an output to."},
    {"output", SCOPE_FLAG, UNSEEN, read_path, AT(run.best), "FILE",
     "For tune: the INI file to write the best parameters to."},
    {"baseline", SCOPE_FLAG, UNSEEN, read_path, AT(run.baseline), "FILE",
     "For bench: a file from --json. A case that has become slower fails."},
    {"config", SCOPE_FLAG, UNSEEN, read_path, AT(run.config), "FILE",
     "Use it in place of default.ini, as OPVET_CONFIG does."},
    {"directory", SCOPE_FLAG, UNSEEN, read_text, AT(run.directory), "DIR",
     "Read from this directory; --json and --dump stay where you are."},

    {.help = "[run]"},
    {"seed", SCOPE_RUN, UNSEEN, read_unsigned, AT(run.seed), "N", "The seed of all inputs."},
    {"jobs", SCOPE_RUN, UNSEEN, read_jobs, AT(run.jobs), "N",
     "The cores to use. Default, or 0: all."},
    {"plugin_path", SCOPE_RUN, UNSEEN | PATH_LIST, read_paths, AT(run.plugin_path), "PATHS",
     "Folders of plugins, or .so files, to load as well."},
    {"include", SCOPE_RUN, UNSEEN | PATH_LIST, read_paths, AT(run.includes), "FILES",
     "INI files to read as well."},
    {"json", SCOPE_RUN, UNSEEN, read_output, AT(run.json), "FILE",
     "Write each result as a line of JSON; - is standard output."},
    {"junit", SCOPE_RUN, UNSEEN, read_output, AT(run.junit), "FILE",
     "Write a report in JUnit XML."},
    {"html", SCOPE_RUN, UNSEEN, read_output, AT(run.html), "FILE",
     "Write a report as one web page."},
    {"shard", SCOPE_RUN, UNSEEN, read_shard, AT(run.shard), "I/N",
     "Run part I of N, from 1; opvet report merges the parts."},
    {"dump", SCOPE_RUN, UNSEEN, read_path, AT(run.dump), "DIR",
     "Save failing cases' tensors there; with --build-only, every case and its kernel."},

    {.help = "[device NAME]"},
    {"type", SCOPE_DEVICE, 0, read_label, AT(device.type), "TYPE",
     "The device plugin. Default: the section's name."},
    {"index", SCOPE_DEVICE, 0, read_count, AT(device.index), "N", "Which device of that type."},
    {"name", SCOPE_DEVICE, 0, read_text, AT(device.name), "TEXT",
     "A part of its line in `opvet list devices`; index then counts those that match."},
    {"option", SCOPE_DEVICE, KEY_FAMILY, read_member_text, AT(device.options), "VALUE",
     "A key for the device's plugin."},

    {.help = "[test NAME] and [defaults]"},
    {"op", SELECTOR, UNSEEN, read_labels, AT(ops), "LIST", "The operators."},
    {"device", SELECTOR, UNSEEN, read_labels, AT(devices), "LIST",
     "The devices, by section or by type. Default: the CPU."},
    {"dtype", SELECTOR, UNSEEN, read_dtypes, AT(dtypes), "LIST",
     "The dtypes. Default: all of the operator's; a call must name its own."},
    {"shape", SCOPE_TEST, UNSEEN, read_shapes, AT(shapes), "LIST",
     "8x16, (8, 16), () or, one for each input, 8x16:16. Default: a sweep."},
    {"sweep", SCOPE_TEST, KEY_SWITCH, read_bool, AT(sweeps), "BOOL",
     "Take the operator's sweep, in spite of `shape` and of input files."},
    {"attr", SCOPE_TEST, UNSEEN | KEY_FAMILY, read_member_values, AT(attributes), "LIST",
     "The values of an attribute."},
    {"level", SCOPE_TEST, 0, read_level, AT(level), "LEVEL",
     "smoke, full (the default) or exhaustive."},
    {"variant", SCOPE_TEST, UNSEEN, read_labels, AT(variants), "LIST",
     "The variants of a plugin's kernel. Default: all; at smoke, the fastest."},
    {"input", SCOPE_TEST, KEY_FAMILY | KEY_PATHS, read_member_input, AT(inputs), "SOURCE",
     "A .npy file, normal(0, 0.1) or uniform(-1, 1), in place of the patterns."},
    {"rtol", SELECTOR, 0, read_limit, AT(rtol), "X",
     "Judge as numpy.allclose does, with this relative tolerance."},
    {"atol", SELECTOR, 0, read_limit, AT(atol), "X", "Likewise, with this absolute tolerance."},
    {"ulp", SELECTOR, 0, read_limit, AT(ulp), "X", "Judge by a limit in ULPs of the output."},
    {"equal_nan", SELECTOR, KEY_SWITCH, read_bool, AT(equal_nan), "BOOL",
     "Whether a NaN passes where a NaN is right. Default: true."},
    {"xfail", SCOPE_TEST, KEY_MAY_BE_EMPTY, read_xfail, AT(xfail), "FAULTS: WHY",
     "Faults to expect: 'mismatch: ticket 412'. Another, or none, fails."},
    {"needs", SCOPE_TEST, KEY_MAY_BE_EMPTY, read_labels, AT(needs), "LIST",
     "CPU features or device types, without which the test is skipped."},
    {"timeout", SCOPE_TEST, 0, read_duration, AT(timeout), "TIME",
     "For one launch: 1s, 500ms. Default: 10 s and 1 s for each 10M elements."},
    {"requires", SCOPE_TEST, KEY_MAY_BE_EMPTY, read_text, AT(requirement), "EXPR",
     "Leave out the cases for which it is false."},
    {"domain", SCOPE_TEST, KEY_FAMILY, read_member_range, AT(domains), "LOW..HIGH",
     "Keep an input finite and within this range."},
    {"compute", SCOPE_TEST, 0, read_format, AT(compute), "FORMAT",
     "Precision of the arithmetic: float32, float64, float16, bfloat16, tf32."},
    {"accumulate", SCOPE_TEST, 0, read_format, AT(accumulate), "FORMAT", "Precision of the sums."},
    {"subnormals", SCOPE_TEST, 0, read_subnormals, AT(flushes), "MODE",
     "keep (the default), or flush if the kernel takes them for zero."},
    {"deterministic", SCOPE_TEST, KEY_SWITCH, read_bool, AT(deterministic), "BOOL",
     "false if two launches may differ."},
    {"align", SCOPE_TEST, 0, read_alignment, AT(align), "BYTES",
     "The alignment that pointers need. Default: one element on the CPU."},
    {"overread", SCOPE_TEST, 0, read_count, AT(overread), "BYTES",
     "How far the kernel may read past an input."},

    {.help = "[test NAME] and [defaults], for bench and tune"},
    {"tune", SCOPE_TEST, KEY_FAMILY, read_member_candidates, AT(tunes), "LIST",
     "A parameter's candidates, the default first; 1..8 is a range."},
    {"budget", SCOPE_TEST, UNSEEN, read_duration, AT(budget), "TIME",
     "For timing a case (default: 1s), or for a search (5min)."},
    {"samples", SCOPE_TEST, UNSEEN, read_positive, AT(samples), "N",
     "Take just so many. Default: until the interval is tight."},
    {"cache", SCOPE_TEST, UNSEEN, read_cache, AT(is_cold), "STATE",
     "warm (the default), or cold: each launch finds its tensors in memory."},
    {"threshold", SCOPE_TEST, UNSEEN, read_percentage, AT(threshold), "N%",
     "How much slower than --baseline a case may be. Default: 10%."},
    {"trials", SCOPE_TEST, UNSEEN, read_positive, AT(trials), "N",
     "The most candidates to try. Default: 256."},
    {"strategy", SCOPE_TEST, UNSEEN, read_strategy, AT(strategy), "NAME",
     "The order of a search: model (the default) or random."},

    {.help = "[test NAME] and [defaults], for your own kernel"},
    {"call", SCOPE_TEST, 0, read_text, AT(call), "CALL",
     "f(x, y, (size_t) y.size), y = f(a, b), y[i] = f(x[i]), or none."},
    {"source", SCOPE_TEST, PATH_LIST | KEY_NEEDS_CALL, read_paths, AT(sources), "FILES",
     "C, C++ or assembly, built by $CC or $CXX with -O2 -march=native."},
    {"library", SCOPE_TEST, KEY_PATHS | KEY_NEEDS_CALL, read_library, AT(library), "FILE",
     "A path or, with no slash, a name for the loader to find."},
    {"cflags", SCOPE_TEST, COMPILER_FLAGS, read_compiler_flags, AT(cflags), "FLAGS",
     "More flags for the compiler."},
    {"ldflags", SCOPE_TEST, COMPILER_FLAGS, read_compiler_flags, AT(ldflags), "FLAGS",
     "More flags for the linker."},
    {"define", SCOPE_TEST, CALL_FAMILY, read_member_text, AT(defines), "EXPR",
     "A macro; the source is built for each value."},
    {"buffer", SCOPE_TEST, CALL_FAMILY, read_member_buffer, AT(buffers), "DTYPE[EXPR]",
     "Scratch memory for the call: float32[x.rows]."},
    {"init", SCOPE_TEST, CALL_FAMILY, read_member_text, AT(inits), "0|INPUT",
     "What an output or a buffer starts with, in place of poison."},
    {"dtype", SCOPE_TEST, KEY_FAMILY, read_member_dtype, AT(own_dtypes), "DTYPE",
     "One tensor's own dtype."},
    {"layout", SCOPE_TEST, CALL_FAMILY, read_member_layout, AT(layouts), "ORDER",
     "row_major (the default) or column_major."},
    {"supports", SCOPE_TEST, KEY_MAY_BE_EMPTY | KEY_NEEDS_CALL, read_supports, AT(supports), "LIST",
     "More cases to try: broadcast, inplace, strides."},

    {.help = "[test NAME] and [defaults], for your own kernel on an accelerator"},
    {"global", SCOPE_TEST, CALL_LIST, read_expressions, AT(launch_sizes[LAUNCH_GLOBAL]), "EXPRS",
     "The work-items in all, in up to three dimensions."},
    {"local", SCOPE_TEST, CALL_LIST, read_expressions, AT(launch_sizes[LAUNCH_LOCAL]), "EXPRS",
     "The work-items in a group. Default: the driver's choice."},
    {"grid", SCOPE_TEST, CALL_LIST, read_expressions, AT(launch_sizes[LAUNCH_GRID]), "EXPRS",
     "The blocks, in up to three dimensions."},
    {"block", SCOPE_TEST, CALL_LIST, read_expressions, AT(launch_sizes[LAUNCH_BLOCK]), "EXPRS",
     "The threads in a block."},
    {"shared", SCOPE_TEST, CALL_LIST, read_expressions, AT(launch_sizes[LAUNCH_SHARED]), "EXPR",
     "The bytes of dynamic shared memory."},
    {"launcher", SCOPE_TEST, CALL_LIST, read_launcher, AT(is_host_launcher), "WHO",
     "opvet (the default), or host if `call` names a host function that launches."},
};

const key *keys_at(size_t i) { return i < COUNT_OF(KEYS) ? &KEYS[i] : NULL; }

static const key *find_exactly(const char *name, size_t length, bool is_family) {
    for (const key *row = KEYS; row < KEYS + COUNT_OF(KEYS); row++)
        if (row->name && !strncmp(row->name, name, length) && !row->name[length] &&
            is_family == !!(row->traits & KEY_FAMILY))
            return row;
    return NULL;
}

const key *keys_of(const setting *item) {
    size_t length = strcspn(item->key, ".");
    return find_exactly(item->key, length, item->key[length] == '.');
}

static const char *home_of(const key *row) {
    if (row->scopes & SCOPE_TEST) return "in a [test] or in [defaults]";
    if (row->scopes & SCOPE_RUN) return "in [run]";
    return row->scopes & SCOPE_DEVICE ? "in a [device]" : "on the command line";
}

static bool fail_unknown(arena *owner, const char *name, size_t length, unsigned scope,
                         cause *why) {
    const char *dashes = scope == SCOPE_FLAG ? "--" : "";
    const char *stem = arena_copy_part(owner, name, length);
    if (find_exactly(name, length, true))
        return FAIL(why, "'%s%s' needs a name, as in %s%s.NAME", dashes, stem, dashes, stem);
    nearest search = {.word = arena_format(owner, "%s%s", dashes, name)};
    for (const key *row = KEYS; row < KEYS + COUNT_OF(KEYS); row++) {
        if (!row->name || (scope != SCOPE_FLAG && !(row->scopes & scope))) continue;
        const char *ending = !(row->traits & KEY_FAMILY) ? "" : name[length] ? name + length : NULL;
        if (!ending) ending = scope == SCOPE_FLAG ? "" : ".NAME";
        nearest_offer(&search, arena_format(owner, "%s%s%s", dashes, row->name, ending));
    }
    cause_write(why, "unknown %s '%s'", *dashes ? "flag" : "key", search.word);
    nearest_suggest(&search, why);
    return false;
}

bool keys_find(arena *owner, const char *written, unsigned scope, const key **found,
               const char **spelling, cause *why) {
    char *name = arena_copy(owner, written);
    size_t length = strcspn(name, ".");
    for (size_t i = 0; i < length; i++)
        name[i] = (char)(name[i] == '-' ? '_' : tolower((unsigned char)name[i]));
    bool has_member = name[length] == '.';
    *found = has_member && !name[length + 1] ? NULL : find_exactly(name, length, has_member);
    *spelling = name;
    if (!*found) return fail_unknown(owner, name, length, scope, why);
    if (scope == SCOPE_FLAG || (*found)->scopes & scope) return true;
    return FAIL(why, "'%s' does not belong in this section; put it %s", name, home_of(*found));
}

/* A flag may be given twice, and then adds to its member. */
static member *member_for(arena *owner, members *family, const setting *item) {
    const char *name = strchr(item->key, '.') + 1;
    for (size_t i = 0; i < family->count; i++)
        if (strcmp(family->items[i].name, name) == 0) return &family->items[i];
    member *added = ARENA_PUSH(owner, family->items, family->count);
    *added = (member){.name = name, .from = item};
    return added;
}

static bool is_blank(const char *value) { return !value[strspn(value, " \t,\"'")]; }

static bool read_one(arena *owner, const setting *item, test *into, cause *why) {
    const key *row = keys_of(item);
    reading in = {owner, item->value, item->at};
    if (!(row->traits & KEY_KEEPS_QUOTES)) in.value = words_trim(owner, in.value, strlen(in.value));
    if (is_blank(in.value)) return row->traits & KEY_MAY_BE_EMPTY || FAIL(why, "it has no value");
    void *field = (char *)into + row->offset;
    return row->read(&in, row->traits & KEY_FAMILY ? member_for(owner, field, item) : field, why);
}

static void forget_shapes(test *read) {
    size_t kept = 0;
    for (size_t i = 0; i < read->inputs.count; i++)
        if (!read->inputs.items[i].text) read->inputs.items[kept++] = read->inputs.items[i];
    read->inputs.count = kept;
    read->shapes = (strings){0};
}

bool keys_read(arena *owner, const settings *list, test *into, cause *why) {
    *into = (test){.settings = *list,
                   .run.seed = 1,
                   .level = LEVEL_FULL,
                   .equal_nan = true,
                   .deterministic = true};
    for (size_t i = 0; i < list->count; i++)
        if (!read_one(owner, &list->items[i], into, why))
            return setting_blame(&list->items[i], why);
    if (into->sweeps) forget_shapes(into);
    if (!into->ulp.is_set || !(into->rtol.is_set || into->atol.is_set)) return true;
    cause_write(why, "it can't go with rtol or atol; choose one rule");
    return test_blame(into, "ulp", why);
}

bool keys_check(const test *read, cause *why) {
    if (read->call && !read->sources.count && !read->library) {
        cause_write(why, "say where the function is, with `source` or `library`");
        return test_blame(read, "call", why);
    }
    for (size_t i = 0; !read->call && i < read->settings.count; i++) {
        const setting *item = &read->settings.items[i];
        if (!(keys_of(item)->traits & KEY_NEEDS_CALL) || is_blank(item->value)) continue;
        cause_write(why, "the test '%s' has no `call`, so this would go unchecked", read->name);
        if (read->at.file)
            cause_append(why,
                         "\nadd one at %s:%d; for the plugin's kernel, `call = none` sets aside a "
                         "shared `source` or `library`",
                         read->at.file, read->at.line);
        return setting_blame(item, why);
    }
    return true;
}
