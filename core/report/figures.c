#include "report/figures.h"

#include <inttypes.h>
#include <string.h>

#include "model/timing.h"
#include "report/terminal.h"

enum { CASE_COLUMNS = 44, MOST_REJECTIONS = 8 };

static void add_amount(double value, const char *unit, text *out) {
    int decimals = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
    text_add_format(out, "%.*f %s", decimals, value, unit);
}

void figures_add_time(double seconds, text *out) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds < 1 && unit + 1 < COUNT_OF(units); unit++) seconds *= 1000;
    add_amount(seconds, units[unit], out);
}

static void add_parameters(const settings *chosen, text *out) {
    for (size_t i = 0; i < chosen->count; i++)
        text_add_format(out, "%s%s=%s", i ? " " : "", strchr(chosen->items[i].key, '.') + 1,
                        chosen->items[i].value);
}

static void add_rates(const timing *measured, text *out) {
    const opvet_counts *counts = &measured->counts;
    double share = timing_roofline_share(measured);
    text_add(out, "  ");
    add_amount(1e-9 * (counts->read + counts->written) / measured->time.median, "GB/s", out);
    if (counts->flops > 0) {
        text_add(out, "  ");
        add_amount(1e-9 * counts->flops / measured->time.median, "GFLOP/s", out);
    }
    if (share > 0) text_add_format(out, "  %.0f%% of the roofline", 100 * share);
}

static void add_remarks(const timing *measured, text *out) {
    static const char *const verdicts[] = {"faster than", "no different from", "slower than"};
    const estimate *ratio = &measured->ratio;
    if (measured->rival)
        text_add_format(out, INDENT "  %s %s: %.3f times its time (%.3f to %.3f)\n",
                        verdicts[1 + estimate_direction(*ratio)], measured->rival, ratio->median,
                        ratio->low, ratio->high);
    if (measured->saved > 0)
        text_add_format(out, INDENT "  %.3f times the baseline's time\n",
                        measured->time.median / measured->saved);
    if (measured->is_noisy)
        text_add(out, INDENT "  warning: noisy: the samples vary too much to trust this time; "
                             "quiet the machine, or raise `budget`\n");
}

void figures_write(const result *item, text *out) {
    const timing *measured = item->timing;
    size_t start = out->length;
    text_add(out, &INDENT[2]);
    terminal_case(item, out);
    while (out->length < start + CASE_COLUMNS) text_add(out, " ");
    text_add(out, "  ");
    figures_add_time(measured->time.median, out);
    text_add_format(out, " +-%.1f%%%s", 100 * estimate_spread(measured->time),
                    measured->is_cold ? " cold" : "");
    add_rates(measured, out);
    text_add(out, "\n");
    add_remarks(measured, out);
}

/* Of a compiler's log, the line that says the most is its first error. */
void figures_add_rejection(const result *item, text *out) {
    const char *line = item->message ? item->message : "", *error = strstr(line, "error: ");
    if (item->status == STATUS_ERROR && error) line = error + strlen("error: ");
    text_add(out, INDENT "  ");
    add_parameters(&item->attempt->parameters, out);
    if (item->status == STATUS_FAIL) terminal_case(item, out);
    text_add_format(out, "  %s: %.*s\n",
                    item->status == STATUS_FAIL ? fault_name(item->fault) : "error",
                    (int)strcspn(line, "\n"), line);
}

void figures_add_search(const search_summary *done, const text *rejections, text *out) {
    if (done->winner) {
        text_add(out, INDENT "best: ");
        add_parameters(done->winner, out);
        text_add(out, "\n");
    }
    text_add_format(out, INDENT "tried %" PRIu64 " of %" PRIu64 " in ", done->tried, done->points);
    figures_add_time(done->elapsed, out);
    if (done->is_whole && done->tried < done->points) text_add(out, ", all that the test allows");
    if (done->resumed) text_add_format(out, "; %" PRIu64 " resumed", done->resumed);
    if (done->dropped) text_add_format(out, "; %" PRIu64 " dropped as slow", done->dropped);
    if (done->failed) text_add_format(out, "; %" PRIu64 " failed:", done->failed);
    text_add(out, "\n");
    const char *start = text_string(rejections), *end = start;
    for (int i = 0; i < MOST_REJECTIONS && *end; i++) end = strchr(end, '\n') + 1;
    text_add_bytes(out, start, (size_t)(end - start));
    if (*end) text_add(out, INDENT "  and more, which --json lists\n");
}
