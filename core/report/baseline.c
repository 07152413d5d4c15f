#include "report/baseline.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "report/json_lines.h"

enum { LARGEST_FILE = 1 << 30 };

/* The caller frees it. */
static char *key_of(const json_t *line, bool with_variant) {
    static const char *const fields[] = {"test",   "op",    "device", "dtype",
                                         "shapes", "attrs", "cache",  "variant"};
    json_t *values = json_array();
    for (size_t i = 0; i < COUNT_OF(fields) - !with_variant; i++) {
        json_t *value = json_object_get(line, fields[i]);
        json_array_append(values, value ? value : json_null());
    }
    char *key = json_dumps(values, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(values);
    return key;
}

static double number_at(const json_t *line, const char *key) {
    return json_number_value(json_object_get(line, key));
}

static json_t *parse_line(const char *line, size_t length) {
    return json_loadb(line, length, JSON_DECODE_INT_AS_REAL, NULL);
}

static void add_line(baseline *self, json_t *line) {
    for (int with_variant = 0; number_at(line, "median_s") > 0 && with_variant < 2;
         with_variant++) {
        char *key = key_of(line, with_variant);
        json_object_set(self->lines, key, line);
        free(key);
    }
}

bool baseline_read(baseline *self, const char *path, cause *why) {
    text contents = {0};
    self->lines = json_object();
    bool ok = file_read(path, LARGEST_FILE, &contents, why);
    size_t number = 0;
    for (const char *next = text_string(&contents); ok && *next; next += *next == '\n') {
        size_t length = strcspn(next, "\n");
        json_t *line = parse_line(next, length);
        number++;
        ok = json_is_object(line) || !length ||
             FAIL(why, "%s:%zu: this is no line of results", path, number);
        add_line(self, line);
        json_decref(line);
        next += length;
    }
    text_free(&contents);
    return ok && (json_object_size(self->lines) ||
                  FAIL(why, "%s holds no time; write one with opvet bench --json", path));
}

void baseline_free(baseline *self) {
    json_decref(self->lines);
    *self = (baseline){0};
}

bool baseline_find(baseline *self, const title *under, const result *timed, estimate *saved) {
    text fields = {0}, written = {0};
    json_lines_title(under, &fields);
    json_lines_case(under, &fields, timed, &written);
    json_t *line = parse_line(written.data, written.length), *found = NULL;
    for (int with_variant = 1; !found && with_variant >= 0; with_variant--) {
        char *key = key_of(line, with_variant);
        found = json_object_get(self->lines, key);
        free(key);
    }
    json_decref(line);
    text_free(&fields);
    text_free(&written);
    if (!found) return false;
    *saved = (estimate){number_at(found, "median_s"), number_at(found, "median_low_s"),
                        number_at(found, "median_high_s")};
    self->matches++;
    return true;
}
