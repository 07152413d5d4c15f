#include "report/digest.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "report/json_lines.h"

const char *digest_string(const json_t *line, const char *key) {
    return json_string_value(json_object_get(line, key));
}

json_t *digest_pick(const json_t *line, const char *names) {
    json_t *record = json_object(), *value;
    const char *key;
    json_object_foreach((json_t *)line, key, value) {
        size_t length = strlen(key);
        for (const char *name = names; *name; name = strchr(name, ' ') + 1)
            if (strncmp(name, key, length) == 0 && name[length] == ' ')
                json_object_set(record, key, value);
    }
    return record;
}

static double number_at(const json_t *line, const char *key) {
    return json_number_value(json_object_get(line, key));
}

static uint64_t count_at(const json_t *line, const char *key) {
    return (uint64_t)fmin(fmax(number_at(line, key), 0), 1e18);
}

static bool is_at(const json_t *line, const char *key, const char *expected) {
    const char *value = digest_string(line, key);
    return value && strcmp(value, expected) == 0;
}

static bool agree_on(const json_t *a, const json_t *b, const char *key) {
    const json_t *first = json_object_get(a, key), *second = json_object_get(b, key);
    return first == second || json_equal(first, second);
}

static bool read_status(const json_t *line, const char *key, status *found, cause *why) {
    for (*found = STATUS_PASS; !is_at(line, key, status_name(*found)); ++*found)
        if (*found == STATUS_ERROR) return FAIL(why, "this line has no valid `%s`", key);
    return true;
}

static fault fault_of(const json_t *line) {
    for (int each = 0; each < FAULT_COUNT; each++)
        if (is_at(line, "fault", fault_name((fault)each))) return (fault)each;
    return FAULT_MISMATCH;
}

static digest_source *current_source(const digest *self) {
    return &self->sources[self->source_count - 1];
}

/* Shards of one run have the same titles in the same order, and so share their entries. */
static digest_entry *current_entry(digest *self) {
    const digest_source *from = current_source(self);
    size_t at = from->first_entry + from->entry_count;
    if (at < self->entry_count) return &self->entries[at];
    digest_entry *added = ARENA_PUSH(&self->memory, self->entries, self->entry_count);
    *added =
        (digest_entry){.problems = json_array(), .times = json_array(), .candidates = json_array()};
    return added;
}

void digest_begin_source(digest *self) {
    ARENA_PUSH(&self->memory, self->sources, self->source_count)->first_entry = self->entry_count;
}

static bool take_run(digest *self, json_t *line, const char *raw, size_t length, cause *why) {
    digest_source *from = current_source(self);
    if (!is_at(line, "type", "run"))
        return FAIL(why, "these are not opvet's results, or their first line is lost");
    if (number_at(line, "format") != JSON_LINES_FORMAT)
        return FAIL(why, "this is format %g, and this opvet reads format %d",
                    number_at(line, "format"), JSON_LINES_FORMAT);
    from->run = json_incref(line);
    from->part = (shard){count_at(line, "shard"), count_at(line, "shards")};
    if (from->part.index > from->part.count || (from->part.count && !from->part.index))
        return FAIL(why, "this line has no valid `shard`");
    /* A double does not hold every seed. */
    const char *seed = strstr(arena_copy_part(&self->memory, raw, length), "\"seed\":");
    from->seed = seed ? strtoull(seed + strlen("\"seed\":"), NULL, 10) : 0;
    for (const digest_source *other = self->sources; other < from; other++)
        if (from->part.count && other->part.count && agree_on(line, other->run, "fingerprint"))
            from->first_entry = other->first_entry;
    return true;
}

/* A shrunk failure takes in the one that it came from. Shards often shrink to the same case. */
static void add_problem(digest_entry *entry, json_t *line, status kind) {
    size_t count = json_array_size(entry->problems);
    const char *origin = digest_string(line, "shrunk_from");
    if (origin && count && is_at(json_array_get(entry->problems, count - 1), "id", origin)) {
        json_t *original = json_array_get(entry->problems, --count);
        json_object_del(original, "original"); /* a chain would be freed by recursion */
        json_object_set(line, "original", original);
        json_array_remove(entry->problems, count);
    }
    for (size_t i = 0; i < count; i++) {
        const json_t *other = json_array_get(entry->problems, i);
        bool is_repeated = agree_on(line, other, "id") && agree_on(line, other, "message");
        if (agree_on(line, other, "status") && (kind == STATUS_XFAIL || is_repeated)) return;
    }
    json_array_append(entry->problems, line);
}

