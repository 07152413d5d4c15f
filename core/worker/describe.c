#include "worker/describe.h"

#include <string.h>

#include "model/hook.h"
#include "model/tables.h"
#include "numeric/dtype.h"

void describe_operator_names(const registry *plugins, arena *owner, strings *names) {
    for (size_t i = 0; i < plugins->operator_count; i++)
        if (strings_find(names, plugins->operators[i].op->name) < 0)
            strings_add(owner, names, plugins->operators[i].op->name);
    strings_sort(names);
}

void describe_operators(const registry *plugins, text *out) {
    arena scratch = {0};
    strings names = {0};
    describe_operator_names(plugins, &scratch, &names);
    size_t width = 0;
    for (size_t i = 0; i < names.count; i++) width = size_max(width, strlen(names.items[i]));
    for (size_t i = 0; i < names.count; i++) {
        const opvet_operator *op;
        cause why;
        const char *summary = registry_find_operator(plugins, names.items[i], &op, &why)
                                  ? op->summary
                                  : "(defined twice)";
        text_add_format(out, "%-*s  %s\n", (int)width, names.items[i], summary ? summary : "");
    }
    arena_free(&scratch);
}

typedef struct device_lines {
    opvet_listing listing;
    const char *type;
    text *out;
    bool has_any;
} device_lines;

static void add_device(opvet_listing *listing, int32_t index, const char *description) {
    device_lines *lines = (device_lines *)listing;
    text_add_format(lines->out, "%-8s index %d  %s\n", lines->type, index, description);
    lines->has_any = true;
}

bool describe_device(const opvet_device *device, const opvet_host *services, text *out) {
    device_lines lines = {{add_device}, device->type, out};
    cause why;
    if (!device->list)
        add_device(&lines.listing, 0, "");
    else if (!hook_check(services, device->list(services, &lines.listing), &why))
        text_add_format(out, "%-8s none: %s\n", device->type, why.text);
    return lines.has_any;
}

static void add_input(const opvet_operand *input, text *out) {
    const opvet_values *values = &input->values;
    if (input->is_optional) text_add(out, "optional, ");
    if (input->dtype) text_add_format(out, "%s, ", dtype_name(input->dtype));
    if (values->usual.kind)
        text_add_format(out, "usually %s(%g, %g)",
                        values->usual.kind == OPVET_NORMAL ? "normal" : "uniform",
                        values->usual.first, values->usual.second);
    else
        text_add(out, "usually normal(0, 1)");
    if (values->low < values->high)
        text_add_format(out, ", defined on %g..%g", values->low, values->high);
}

static void add_tables(const opvet_operator *op, text *out) {
    for (int i = 0; i < tables_inputs(op); i++) {
        text_add_format(out, "%-15s%s: ", i ? "" : "inputs", op->inputs[i].name);
        add_input(&op->inputs[i], out);
        text_add(out, "\n");
    }
    for (int i = 0; i < tables_outputs(op); i++) {
        opvet_dtype dtype = op->outputs[i].dtype;
        text_add_format(out, "%-15s%s%s%s\n", i ? "" : "outputs", op->outputs[i].name,
                        dtype ? ": " : "", dtype ? dtype_name(dtype) : "");
    }
    for (int i = 0; i < tables_attributes(op); i++) {
        const opvet_attribute *attribute = &op->attributes[i];
        text_add_format(out, "%-15s%s (default %s)%s%s\n", i ? "" : "attributes", attribute->name,
                        attribute->fallback, attribute->summary ? ": " : "",
                        attribute->summary ? attribute->summary : "");
    }
    text_add_format(out, "%-15s", "dtypes");
    for (int i = 0; i < tables_dtypes(op->dtypes); i++)
        text_add_format(out, "%s%s", i ? ", " : "", dtype_name(op->dtypes[i]));
    text_add(out, "\n");
}

static void add_sample_test(const opvet_operator *op, text *out) {
    opvet_dtype dtype = tables_has_dtype(op->dtypes, OPVET_FLOAT32) ? OPVET_FLOAT32 : op->dtypes[0];
    const char *first = op->inputs[0].name;
    text_add_format(out, "\n[test my_%s]\nop = %s\ndtype = %s\n", op->name, op->name,
                    dtype_name(dtype));
    for (int i = 0; i < tables_attributes(op); i++)
        text_add_format(out, "attr.%s = %s\n", op->attributes[i].name,
                        tables_is_axis(&op->attributes[i]) ? "-1" : op->attributes[i].fallback);
    text_add_format(
        out, "; For your own kernel in place of the plugin's:\n; source = my_%s.c\n; call = my_%s(",
        op->name, op->name);
    for (int i = 0; i < tables_inputs(op); i++)
        if (!op->inputs[i].is_optional) text_add_format(out, "%s, ", op->inputs[i].name);
    for (int i = 0; i < tables_outputs(op); i++) text_add_format(out, "%s, ", op->outputs[i].name);
    if (op->infer)
        text_add_format(out, "(size_t) %s.rows, (size_t) %s.cols)\n", first, first);
    else
        text_add_format(out, "(size_t) %s.size)\n", op->outputs[0].name);
}

void describe_operator(const registry *plugins, const opvet_operator *op, text *out) {
    text_add_format(out, "%s: %s\n\n", op->name, op->summary ? op->summary : "");
    add_tables(op, out);
    if (op->traits & OPVET_EXACT)
        text_add_format(out, "%-15snone: results are exact\n", "allowed error");
    else
        text_add_format(
            out,
            "%-15s%s\n%-15splus half an ULP of the output; u and v are the unit roundoffs of "
            "`compute` and `accumulate`\n",
            "allowed error", op->bound ? op->bound : "the reference's", "");
    const char *lead = "variants       ";
    for (size_t i = 0; i < plugins->kernel_count; i++) {
        const kernel_entry *entry = &plugins->kernels[i];
        if (strcmp(entry->kernel.op, op->name) != 0) continue;
        text_add_format(out, "%s%s", lead, entry->kernel.variant);
        if (entry->kernel.device) text_add_format(out, " (%s)", entry->kernel.device);
        if (!entry->runnable) text_add(out, " (not on this CPU)");
        lead = ", ";
    }
    if (*lead == ',') text_add(out, "\n");
    add_sample_test(op, out);
}
