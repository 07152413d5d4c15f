#include "report/terminal.h"

#include <string.h>

#include "model/case.h"
#include "model/value.h"
#include "numeric/dtype.h"

static const char *const HEADINGS[] = {[STATUS_PASS] = "PASS",
                                       [STATUS_FAIL] = "FAIL",
                                       [STATUS_XFAIL] = "XFAIL",
                                       [STATUS_SKIP] = "SKIP",
                                       [STATUS_ERROR] = "ERROR"};

enum { MOST_RECAPPED = 20 };

void terminal_title(const title *under, text *out) {
    text_add_format(out, "%s  %s%s%s on %s", under->test, under->op, under->dtype ? " " : "",
                    under->dtype ? dtype_name(under->dtype) : "", under->device);
}

static void add_heading(const char *heading, const title *under, text *out) {
    text_add_format(out, "%-5s ", heading);
    terminal_title(under, out);
}

static void add_count(uint64_t count, const char *noun, text *out) {
    text_add_unsigned(out, count);
    text_add_format(out, " %s%s", noun, count == 1 ? "" : "s");
}

static void add_indented(const char *lines, text *out) {
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        text_add_bytes(out, lines, length);
        lines += length + (lines[length] == '\n');
        if (*lines) text_add(out, "\n" INDENT);
    }
    text_add(out, "\n");
}

void terminal_case(const result *item, text *out) {
    test_case failed, original;
    cause ignored;
    if (!item->encoded || !case_parse(item->encoded, &failed, &ignored)) return;
    text_add(out, "  shape ");
    shapes_write(&failed.form.inputs, out);
    for (int32_t i = 0; i < failed.form.attribute_count; i++) {
        text_add_format(out, " %s=", failed.form.names[i]);
        value_write(&failed.form.attributes[i], out);
    }
    if (strcmp(failed.variant, CASE_VARIANT_OF_CALL) != 0)
        text_add_format(out, "  variant %s", failed.variant);
    static const char *const layouts[] = {[LAYOUT_DENSE] = "",
                                          [LAYOUT_OFFSET] = "  one pointer less aligned",
                                          [LAYOUT_STRIDED] = "  strided",
                                          [LAYOUT_INPLACE] = "  in place",
                                          [LAYOUT_ALIASED] = "  one pointer for two inputs"};
    text_add(out, layouts[failed.layout.kind]);
    if (item->shrunk_from && case_parse(item->shrunk_from, &original, &ignored)) {
        text_add(out, "  (shrunk from ");
        shapes_write(&original.form.inputs, out);
        text_add(out, ")");
    }
}

void terminal_result(const title *under, const result *item, text *out) {
    add_heading(HEADINGS[item->status], under, out);
    terminal_case(item, out);
    text_add(out, "\n" INDENT);
    if (item->status == STATUS_FAIL) text_add_format(out, "%s: ", fault_name(item->fault));
    add_indented(item->message ? item->message : "", out);
    if (item->flaky)
        text_add(out, INDENT "flaky: alone in a fresh worker the case passes, so the fault comes "
                             "by chance or from earlier launches\n");
    if (item->dumped_to) text_add_format(out, INDENT "tensors: %s\n", item->dumped_to);
    if (item->replay) text_add_format(out, INDENT "replay: %s\n", item->replay);
}

static void add_expected_faults(const tally *sum, text *out) {
    const char *lead = " with ";
    text_add(out, ", ");
    text_add_unsigned(out, sum->counts[STATUS_XFAIL]);
    for (fault each = 0; each < FAULT_UNEXPECTED_PASS; each++) {
        if (!fault_is_among(each, sum->expected_faults)) continue;
        text_add_format(out, "%s%s", lead, fault_name(each));
        lead = " or ";
    }
    if (sum->xfail_reason && *sum->xfail_reason) text_add_format(out, ": %s", sum->xfail_reason);
}

static void add_figures(const tally *sum, text *out) {
    add_count(tally_checked(sum), "case", out);
    if (sum->counts[STATUS_XFAIL]) {
        add_expected_faults(sum, out);
    } else if (sum->max_ulp > 0) {
        text_add_format(out, ", worst %.3g ULP", sum->max_ulp);
        if (sum->limit_share > 0)
            text_add_format(out, " (%.3g%% of the limit there)", 100 * sum->limit_share);
        if (sum->worst.length) text_add_format(out, " at %s", sum->worst.data);
    } else {
        text_add(out, ", exact");
    }
}

