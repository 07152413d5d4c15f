/* The manual's list of operators is what the plugins' descriptors say. */
#include "model/tables.h"
#include "numeric/dtype.h"
#include "registry/registry.h"
#include "registry/search.h"
#include "support/generated_page.h"

static const char MARK[] = "<!-- From the plugins' descriptors. To renew: cmake --build build "
                           "--target manual -->\n";

static void add_words(const char *words, text *out) { add_escaped(words, "\\|*$<[~", out); }

static void add_signature(const opvet_operator *op, text *out) {
    text_add_format(out, "`%s(", op->name);
    for (int i = 0; i < tables_inputs(op); i++)
        text_add_format(out, op->inputs[i].is_optional ? "%s[%s]" : "%s%s", i ? ", " : "",
                        op->inputs[i].name);
    for (int i = 0; i < tables_outputs(op); i++)
        text_add_format(out, "%s%s", i ? ", " : ") -> ", op->outputs[i].name);
    text_add(out, "`");
}

static void add_dtypes(const opvet_operator *op, text *out) {
    static const opvet_dtype floats[] = {OPVET_FLOATS};
    bool has_floats = true;
    for (size_t i = 0; i < COUNT_OF(floats); i++)
        has_floats &= tables_has_dtype(op->dtypes, floats[i]);
    text_add(out, has_floats ? "- **Dtypes:** floats" : "- **Dtypes:** ");
    for (int i = 0; i < tables_dtypes(op->dtypes); i++)
        if (!has_floats || !opvet_dtype_is_float(op->dtypes[i]))
            text_add_format(out, "%s%s", i || has_floats ? ", " : "", dtype_name(op->dtypes[i]));
    text_add(out, "\n");
}

/* A line, unless all is as usual. */
static void add_operand(const opvet_operand *operand, text *out) {
    const opvet_values *values = &operand->values;
    text facts = {0};
    if (operand->dtype) text_add_format(&facts, ", %s", dtype_name(operand->dtype));
    if (values->usual.kind)
        text_add_format(&facts, ", usually %s(%g, %g)",
                        values->usual.kind == OPVET_NORMAL ? "normal" : "uniform",
                        values->usual.first, values->usual.second);
    if (values->low < values->high)
        text_add_format(&facts, ", defined on %g..%g", values->low, values->high);
    if (values->is_finite) text_add(&facts, ", always finite");
    if (*text_string(&facts)) text_add_format(out, "- `%s`:%s\n", operand->name, facts.data + 1);
    text_free(&facts);
}

static void add_operator(const opvet_operator *op, text *out) {
    text_add_format(out, "\n### %s\n\n", op->name);
    add_signature(op, out);
    text_add(out, ": ");
    add_words(op->summary, out);
    text_add(out, "\n\n- **Error:** ");
    add_words(op->bound ? op->bound : "exact", out);
    text_add(out, "\n");
    add_dtypes(op, out);
    for (int i = 0; i < tables_inputs(op); i++) add_operand(&op->inputs[i], out);
    for (int i = 0; i < tables_outputs(op); i++) add_operand(&op->outputs[i], out);
    for (int i = 0; i < tables_attributes(op); i++) {
        const opvet_attribute *attribute = &op->attributes[i];
        text_add_format(out, "- `attr.%s` (default `%s`)%s", attribute->name, attribute->fallback,
                        attribute->summary ? ": " : "");
        if (attribute->summary) add_words(attribute->summary, out);
        text_add(out, "\n");
    }
    for (int i = 0; i < tables_patterns(op); i++)
        text_add_format(out, "%s`%s`%s", i ? ", " : "- **Own patterns:** ", op->patterns[i].name,
                        i + 1 == tables_patterns(op) ? "\n" : "");
}

static void load_all(registry *plugins) {
    strings paths = {0};
    cause why;
    bool ok = search_plugins(&plugins->memory, PLUGIN_DIR, &paths, &why);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = registry_load(plugins, paths.items[i], &why);
    if (!ok) fail_msg("%s", why.text);
}

static bool starts_plugin(const registry *plugins, size_t i) {
    return !i || plugins->operators[i].from != plugins->operators[i - 1].from;
}

static void add_plugin_name(const plugin *from, text *out) {
    const char *file = strrchr(from->path, '/') + 1;
    text_add_bytes(out, file, strcspn(file, "."));
}

static void add_index(const registry *plugins, text *out) {
    text_add_format(out, "\n| plugin | operators, %zu in all |\n| --- | ---",
                    plugins->operator_count);
    for (size_t i = 0; i < plugins->operator_count; i++) {
        const operator_entry *entry = &plugins->operators[i];
        if (starts_plugin(plugins, i)) {
            text_add(out, " |\n| ");
            add_plugin_name(entry->from, out);
            text_add(out, " |");
        }
        text_add_format(out, " [%s](#%s)", entry->op->name, entry->op->name);
    }
    text_add(out, " |\n");
}

static void add_operators(text *out) {
    registry plugins = {0};
    load_all(&plugins);
    add_index(&plugins, out);
    for (size_t i = 0; i < plugins.operator_count; i++) {
        const opvet_operator *op = plugins.operators[i].op;
        if (!op->summary || !(op->bound || op->traits & OPVET_EXACT))
            fail_msg("%s lacks a summary or a bound", op->name);
        if (starts_plugin(&plugins, i)) {
            text_add(out, "\n## Plugin ");
            add_plugin_name(plugins.operators[i].from, out);
            text_add(out, "\n");
        }
        add_operator(op, out);
    }
    registry_free(&plugins);
}

int main(int count, char **arguments) {
    return page_main((generated_page){SOURCE_DIR "/docs/operators.md", MARK, add_operators}, count,
                     arguments);
}
