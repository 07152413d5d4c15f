#include "config/readers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/words.h"
#include "config/thousands.h"
#include "model/case.h"
#include "model/result.h"
#include "model/tables.h"
#include "model/value.h"

static const char *resolve(const reading *in, const char *path) {
    const char *home = getenv("HOME");
    if (home && strncmp(path, "~/", 2) == 0) return path_resolve(in->owner, home, path + 2);
    return path_resolve(in->owner, in->at.file ? path_directory(in->owner, in->at.file) : NULL,
                        path);
}

bool read_text(const reading *in, void *field, cause *why) {
    (void)why;
    *(const char **)field = in->value;
    return true;
}

bool read_label(const reading *in, void *field, cause *why) {
    return case_check_label("anything", in->value, why) && read_text(in, field, why);
}

bool read_path(const reading *in, void *field, cause *why) {
    (void)why;
    *(const char **)field = resolve(in, in->value);
    return true;
}

bool read_output(const reading *in, void *field, cause *why) {
    return (strcmp(in->value, "-") ? read_path : read_text)(in, field, why);
}

bool read_shard(const reading *in, void *field, cause *why) {
    shard *part = field;
    char *count = arena_copy(in->owner, in->value);
    const char *index = strsep(&count, "/");
    return (count && words_to_unsigned(index, &part->index, why) &&
            words_to_unsigned(count, &part->count, why) && part->index >= 1 &&
            part->index <= part->count && part->count <= UINT32_MAX) ||
           FAIL(why, "'%s' is no shard; write I/N, with I from 1 to N: 2/8", in->value);
}

bool read_library(const reading *in, void *field, cause *why) {
    return (strchr(in->value, '/') ? read_path : read_text)(in, field, why);
}

bool read_case(const reading *in, void *field, cause *why) {
    test_case parsed;
    return case_parse(in->value, &parsed, why) && read_text(in, field, why);
}

bool read_one_more(const reading *in, void *field, cause *why) {
    (void)why;
    strings_add(in->owner, field, in->value);
    return true;
}

/* Names have no spaces, so spaces part them as commas do. */
bool read_names(const reading *in, void *field, cause *why) {
    (void)why;
    char *rest = arena_copy(in->owner, in->value);
    for (const char *name; (name = strsep(&rest, ", \t\"'"));)
        if (*name && strings_find(field, name) < 0) strings_add(in->owner, field, name);
    return true;
}

bool read_labels(const reading *in, void *field, cause *why) {
    const strings *names = field;
    bool ok = read_names(in, field, why) && (names->count || FAIL(why, "it has no value"));
    for (size_t i = 0; ok && i < names->count; i++)
        ok = case_check_label("anything", names->items[i], why);
    return ok;
}

bool read_paths(const reading *in, void *field, cause *why) {
    strings written = {0};
    if (!words_split_list(in->owner, in->value, &written, why)) return false;
    for (size_t i = 0; i < written.count; i++)
        strings_add(in->owner, field, resolve(in, written.items[i]));
    return true;
}

/* On a command line a list has no spaces, so there a comma always parts it. */
static bool check_commas(const reading *in, cause *why) {
    return !in->at.file || thousands_check(in->owner, in->value, why);
}

bool read_shapes(const reading *in, void *field, cause *why) {
    const strings *items = field;
    shapes parsed;
    bool ok = words_split_list(in->owner, in->value, field, why);
    for (size_t i = 0; ok && i < items->count; i++)
        ok = shapes_parse(items->items[i], &parsed, why);
    return ok && check_commas(in, why);
}

bool read_expressions(const reading *in, void *field, cause *why) {
    return words_split_list(in->owner, in->value, field, why);
}

bool read_command(const reading *in, void *field, cause *why) {
    return words_split_command(in->owner, in->value, field, why);
}

/* The compiler does not run in the INI file's folder, so -Iinclude and lib.a are made absolute. */
bool read_compiler_flags(const reading *in, void *field, cause *why) {
    strings written = {0};
    if (!words_split_command(in->owner, in->value, &written, why)) return false;
    for (size_t i = 0; i < written.count; i++) {
        const char *flag = written.items[i];
        if (flag[0] == '-' && (flag[1] == 'I' || flag[1] == 'L') && flag[2])
            flag = arena_format(in->owner, "%.2s%s", flag, resolve(in, flag + 2));
        else if (flag[0] && flag[0] != '-' && access(resolve(in, flag), F_OK) == 0)
            flag = resolve(in, flag);
        strings_add(in->owner, field, flag);
    }
    return true;
}

