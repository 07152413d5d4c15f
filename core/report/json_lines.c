#include "report/json_lines.h"

#include <float.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/case.h"
#include "model/timing.h"
#include "numeric/cpu.h"
#include "numeric/dtype.h"

static int append(const char *bytes, size_t count, void *out) {
    text_add_bytes(out, bytes, count);
    return 0;
}

/* JSON holds UTF-8 alone, and a path or a compiler's log may be anything. */
static json_t *string_of(const char *string) {
    json_t *value = json_string(string);
    if (value) return value;
    text plain = {0};
    text_add(&plain, string);
    for (size_t i = 0; i < plain.length; i++)
        if (plain.data[i] & 0x80) plain.data[i] = '?';
    value = json_string(text_string(&plain));
    text_free(&plain);
    return value;
}

static void add_key(const char *key, text *out) {
    text_add(out, ",\"");
    text_add(out, key);
    text_add(out, "\":");
}

/* A NULL string leaves the field out. */
static void add_string(const char *key, const char *string, text *out) {
    if (!string) return;
    json_t *value = string_of(string);
    add_key(key, out);
    json_dump_callback(value, append, out, JSON_ENCODE_ANY);
    json_decref(value);
}

/* For the names in a case, which hold nothing to escape. Building a tree for each line would cost
 * more than a small case does. */
static void add_label(const char *key, const char *name, text *out) {
    add_key(key, out);
    text_add(out, "\"");
    text_add(out, name);
    text_add(out, "\"");
}

static void add_number(const char *key, uint64_t number, text *out) {
    add_key(key, out);
    text_add_unsigned(out, number);
}

/* JSON has no infinity. */
static void add_ulps(double ulps, text *out) {
    add_key("max_ulp", out);
    text_add_format(out, "%.6g", fmin(ulps, DBL_MAX / 2));
}

static void add_list(const opvet_shape *numbers, text *out) {
    text_add(out, "[");
    shape_write_numbers(numbers, out);
    text_add(out, "]");
}

static void add_attribute(const char *name, const opvet_value *value, text *out) {
    if (value->kind == OPVET_VALUE_WORD) {
        add_string(name, value->word, out);
        return;
    }
    add_key(name, out);
    if (value->kind == OPVET_VALUE_LIST || value->kind == OPVET_VALUE_SHAPE)
        add_list(&value->list, out);
    else if (value->kind == OPVET_VALUE_INTEGER)
        text_add_integer(out, value->integer);
    else if (value->kind == OPVET_VALUE_REAL)
        text_add_real(out, fmax(fmin(value->real, DBL_MAX), -DBL_MAX));
    else
        text_add(out, value->kind == OPVET_VALUE_NONE ? "null" : value->integer ? "true" : "false");
}

static void add_form(const form *shaped, text *out) {
    text_add(out, ",\"shapes\":[");
    for (int32_t i = 0; i < shaped->inputs.count; i++) {
        if (i) text_add(out, ",");
        add_list(&shaped->inputs.each[i], out);
    }
    text_add(out, "],\"attrs\":");
    size_t start = out->length;
    for (int32_t i = 0; i < shaped->attribute_count; i++)
        add_attribute(shaped->names[i], &shaped->attributes[i], out);
    if (out->length == start) text_add(out, ",");
    out->data[start] = '{'; /* over the first comma */
    text_add(out, "}");
}

static void add_case(const title *under, const char *encoded, text *out) {
    test_case item;
    cause ignored;
    if (encoded && case_parse(encoded, &item, &ignored)) {
        add_form(&item.form, out);
        add_label("pattern", item.pattern, out);
        add_label("variant", item.variant, out);
        text_add(out, ",\"layout\":\"");
        case_write_layout(item.layout, out);
        text_add(out, "\"");
        add_number("seed", item.seed, out);
    } else {
        text_add(out, ",\"shapes\":[],\"attrs\":{}");
    }
    text whole_test = {0};
    if (!encoded) json_lines_title(under, &whole_test);
    char id[CASE_ID_BYTES];
    case_write_id(under->test, encoded ? encoded : whole_test.data, id);
    add_label("id", id, out);
    text_free(&whole_test);
}

static void add_real(const char *key, double value, text *out) {
    if (!(value > 0 && isfinite(value))) return;
    add_key(key, out);
    text_add_format(out, "%.6g", value);
}