static void add_notes(const tally *sum, text *out) {
    if (sum->left_out) {
        text_add(out, INDENT "left out by `requires`: ");
        add_count(sum->left_out, "case", out);
        text_add(out, "\n");
    }
    if (sum->counts[STATUS_SKIP] && tally_checked(sum)) {
        text_add(out, INDENT "skipped ");
        add_count(sum->counts[STATUS_SKIP], "case", out);
        text_add_format(out, ": %s\n", text_string(&sum->skip_reason));
    }
    if (sum->passes_zeros)
        text_add(out, INDENT "warning: this tolerance would pass an all-zero output\n");
}

void terminal_tally(const title *under, const tally *sum, text *out) {
    status whole = tally_status(sum);
    if (whole == STATUS_FAIL || whole == STATUS_ERROR) return;
    add_heading(sum->is_built ? "BUILT" : HEADINGS[whole], under, out);
    if (!sum->is_built) text_add(out, "  ");
    if (whole == STATUS_SKIP)
        text_add(out, text_string(&sum->skip_reason));
    else if (!sum->is_built)
        add_figures(sum, out);
    text_add(out, "\n");
    add_notes(sum, out);
}

void terminal_unrunnable(const strings *variants, text *out) {
    if (!variants->count) return;
    text_add_format(out, "\nskipped the variant%s ", variants->count > 1 ? "s" : "");
    for (size_t i = 0; i < variants->count; i++) text_add_format(out, "%s, ", variants->items[i]);
    text_add(out, "which this CPU can't run");
}

void terminal_summary(const uint64_t titles[STATUS_COUNT], uint64_t cases, bool only_built,
                      text *out) {
    text_add(out, "\n");
    text_add_unsigned(out, titles[STATUS_PASS]);
    text_add(out, only_built ? " built" : " passed");
    static const struct {
        status which;
        const char *words;
    } others[] = {{STATUS_XFAIL, "failed as expected"},
                  {STATUS_SKIP, "skipped"},
                  {STATUS_ERROR, "could not run"},
                  {STATUS_FAIL, "failed"}};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        uint64_t count = titles[others[i].which];
        if (!count && (others[i].which != STATUS_FAIL || only_built)) continue;
        text_add(out, ", ");
        text_add_unsigned(out, count);
        text_add_format(out, " %s", others[i].words);
    }
    if (!only_built) {
        text_add(out, " (");
        add_count(cases, "case", out);
        text_add(out, " checked)");
    }
    text_add(out, "\n");
}

void terminal_recap(const title *under, const tally *sum, uint64_t earlier, text *out) {
    if (earlier == MOST_RECAPPED) text_add(out, "  and more, above\n");
    if (earlier >= MOST_RECAPPED) return;
    bool is_error = tally_status(sum) == STATUS_ERROR;
    text_add(out, is_error ? "  could not run: " : "  failed: ");
    terminal_title(under, out);
    if (!is_error) text_add_format(out, "  (%s)", fault_name(sum->last_fault));
    text_add(out, "\n");
}

/* Returns the length of the line's heading, if it has one. */
static size_t add_colour(const char *line, text *out) {
    static const struct {
        const char *start, *colour;
    } marks[] = {{"PASS ", "32"},      {"BUILT ", "32"},           {"XFAIL ", "33"},
                 {"SKIP ", "33"},      {"FAIL ", "1;31"},          {"ERROR ", "1;35"},
                 {"  failed: ", "31"}, {"  could not run: ", "35"}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        size_t length = strlen(marks[i].start);
        if (strncmp(line, marks[i].start, length) != 0) continue;
        text_add_format(out, "\033[%sm%.*s\033[0m ", marks[i].colour, (int)length - 1, line);
        return length;
    }
    return 0;
}

void terminal_finish(text *lines, bool in_colour) {
    text done = {0};
    for (size_t i = 0; i < lines->length; i++) {
        if (in_colour && (i == 0 || lines->data[i - 1] == '\n'))
            i += add_colour(lines->data + i, &done);
        unsigned char next = (unsigned char)lines->data[i];
        bool is_control = (next < ' ' && next != '\n' && next != '\t') || next == 0x7f;
        text_add_bytes(&done, is_control ? "?" : lines->data + i, 1);
    }
    text_free(lines);
    *lines = done;
}
