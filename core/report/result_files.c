#include "report/result_files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report/terminal.h"

enum { MOST_NAMED_SHARDS = 10 };

static bool read_file(const char *path, digest *into, cause *why) {
    FILE *file = fopen(path, "re");
    if (!file) return FAIL(why, "%s: %s", path, strerror(errno));
    digest_begin_source(into);
    const digest_source *from = &into->sources[into->source_count - 1];
    char *line = NULL;
    size_t capacity = 0, number = 0;
    bool ok = true;
    for (ssize_t length; ok && (length = getline(&line, &capacity, file)) > 0;) {
        bool is_whole = line[length - 1] == '\n';
        number++;
        ok = digest_take(into, line, (size_t)length - is_whole, why) ||
             (!is_whole && *line == '{' && !from->is_complete) ||
             FAIL_IN(why, "%s:%zu", path, number);
    }
    if (ok && ferror(file)) ok = FAIL(why, "%s: %s", path, strerror(errno));
    free(line);
    fclose(file);
    return ok && (from->is_complete ||
                  FAIL(why, "%s is cut short: its run was stopped, or is still going", path));
}

static const char *field_of(const digest_source *from, const char *key) {
    const char *value = digest_string(from->run, key);
    return value ? value : "";
}

static bool differ_in(const digest_source *a, const digest_source *b, const char *key) {
    return strcmp(field_of(a, key), field_of(b, key)) != 0;
}

/* What shows that two sources are not shards of one run, or NULL. */
static const char *find_difference(const digest_source *a, const digest_source *b) {
    if (!a->part.count || !b->part.count) return "only one of them is a shard";
    if (a->part.count != b->part.count) return "their numbers of shards differ";
    if (differ_in(a, b, "version")) return "their versions of opvet differ";
    if (a->seed != b->seed) return "their seeds differ";
    if (differ_in(a, b, "fingerprint") || a->entry_count != b->entry_count)
        return "their tests, settings, kernels or plugins differ";
    return NULL;
}

/* Times are never sharded, so their files may stand beside any others. */
static bool check_pair(const digest *all, const strings *paths, size_t i, size_t j, cause *why) {
    const digest_source *a = &all->sources[i], *b = &all->sources[j];
    if ((a->part.count || b->part.count) && !differ_in(a, b, "command")) {
        const char *difference = find_difference(a, b);
        if (difference)
            return FAIL(why, "%s is from another run than %s: %s", paths->items[j], paths->items[i],
                        difference);
        if (a->part.index == b->part.index)
            return FAIL(why, "shard %" PRIu64 "/%" PRIu64 " is repeated: in %s and in %s",
                        a->part.index, a->part.count, paths->items[i], paths->items[j]);
    }
    return a->hash != b->hash ||
           FAIL(why, "%s is repeated: %s has the same lines", paths->items[i], paths->items[j]);
}

static bool has_shard(const digest *all, uint64_t index) {
    for (size_t i = 0; i < all->source_count; i++)
        if (all->sources[i].part.index == index) return true;
    return false;
}

static bool check_none_missing(const digest *all, cause *why) {
    uint64_t count = 0, present = 0, named = 0;
    for (size_t i = 0; i < all->source_count; i++) {
        count = size_max(count, all->sources[i].part.count);
        present += all->sources[i].part.count > 0;
    }
    if (present >= count) return true;
    bool is_one = count - present == 1;
    cause_write(why, "shard%s", is_one ? "" : "s");
    for (uint64_t index = 1; index <= count && named < MOST_NAMED_SHARDS; index++)
        if (!has_shard(all, index))
            cause_append(why, "%s %" PRIu64 "/%" PRIu64, named++ ? "," : "", index, count);
    if (named < count - present)
        cause_append(why, " and %" PRIu64 " more", count - present - named);
    cause_append(why, " %s missing", is_one ? "is" : "are");
    return false;
}

/* A case that one machine plans and another does not may have fallen to the other. */
static bool check_plans(const digest *all, cause *why) {
    for (size_t i = 0; i < all->entry_count; i++) {
        const digest_entry *entry = &all->entries[i];
        if (!entry->plans_differ || tally_status(&entry->sum) == STATUS_ERROR) continue;
        text name = {0};
        terminal_title(&entry->under, &name);
        cause_write(why,
                    "%s: the shards' machines planned different cases, so some went unchecked\n"
                    "use machines of one kind, or set OPVET_ISA to what they all have",
                    name.data);
        text_free(&name);
        return false;
    }
    return true;
}

bool result_files_read(const strings *paths, digest *into, cause *why) {
    for (size_t i = 0; i < paths->count; i++) {
        if (!read_file(paths->items[i], into, why)) return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (!check_pair(into, paths, earlier, i, why)) return false;
    }
    if (!check_none_missing(into, why) || !check_plans(into, why)) return false;
    digest_apply_deferred(into);
    return true;
}