static bool take_case(digest *self, json_t *line, cause *why) {
    status kind;
    if (!read_status(line, "status", &kind, why)) return false;
    current_source(self)->cases[kind]++;
    bool is_timed = json_object_get(line, "median_s"), is_tried = json_object_get(line, "params");
    if (!is_timed && !is_tried && (kind == STATUS_PASS || kind == STATUS_SKIP)) return true;
    digest_entry *entry = current_entry(self);
    if (is_tried) json_array_append(entry->candidates, line);
    if (is_timed && (!is_tried || json_is_true(json_object_get(line, "best"))))
        json_array_append(entry->times, line);
    if (is_tried || kind == STATUS_PASS || kind == STATUS_SKIP) return true;
    if (kind == STATUS_XFAIL) entry->sum.expected_faults |= 1U << fault_of(line);
    add_problem(entry, line, kind);
    return true;
}

static bool name_entry(digest *self, digest_entry *entry, json_t *line, cause *why) {
    title *under = &entry->under;
    *under = (title){digest_string(line, "test"), digest_string(line, "op"),
                     digest_string(line, "device")};
    const char *dtype = digest_string(line, "dtype");
    if (!under->test || !under->op || !under->device) return FAIL(why, "this line has no title");
    if (dtype && !dtype_parse(dtype, &under->dtype, why)) return false;
    entry->test = digest_pick(line, "test op device dtype plan xfail_reason unrunnable ");
    const json_t *variants = json_object_get(line, "unrunnable");
    for (size_t i = 0; i < json_array_size(variants); i++)
        if (json_is_string(json_array_get(variants, i)))
            strings_add(&self->memory, &entry->sum.unrunnable,
                        json_string_value(json_array_get(variants, i)));
    entry->sum.xfail_reason = digest_string(line, "xfail_reason");
    return true;
}

static void add_curve(digest_entry *entry, json_t *line) {
    char *written = json_dumps(json_object_get(line, "curve"), JSON_COMPACT);
    if (!written) return;
    curve merged = {0};
    curve_read(&merged, text_string(&entry->errors));
    curve_read(&merged, written);
    text_truncate(&entry->errors, 0);
    curve_write(&merged, &entry->errors);
    json_object_del(line, "curve");
    free(written);
}

static void set_text(text *target, const char *value) {
    text_truncate(target, 0);
    if (value) text_add(target, value);
}

static bool take_test(digest *self, json_t *line, cause *why) {
    digest_entry *entry = current_entry(self);
    current_source(self)->entry_count++;
    tally *sum = &entry->sum, own = {.is_built = json_is_true(json_object_get(line, "built"))};
    status verdict;
    if (!read_status(line, "verdict", &verdict, why) ||
        (!entry->test && !name_entry(self, entry, line, why)))
        return false;
    static const char *const names[] = {"test", "op", "device", "dtype"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!agree_on(line, entry->test, names[i]))
            return FAIL(why, "another shard has another test here");
    for (status each = 0; each <= STATUS_ERROR; each++)
        sum->counts[each] += own.counts[each] = count_at(line, status_name(each));
    if (tally_status(&own) != verdict) return FAIL(why, "the verdict does not fit the counts");

    if (json_object_get(line, "cases") && count_at(line, "cases") < tally_checked(&own))
        sum->test_faults += tally_checked(&own) - count_at(line, "cases");
    entry->plans_differ |= !agree_on(line, entry->test, "plan");
    sum->is_built |= own.is_built;
    sum->passes_zeros |= json_is_true(json_object_get(line, "passes_zeros"));
    sum->left_out = size_max(sum->left_out, count_at(line, "left_out"));
    if (own.counts[STATUS_SKIP] || !sum->skip_reason.length)
        set_text(&sum->skip_reason, digest_string(line, "skip_reason"));
    if (number_at(line, "max_ulp") > sum->max_ulp) {
        sum->max_ulp = number_at(line, "max_ulp");
        sum->limit_share = number_at(line, "limit_share");
        set_text(&sum->worst, digest_string(line, "worst"));
    }
    add_curve(entry, line);
    return true;
}

static bool take_end(digest *self, const json_t *line, cause *why) {
    digest_source *from = current_source(self);
    bool adds_up = count_at(line, "tests") == from->entry_count;
    for (status each = 0; each <= STATUS_ERROR; each++)
        adds_up &= count_at(line, status_name(each)) == from->cases[each];
    for (size_t i = from->first_entry; i < self->entry_count; i++)
        adds_up &= !!self->entries[i].test;
    self->checked += count_at(line, "checked");
    from->is_complete = json_is_true(json_object_get(line, "complete"));
    return adds_up || FAIL(why, "lines are lost or repeated: the last one has other counts");
}

