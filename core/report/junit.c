#include "report/junit.h"

#include <jansson.h>
#include <string.h>

#include "report/terminal.h"

static const char *escape_of(const unsigned char *next, bool is_attribute) {
    switch (*next) {
    case '&': return "&amp;";
    case '<': return "&lt;";
    case '>': return "&gt;";
    case '"': return "&quot;";
    case '\r': return "&#13;";
    case '\n': return is_attribute ? "&#10;" : NULL;
    case '\t': return is_attribute ? "&#9;" : NULL;
    default: return *next < ' ' ? "?" : NULL;
    }
}

/* The text is UTF-8. XML has no way to write most control characters, nor U+FFFE and U+FFFF. */
static void add_escaped(const char *string, size_t length, bool is_attribute, text *out) {
    const unsigned char *next = (const unsigned char *)string, *end = next + length;
    for (; next < end; next++) {
        const char *escape = escape_of(next, is_attribute);
        if (end - next >= 3 && next[0] == 0xef && next[1] == 0xbf && next[2] >= 0xbe) {
            escape = "?";
            next += 2;
        }
        if (escape)
            text_add(out, escape);
        else
            text_add_bytes(out, next, 1);
    }
}

/* It takes the first line of the value. */
static void add_attribute(const char *name, const char *value, text *out) {
    text_add_format(out, " %s=\"", name);
    add_escaped(value, strcspn(value, "\n"), true, out);
    text_add(out, "\"");
}

static void end_tag(double seconds, text *out) {
    if (seconds > 0) text_add_format(out, " time=\"%.3f\"", seconds);
    text_add(out, ">\n");
}

static void add_totals(const digest_entry *first, size_t count, bool with_skipped, text *out) {
    size_t titles[STATUS_COUNT] = {0};
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        titles[tally_status(&first[i].sum)]++;
        seconds += first[i].seconds;
    }
    text_add_format(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", count,
                    titles[STATUS_FAIL], titles[STATUS_ERROR]);
    if (with_skipped)
        text_add_format(out, " skipped=\"%zu\"", titles[STATUS_SKIP] + titles[STATUS_XFAIL]);
    end_tag(seconds, out);
}

/* Readers show one failure of a testcase, so that one holds them all. */
static void add_outcome(const digest_entry *entry, text *out) {
    static const char *const elements[] = {[STATUS_PASS] = "system-out",
                                           [STATUS_FAIL] = "failure",
                                           [STATUS_XFAIL] = "skipped",
                                           [STATUS_SKIP] = "skipped",
                                           [STATUS_ERROR] = "error"};
    status verdict = tally_status(&entry->sum);
    text body = {0};
    terminal_tally(&entry->under, &entry->sum, &body);
    result chief = {STATUS_SKIP, .message = text_string(&entry->sum.skip_reason)};
    for (size_t i = 0; i < digest_problem_count(entry); i++) {
        result item = digest_problem(entry, i);
        if (item.status == verdict && chief.status != verdict) chief = item;
        if (item.status != STATUS_XFAIL) terminal_result(&entry->under, &item, &body);
    }
    if (verdict == STATUS_XFAIL) chief.message = entry->sum.xfail_reason;
    text_add_format(out, "      <%s", elements[verdict]);
    if (verdict != STATUS_PASS) {
        text message = {0};
        if (verdict == STATUS_XFAIL) text_add(&message, "expected ");
        if (verdict == STATUS_FAIL || verdict == STATUS_XFAIL)
            text_add_format(&message, "%s%s", fault_name(chief.fault),
                            chief.message && *chief.message ? ": " : "");
        text_add(&message, chief.message ? chief.message : "");
        if (verdict == STATUS_FAIL) add_attribute("type", fault_name(chief.fault), out);
        add_attribute("message", text_string(&message), out);
        text_free(&message);
    }
    text_add(out, ">");
    add_escaped(text_string(&body), body.length, false, out);
    text_add_format(out, "</%s>\n", elements[verdict]);
    text_free(&body);
}

/* Of testcases with one name GitLab keeps the first, which might hide a failure. */
static void add_testcase(const digest_entry *entry, json_t *seen, text *out) {
    text name = {0};
    terminal_title(&entry->under, &name);
    json_int_t uses = json_integer_value(json_object_get(seen, name.data)) + 1;
    json_object_set_new(seen, name.data, json_integer(uses));
    if (uses > 1) text_add_format(&name, " (%d)", (int)uses);
    text_add(out, "    <testcase");
    add_attribute("classname", entry->under.test, out);
    add_attribute("name", name.data + strlen(entry->under.test) + 2, out);
    end_tag(entry->seconds, out);
    add_outcome(entry, out);
    text_add(out, "    </testcase>\n");
    text_free(&name);
}

void junit_write(const digest *all, text *out) {
    json_t *seen = json_object();
    text_add(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"opvet\"");
    add_totals(all->entries, all->entry_count, false, out);
    for (size_t first = 0, end = 0; first < all->entry_count; first = end) {
        const char *name = all->entries[first].under.test;
        while (end < all->entry_count && strcmp(all->entries[end].under.test, name) == 0) end++;
        text_add(out, "  <testsuite");
        add_attribute("name", name, out);
        add_totals(&all->entries[first], end - first, true, out);
        for (size_t i = first; i < end; i++) add_testcase(&all->entries[i], seen, out);
        text_add(out, "  </testsuite>\n");
    }
    text_add(out, "</testsuites>\n");
    json_decref(seen);
}