static void add_timing(const timing *measured, text *out) {
    static const char *const verdicts[] = {"faster", "same", "slower"};
    double bytes = measured->counts.read + measured->counts.written;
    add_real("median_s", measured->time.median, out);
    add_real("median_low_s", measured->time.low, out);
    add_real("median_high_s", measured->time.high, out);
    add_number("samples", measured->samples, out);
    add_label("cache", measured->is_cold ? "cold" : "warm", out);
    text_add(out, measured->is_noisy ? ",\"noisy\":true" : ",\"noisy\":false");
    add_real("gb_per_s", 1e-9 * bytes / measured->time.median, out);
    add_real("flop_per_s", measured->counts.flops / measured->time.median, out);
    add_real("roofline_share", timing_roofline_share(measured), out);
    add_real("roofline_gb_per_s", 1e-9 * measured->limits.bytes_per_second, out);
    add_real("roofline_flop_per_s", measured->limits.flops_per_second, out);
    add_real("baseline_s", measured->saved, out);
    if (!measured->rival) return;
    add_string("versus", measured->rival, out);
    add_real("ratio", measured->ratio.median, out);
    add_real("ratio_low", measured->ratio.low, out);
    add_real("ratio_high", measured->ratio.high, out);
    add_label("comparison", verdicts[1 + estimate_direction(measured->ratio)], out);
}