static void replace_line(json_t **held, json_t *line) {
    json_decref(*held);
    *held = json_incref(line);
}

static bool take_parsed(digest *self, json_t *line, cause *why) {
    if (is_at(line, "type", "case")) return take_case(self, line, why);
    if (is_at(line, "type", "test")) return take_test(self, line, why);
    if (is_at(line, "type", "end")) return take_end(self, line, why);
    if (is_at(line, "type", "run")) return FAIL(why, "a second run starts here");
    if (is_at(line, "type", "search")) replace_line(&current_entry(self)->search, line);
    if (!is_at(line, "type", "deferred")) return true;
    status kind;
    digest_entry *entry = current_entry(self);
    replace_line(&entry->deferred, line);
    entry->votes++;
    return read_status(line, "status", &kind, why);
}

/* Nearly all lines are of this kind, and parsing one takes longer than running its case did. */
static bool is_plain_pass(const char *line, size_t length) {
    static const char start[] = "{\"type\":\"case\",",
                      tail[] = "\",\"status\":\"pass\",\"max_ulp\":";
    if (length < sizeof start + sizeof tail || line[--length] != '}') return false;
    while (length >= sizeof tail && line[length - 1] && strchr("0123456789.e+-", line[length - 1]))
        length--;
    return memcmp(line, start, strlen(start)) == 0 &&
           memcmp(line + length - strlen(tail), tail, strlen(tail)) == 0;
}

bool digest_take(digest *self, const char *line, size_t length, cause *why) {
    digest_source *from = current_source(self);
    if (!length) return true;
    if (from->is_complete) return FAIL(why, "this comes after the run's last line");
    from->hash = hash_bytes(line, length, from->hash);
    if (from->run && is_plain_pass(line, length)) {
        from->cases[STATUS_PASS]++;
        return true;
    }
    json_t *parsed = json_loadb(line, length, JSON_DECODE_INT_AS_REAL, NULL);
    bool ok = !from->run               ? take_run(self, parsed, line, length, why)
              : json_is_object(parsed) ? take_parsed(self, parsed, why)
                                       : FAIL(why, "this is no line of results");
    json_decref(parsed);
    return ok;
}

static bool is_same_test(const digest_entry *a, const digest_entry *b) {
    return agree_on(a->test, b->test, "test") && agree_on(a->test, b->test, "op") &&
           agree_on(a->test, b->test, "device");
}

/* A test's dtypes are neighbours. */
static bool has_verdict(const digest *self, size_t last) {
    for (size_t i = last + 1; i-- && is_same_test(&self->entries[i], &self->entries[last]);)
        if (tally_checked(&self->entries[i].sum)) return true;
    return false;
}

void digest_apply_deferred(digest *self) {
    size_t shards = 0;
    for (size_t i = 0; i < self->source_count; i++) shards += self->sources[i].part.count > 0;
    for (size_t i = 0; i < self->entry_count; i++) {
        digest_entry *entry = &self->entries[i];
        if (!entry->deferred || entry->votes < shards) continue;
        bool is_error = is_at(entry->deferred, "status", status_name(STATUS_ERROR));
        if (!is_error && !has_verdict(self, i)) continue;
        json_array_append(entry->problems, entry->deferred);
        entry->sum.counts[is_error ? STATUS_ERROR : STATUS_FAIL]++;
        entry->sum.test_faults += !is_error;
    }
}

size_t digest_problem_count(const digest_entry *entry) { return json_array_size(entry->problems); }

result digest_problem(const digest_entry *entry, size_t i) {
    const json_t *line = json_array_get(entry->problems, i);
    result item = {.fault = fault_of(line),
                   .encoded = digest_string(line, "case"),
                   .message = digest_string(line, "message"),
                   .replay = digest_string(line, "replay"),
                   .shrunk_from = digest_string(json_object_get(line, "original"), "case"),
                   .dumped_to = digest_string(line, "dump"),
                   .flaky = json_is_true(json_object_get(line, "flaky"))};
    cause ignored; /* it was read before */
    read_status(line, "status", &item.status, &ignored);
    return item;
}

void digest_free(digest *self) {
    for (size_t i = 0; i < self->source_count; i++) json_decref(self->sources[i].run);
    for (size_t i = 0; i < self->entry_count; i++) {
        digest_entry *entry = &self->entries[i];
        json_t *held[] = {entry->test,       entry->problems, entry->times,
                          entry->candidates, entry->search,   entry->deferred};
        for (size_t j = 0; j < COUNT_OF(held); j++) json_decref(held[j]);
        text_free(&entry->errors);
        tally_free(&entry->sum);
    }
    arena_free(&self->memory);
    *self = (digest){0};
}