/* Sets bit i for each word that is choice i. */
static bool read_set(const reading *in, const char *const *choices, const char *what, uint32_t *set,
                     cause *why) {
    strings names = {0};
    read_names(in, &names, why);
    for (size_t i = 0; i < names.count; i++) {
        int choice;
        if (!words_choose(names.items[i], choices, what, &choice, why)) return false;
        *set |= 1U << choice;
    }
    return true;
}

bool read_sanitizers(const reading *in, void *field, cause *why) {
    static const char *const names[] = {"address", "undefined", NULL};
    uint32_t set = 0;
    if (!read_set(in, names, "sanitizer", &set, why)) return false;
    for (int i = 0; names[i]; i++)
        if (set >> i & 1) strings_add(in->owner, field, names[i]);
    return true;
}

bool read_supports(const reading *in, void *field, cause *why) {
    static const char *const names[] = {"broadcast", "inplace", "strides", NULL};
    return read_set(in, names, "kind of case", field, why);
}

bool read_unsigned(const reading *in, void *field, cause *why) {
    return words_to_unsigned(in->value, field, why);
}

static bool read_at_most(const reading *in, uint64_t most, uint64_t *field, cause *why) {
    if (!read_unsigned(in, field, why)) return false;
    return *field <= most || FAIL(why, "%s is over the limit of %u", in->value, (unsigned)most);
}

bool read_count(const reading *in, void *field, cause *why) {
    return read_at_most(in, 1 << 20, field, why);
}

bool read_jobs(const reading *in, void *field, cause *why) {
    return read_at_most(in, 1024, field, why);
}

bool read_alignment(const reading *in, void *field, cause *why) {
    uint64_t *bytes = field;
    if (!read_at_most(in, 4096, bytes, why)) return false;
    return (*bytes && !(*bytes & (*bytes - 1))) || FAIL(why, "%s is no power of two", in->value);
}

bool read_limit(const reading *in, void *field, cause *why) {
    optional *limit = field;
    limit->is_set = words_to_real(in->value, &limit->value, why);
    return limit->is_set && (limit->value >= 0 || FAIL(why, "%s is negative", in->value));
}

bool read_duration(const reading *in, void *field, cause *why) {
    static const char *const units[] = {"", "s", "sec", "ms", "us", "m", "min", "h", NULL};
    static const double seconds[] = {1, 1, 1, 1e-3, 1e-6, 60, 60, 3600};
    size_t digits = strlen(in->value);
    while (digits && isalpha((unsigned char)in->value[digits - 1])) digits--;
    optional *duration = field;
    int unit;
    if (!digits || !words_choose(in->value + digits, units, "unit", &unit, why))
        return FAIL(why, "'%s' is not a time, such as 500ms, 1s or 2min", in->value);
    reading number = {in->owner, words_trim(in->owner, in->value, digits), in->at};
    if (!read_limit(&number, duration, why)) return false;
    duration->value *= seconds[unit];
    return duration->value > 0 || FAIL(why, "no launch takes no time");
}

bool read_bool(const reading *in, void *field, cause *why) {
    return value_parse_bool(in->value, field, why);
}

bool read_either(const reading *in, const char *no, const char *yes, bool *field, cause *why) {
    int choice;
    if (!words_choose(in->value, (const char *[]){no, yes, NULL}, "value", &choice, why))
        return false;
    *field = choice;
    return true;
}

bool read_subnormals(const reading *in, void *field, cause *why) {
    return read_either(in, "keep", "flush", field, why);
}

bool read_launcher(const reading *in, void *field, cause *why) {
    return read_either(in, "opvet", "host", field, why);
}

bool read_dtypes(const reading *in, void *field, cause *why) {
    opvet_dtype *list = ((dtypes *)field)->items, dtype;
    strings names = {0};
    if (!read_labels(in, &names, why)) return false;
    for (size_t i = 0; i < names.count; i++) {
        if (!dtype_parse(names.items[i], &dtype, why)) return false;
        if (!tables_has_dtype(list, dtype)) list[tables_dtypes(list)] = dtype;
    }
    return true;
}

bool read_level(const reading *in, void *field, cause *why) {
    static const char *const names[] = {"smoke", "full", "exhaustive", NULL};
    int choice;
    if (!words_choose(in->value, names, "level", &choice, why)) return false;
    *(level *)field = (level)choice;
    return true;
}