/* A value that JSON would take for a number is one. */
static void add_parameters(const char *key, const settings *chosen, text *out) {
    json_t *all = json_object();
    for (size_t i = 0; i < chosen->count; i++) {
        const setting *each = &chosen->items[i];
        json_t *number = json_loads(each->value, JSON_DECODE_ANY, NULL);
        json_object_set_new(all, strchr(each->key, '.') + 1,
                            json_is_number(number) ? json_incref(number) : string_of(each->value));
        json_decref(number);
    }
    add_key(key, out);
    json_dump_callback(all, append, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(all);
}

static void add_attempt(const attempt *tried, text *out) {
    add_parameters("params", &tried->parameters, out);
    add_number("trial", tried->trial, out);
    add_real("elapsed_s", tried->elapsed, out);
    if (tried->is_default) text_add(out, ",\"default\":true");
    if (tried->is_dropped) text_add(out, ",\"dropped\":true");
    if (tried->is_resumed) text_add(out, ",\"resumed\":true");
    if (tried->is_best) text_add(out, ",\"best\":true");
}

/* It comes from a worker, whose memory a kernel may have spoilt. */
static void add_picture(const char *key, const char *written, text *out) {
    json_t *parsed = written && !strchr(written, '\n') ? json_loads(written, 0, NULL) : NULL;
    if (!parsed) return;
    add_key(key, out);
    text_add(out, written);
    json_decref(parsed);
}

static void add_hash(const char *key, uint64_t hash, text *out) {
    add_key(key, out);
    text_add_format(out, "\"%016" PRIx64 "\"", hash);
}

void json_lines_start(const run_options *options, size_t jobs, text *out) {
    text cpu = {0};
    cpu_describe(&cpu);
    text_add(out, "{\"type\":\"run\"");
    add_number("format", JSON_LINES_FORMAT, out);
    add_label("version", OPVET_VERSION, out);
    add_string("command", options->command, out);
    add_number("seed", options->seed, out);
    if (options->shard.count) {
        add_number("shard", options->shard.index, out);
        add_number("shards", options->shard.count, out);
        add_hash("fingerprint", options->fingerprint, out);
    }
    text_add_format(out, ",\"hardware\":{\"cores\":%zu", jobs);
    add_string("processor", text_string(&cpu), out);
    text_add(out, "}}\n");
    text_free(&cpu);
}

void json_lines_title(const title *under, text *fields) {
    add_string("test", under->test, fields);
    add_string("op", under->op, fields);
    add_string("device", under->device, fields);
    if (under->dtype)
        add_label("dtype", dtype_name(under->dtype), fields);
    else
        text_add(fields, ",\"dtype\":null");
}

static void add_result(const title *under, const text *fields, const result *item, text *out) {
    text_add_bytes(out, fields->data, fields->length);
    add_case(under, item->encoded, out);
    add_label("status", status_name(item->status), out);
    add_ulps(item->max_ulp, out);
    if (item->status == STATUS_FAIL || item->status == STATUS_XFAIL)
        add_label("fault", fault_name(item->fault), out);
    add_string("message", item->message, out);
    add_string("worst", item->worst, out);
    add_string("replay", item->replay, out);
    add_string("dump", item->dumped_to, out);
    if (item->status != STATUS_PASS && item->status != STATUS_SKIP) {
        add_string("case", item->encoded, out);
        add_picture("map", item->map, out);
        add_picture("curve", item->curve, out);
    }
    if (item->shrunk_from) {
        char id[CASE_ID_BYTES];
        case_write_id(under->test, item->shrunk_from, id);
        add_label("shrunk_from", id, out);
    }
    if (item->attempt) add_attempt(item->attempt, out);
    if (item->timing) add_timing(item->timing, out);
    if (item->flaky) text_add(out, ",\"flaky\":true");
    text_add(out, "}\n");
}

void json_lines_search(const text *fields, const search_summary *done, text *out) {
    text_add(out, "{\"type\":\"search\"");
    text_add_bytes(out, fields->data, fields->length);
    add_label("strategy", done->is_random ? "random" : "model", out);
    add_number("points", done->points, out);
    text_add(out, done->is_whole ? ",\"whole\":true" : ",\"whole\":false");
    add_number("tried", done->tried, out);
    add_number("failed", done->failed, out);
    add_number("dropped", done->dropped, out);
    add_number("resumed", done->resumed, out);
    add_real("elapsed_s", done->elapsed, out);
    if (done->winner) add_parameters("winner", done->winner, out);
    text_add(out, "}\n");
}

void json_lines_case(const title *under, const text *fields, const result *item, text *out) {
    text_add(out, "{\"type\":\"case\"");
    add_result(under, fields, item, out);
}

void json_lines_deferred(const title *under, const text *fields, const result *item, text *out) {
    text_add(out, "{\"type\":\"deferred\"");
    add_result(under, fields, item, out);
}

static void add_counts(const uint64_t counts[STATUS_COUNT], text *out) {
    for (status each = 0; each <= STATUS_ERROR; each++)
        add_number(status_name(each), counts[each], out);
}

static void add_notes(const tally *sum, text *out) {
    add_string("skip_reason", sum->skip_reason.length ? sum->skip_reason.data : NULL, out);
    add_string("xfail_reason", sum->xfail_reason, out);
    for (size_t i = 0; i < sum->unrunnable.count; i++)
        text_add_format(out, "%s\"%s\"%s", i ? "," : ",\"unrunnable\":[", sum->unrunnable.items[i],
                        i + 1 == sum->unrunnable.count ? "]" : "");
    if (sum->is_built) text_add(out, ",\"built\":true");
    if (sum->plan) add_hash("plan", sum->plan, out);
}

static void add_curve(const tally *sum, text *out) {
    curve merged = {0};
    for (size_t i = 0; i < CURVE_SLOTS; i++)
        curve_read(&merged, text_string(&sum->curves[i].written));
    text written = {0};
    curve_write(&merged, &written);
    add_picture("curve", written.data, out);
    text_free(&written);
}

void json_lines_tally(const text *fields, const tally *sum, text *out) {
    text_add(out, "{\"type\":\"test\"");
    text_add_bytes(out, fields->data, fields->length);
    add_label("verdict", status_name(tally_status(sum)), out);
    add_number("cases", tally_checked(sum), out);
    add_number("left_out", sum->left_out, out);
    add_ulps(sum->max_ulp, out);
    if (sum->limit_share > 0) text_add_format(out, ",\"limit_share\":%.6g", sum->limit_share);
    add_string("worst", sum->worst.length ? sum->worst.data : NULL, out);
    if (sum->passes_zeros) text_add(out, ",\"passes_zeros\":true");
    add_counts(sum->counts, out);
    add_notes(sum, out);
    add_curve(sum, out);
    text_add(out, "}\n");
}

void json_lines_end(const uint64_t cases[STATUS_COUNT], uint64_t tests, uint64_t checked,
                    int exit_status, text *out) {
    text_add(out, "{\"type\":\"end\",\"complete\":true");
    add_counts(cases, out);
    add_number("tests", tests, out);
    add_number("checked", checked, out);
    add_number("exit_status", (uint64_t)exit_status, out);
    text_add(out, "}\n");
}
