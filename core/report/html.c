#include "report/html.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "page_files.h"

/* The page's data are lists of records. Each list has its room, and together they stay under 5 MB.
 */
typedef enum list_kind { RUNS, TESTS, PROBLEMS, TIMES, CANDIDATES, CURVES, LISTS } list_kind;

static const struct {
    const char *name;
    size_t room;
} LIST_TABLE[LISTS] = {{"runs", 50000},   {"tests", 800000},      {"problems", 1400000},
                       {"times", 600000}, {"candidates", 800000}, {"curves", 800000}};

typedef struct page {
    text lists[LISTS];
    size_t omitted[LISTS];
    json_t *folded; /* sums of the tests that found no room, by cell of the matrix and verdict */
} page;

/* Inside a script element, a '<' could end it. */
static int add_inert(const char *bytes, size_t count, void *out) {
    for (size_t i = 0; i < count; i++)
        if (bytes[i] == '<')
            text_add(out, "\\u003c");
        else
            text_add_bytes(out, &bytes[i], 1);
    return 0;
}

static void add_json(const json_t *value, text *out) {
    if (out->length) text_add(out, ",\n");
    json_dump_callback(value, add_inert, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
}

/* Frees the record. Returns whether it found room. */
static bool add_record(page *self, list_kind kind, json_t *record) {
    text *list = &self->lists[kind];
    size_t before = list->length;
    add_json(record, list);
    json_decref(record);
    if (list->length <= LIST_TABLE[kind].room) return true;
    text_truncate(list, before);
    self->omitted[kind]++;
    return false;
}

static void set_count(json_t *record, const char *key, uint64_t count) {
    if (count) json_object_set_new(record, key, json_integer((json_int_t)count));
}

static void add_count(json_t *record, const char *key, uint64_t count) {
    set_count(record, key, count + (uint64_t)json_integer_value(json_object_get(record, key)));
}

static void add_for_test(page *self, list_kind kind, size_t at, json_t *record) {
    json_object_set_new(record, "at", json_integer((json_int_t)at));
    add_record(self, kind, record);
}

static void fold(page *self, const digest_entry *entry) {
    json_t *record = digest_pick(entry->test, "op device dtype ");
    json_object_set_new(record, "verdict", json_string(status_name(tally_status(&entry->sum))));
    char *key = json_dumps(record, JSON_COMPACT);
    if (!json_object_get(self->folded, key)) json_object_set(self->folded, key, record);
    json_t *sum = json_object_get(self->folded, key);
    add_count(sum, "folded", 1);
    add_count(sum, "cases", tally_checked(&entry->sum));
    double worst = fmax(entry->sum.max_ulp, json_number_value(json_object_get(sum, "max_ulp")));
    json_object_set_new(sum, "max_ulp", json_real(worst));
    json_decref(record);
    free(key);
}

#define CASE_FIELDS "shapes attrs variant status fault "
#define FAILURE_FIELDS CASE_FIELDS "pattern layout message replay dump flaky "

/* Pictures must not take the room of later failures' replay commands. */
static void add_problem(page *self, const json_t *line, size_t at) {
    bool has_pictures = self->lists[PROBLEMS].length < LIST_TABLE[PROBLEMS].room / 2;
    json_t *record = digest_pick(line, has_pictures ? FAILURE_FIELDS "map curve " : FAILURE_FIELDS);
    const json_t *original = json_object_get(line, "original");
    if (original)
        json_object_set_new(record, "original",
                            digest_pick(original, has_pictures ? "shapes map curve " : "shapes "));
    add_for_test(self, PROBLEMS, at, record);
}

static void add_details(page *self, const digest_entry *entry, size_t at) {
    json_t *line;
    size_t i;
    json_array_foreach(entry->problems, i, line) { add_problem(self, line, at); }
    json_array_foreach(entry->times, i, line) {
        add_for_test(self, TIMES, at,
                     digest_pick(line,
                                 CASE_FIELDS "median_s median_low_s median_high_s cache noisy "
                                             "gb_per_s flop_per_s roofline_share roofline_gb_per_s "
                                             "roofline_flop_per_s versus ratio comparison "
                                             "baseline_s params "));
    }
    json_array_foreach(entry->candidates, i, line) {
        add_for_test(self, CANDIDATES, at,
                     digest_pick(line, "params trial median_s default dropped best status fault "));
    }
    json_t *errors = json_loads(text_string(&entry->errors), JSON_DECODE_INT_AS_REAL, NULL);
    if (errors) add_for_test(self, CURVES, at, errors);
}

static void add_entry(page *self, const digest_entry *entry, size_t at) {
    const tally *sum = &entry->sum;
    json_t *record = digest_pick(entry->test, "test op device dtype xfail_reason unrunnable ");
    json_object_set_new(record, "at", json_integer((json_int_t)at));
    json_object_set_new(record, "verdict", json_string(status_name(tally_status(sum))));
    json_object_set_new(record, "max_ulp", json_real(sum->max_ulp));
    json_object_set_new(record, "limit_share", json_real(sum->limit_share));
    set_count(record, "cases", tally_checked(sum));
    set_count(record, "skipped", sum->counts[STATUS_SKIP]);
    set_count(record, "left_out", sum->left_out);
    set_count(record, "built", sum->is_built);
    set_count(record, "passes_zeros", sum->passes_zeros);
    if (sum->worst.length) json_object_set_new(record, "worst", json_string(sum->worst.data));
    if (sum->skip_reason.length && (sum->counts[STATUS_SKIP] || !tally_checked(sum)))
        json_object_set_new(record, "skip_reason", json_string(sum->skip_reason.data));
    if (entry->search)
        json_object_set_new(
            record, "search",
            digest_pick(entry->search, "strategy points whole tried failed elapsed_s "));
    if (add_record(self, TESTS, record))
        add_details(self, entry, at);
    else
        fold(self, entry);
}

static void add_data(const digest *all, text *out) {
    page self = {.folded = json_object()};
    for (size_t i = 0; i < all->source_count; i++) {
        json_t *record = digest_pick(all->sources[i].run, "version command hardware shard shards ");
        json_object_set_new(record, "seed", json_sprintf("%" PRIu64, all->sources[i].seed));
        add_record(&self, RUNS, record);
    }
    /* What matters most has the first claim on the room. */
    static const status order[] = {STATUS_FAIL, STATUS_ERROR, STATUS_XFAIL, STATUS_PASS,
                                   STATUS_SKIP};
    for (size_t rank = 0; rank < COUNT_OF(order); rank++)
        for (size_t i = 0; i < all->entry_count; i++)
            if (tally_status(&all->entries[i].sum) == order[rank])
                add_entry(&self, &all->entries[i], i);
    for (void *each = json_object_iter(self.folded); each;
         each = json_object_iter_next(self.folded, each))
        add_json(json_object_iter_value(each), &self.lists[TESTS]);

    text_add_format(out, "{\"checked\":%" PRIu64, all->checked);
    for (size_t i = 0; i < LISTS; i++) {
        text_add_format(out, ",\n\"%s_omitted\":%zu,\"%s\":[\n", LIST_TABLE[i].name,
                        self.omitted[i], LIST_TABLE[i].name);
        text_add(out, text_string(&self.lists[i]));
        text_add(out, "]");
        text_free(&self.lists[i]);
    }
    text_add(out, "}");
    json_decref(self.folded);
}

void html_write(const digest *all, text *out) {
    text_add(out, REPORT_PAGE_FRAME "<style>\n" REPORT_PAGE_STYLE "</style>\n"
                                    "<script id=\"data\" type=\"application/json\">");
    add_data(all, out);
    text_add(out, "</script>\n<script>\n" REPORT_PAGE_CHARTS REPORT_PAGE_SECTIONS
                  "</script>\n</body>\n</html>\n");
}