bool read_format(const reading *in, void *field, cause *why) {
    return float_format_parse(in->value, field, why);
}

bool read_xfail(const reading *in, void *field, cause *why) {
    expected_faults *expected = field;
    char *reason = arena_copy(in->owner, in->value);
    reading faults = {in->owner, strsep(&reason, ":"), in->at};
    expected->reason = reason ? words_trim(in->owner, reason, strlen(reason)) : "";
    strings names = {0};
    read_names(&faults, &names, why);
    for (size_t i = 0; i < names.count; i++) {
        fault kind;
        if (!fault_parse(names.items[i], &kind, why)) return false;
        expected->faults |= 1U << kind;
    }
    return names.count || FAIL(why, "name the fault, as in 'mismatch: ticket 412'");
}

bool read_member_text(const reading *in, void *field, cause *why) {
    return read_text(in, &((member *)field)->text, why);
}

/* A worker writes it, whose standard output is opvet's standard error. */
bool read_member_output(const reading *in, void *field, cause *why) {
    static const char *const streams[] = {"-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"};
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (strcmp(in->value, streams[i]) == 0)
            return FAIL(why, "a tensor can't go to standard output; name a file");
    return read_path(in, &((member *)field)->text, why);
}

bool read_member_values(const reading *in, void *field, cause *why) {
    strings *items = &((member *)field)->items;
    opvet_value parsed;
    bool ok = words_split_list(in->owner, in->value, items, why);
    for (size_t i = 0; ok && i < items->count; i++) ok = value_parse(items->items[i], &parsed, why);
    return ok && check_commas(in, why);
}

static bool read_distribution(const reading *in, const char *name, const char *inside,
                              opvet_distribution *into, cause *why) {
    static const char *const names[] = {"normal", "uniform", NULL};
    strings numbers = {0};
    int choice;
    if (!words_choose(name, names, "distribution", &choice, why) ||
        !words_split_list(in->owner, inside, &numbers, why))
        return false;
    if (numbers.count != 2) return FAIL(why, "write normal(mean, deviation) or uniform(low, high)");
    into->kind = choice ? OPVET_UNIFORM : OPVET_NORMAL;
    if (!words_to_real(numbers.items[0], &into->first, why) ||
        !words_to_real(numbers.items[1], &into->second, why))
        return false;
    if (choice) return into->first <= into->second || FAIL(why, "the low end is above the high");
    return into->second >= 0 || FAIL(why, "the deviation is negative");
}

/* Splits "head(inside)" at the first opening bracket. */
static bool split_brackets(const reading *in, const char *pair, const char **head,
                           const char **inside) {
    const char *opening = strchr(in->value, pair[0]), *last = strchr(in->value, '\0') - 1;
    if (!opening || *last != pair[1]) return false;
    *head = words_trim(in->owner, in->value, (size_t)(opening - in->value));
    *inside = arena_copy_part(in->owner, opening + 1, (size_t)(last - opening - 1));
    return true;
}

bool read_member_input(const reading *in, void *field, cause *why) {
    member *input = field;
    const char *name, *inside;
    *input = (member){.name = input->name, .from = input->from};
    if (!split_brackets(in, "()", &name, &inside)) return read_path(in, &input->text, why);
    return read_distribution(in, name, inside, &input->distribution, why);
}

bool read_member_range(const reading *in, void *field, cause *why) {
    member *range = field;
    const char *dots = strstr(in->value, "..");
    if (!dots || dots[2] == '.')
        return FAIL(why, "'%s' is not a range, such as -10..10", in->value);
    const char *low = words_trim(in->owner, in->value, (size_t)(dots - in->value));
    const char *high = words_trim(in->owner, dots + 2, strlen(dots + 2));
    return words_to_real(low, &range->low, why) && words_to_real(high, &range->high, why) &&
           (range->low <= range->high || FAIL(why, "the low end is above the high"));
}

bool read_member_dtype(const reading *in, void *field, cause *why) {
    return dtype_parse(in->value, &((member *)field)->dtype, why);
}

bool read_member_layout(const reading *in, void *field, cause *why) {
    return read_either(in, "row_major", "column_major", &((member *)field)->column_major, why);
}

bool read_member_buffer(const reading *in, void *field, cause *why) {
    member *buffer = field;
    const char *dtype;
    if (!split_brackets(in, "[]", &dtype, &buffer->text))
        return FAIL(why, "'%s' is not a dtype with a length, such as float32[x.rows]", in->value);
    return dtype_parse(dtype, &buffer->dtype, why);
}
