/* Result files, with a form feed between two, as `opvet report` and --baseline read them. */
#include <jansson.h>

#include "harness.h"
#include "report/baseline.h"
#include "report/html.h"
#include "report/junit.h"
#include "report/report.h"
#include "report/result_files.h"

/* The page's data must be JSON, up to the first '<'. */
static void check_page(const char *page) {
    const char *data = strchr(strstr(page, "<script id=\"data\""), '>') + 1;
    json_t *parsed = json_loadb(data, strcspn(data, "<"), JSON_DECODE_INT_AS_REAL, NULL);
    require(parsed);
    json_decref(parsed);
}

static void fuzz(arena *memory, char *input, size_t size, cause *why) {
    strings paths = {0};
    for (const char *end = input + size; input <= end && paths.count < MOST_FILES;) {
        const char *feed = memchr(input, '\f', (size_t)(end - input));
        size_t length = (size_t)((feed ? feed : end) - input);
        const char *path = as_file(memory, paths.count, input, length);
        strings_add(memory, &paths, path);
        input += length + 1;
    }
    digest all = {0};
    if (accepted(result_files_read(&paths, &all, why), why)) {
        text out = {0};
        html_write(&all, &out);
        check_page(out.data);
        junit_write(&all, &out);
        text_free(&out);
        report_retell(&all, why);
    }
    digest_free(&all);
    baseline saved = {0};
    accepted(baseline_read(&saved, *strings_terminated(&paths), why), why);
    baseline_free(&saved);
}

static json_t *odd_value(unsigned *seed) {
    static const char *const values[] = {
        "null",     "true",      "false",    "0",        "1",          "2",
        "-1",       "1e18",      "1.7e308",  "5e-324",   "[]",         "{}",
        "[[1],2]",  "\"\"",      "\"<\\n\"", "\"pass\"", "\"fail\"",   "\"xfail\"",
        "\"skip\"", "\"error\"", "\"case\"", "\"test\"", "\"search\"", "\"deferred\""};
    return json_loads(values[rand_r(seed) % COUNT_OF(values)], JSON_DECODE_ANY, NULL);
}

/* Drops the line, repeats it, or drops or replaces one of its fields. */
static void add_changed_line(const char *line, size_t length, unsigned *seed, text *out) {
    json_t *parsed = json_loadb(line, length, 0, NULL);
    int change = rand_r(seed) % 8;
    if (change == 0) text_add_bytes(out, line, length);
    if (change > 1 && json_object_size(parsed)) {
        void *field = json_object_iter(parsed);
        for (size_t i = rand_r(seed) % json_object_size(parsed); i; i--)
            field = json_object_iter_next(parsed, field);
        if (change < 4)
            json_object_del(parsed, json_object_iter_key(field));
        else
            json_object_iter_set_new(parsed, field, odd_value(seed));
    }
    char *written = change == 1 ? NULL : json_dumps(parsed, JSON_COMPACT);
    if (written) text_add_format(out, "%s\n", written);
    free(written);
    json_decref(parsed);
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

/* A changed byte seldom leaves JSON, so most changes are to whole fields and lines. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    if (!size || rand_r(&seed) % 4 == 0) return LLVMFuzzerMutate(data, size, most);
    size_t start = rand_r(&seed) % size, end = start;
    while (start && data[start - 1] != '\n' && data[start - 1] != '\f') start--;
    while (end < size && data[end++] != '\n') {
    }
    text changed = {0};
    text_add_bytes(&changed, data, start);
    add_changed_line((const char *)data + start, end - start, &seed, &changed);
    text_add_bytes(&changed, data + end, size - end);
    size = size_min(changed.length, most);
    memcpy(data, changed.data, size);
    text_free(&changed);
    return size;
}
