#include "judge/explain.h"

#include <math.h>

#include "model/shape.h"
#include "numeric/view.h"

static void write_float(opvet_dtype dtype, double value, text *out) {
    int digits = (int)ceil(1 + dtype_find(dtype)->format->digits * log10(2));
    if (isnan(value))
        text_add(out, "nan");
    else
        text_add_format(out, "%.*g", digits, value);
}

static void write_integer(opvet_dtype dtype, int64_t value, text *out) {
    if (dtype == OPVET_UINT64)
        text_add_unsigned(out, (uint64_t)value);
    else
        text_add_integer(out, value);
}

void explain_value(const opvet_tensor *tensor, size_t index, text *out) {
    if (opvet_dtype_is_float(tensor->dtype)) {
        double value;
        view_load(tensor, index, 1, &value);
        write_float(tensor->dtype, value, out);
    } else {
        int64_t value;
        view_load_integers(tensor, index, 1, &value);
        write_integer(tensor->dtype, value, out);
    }
}

static void write_spread(const finding *found, size_t size, size_t columns, text *out) {
    size_t span = found->last - found->first, row = found->first / columns;
    size_t band = found->last_column - found->first_column + 1;
    bool is_solid = span + 1 == found->count, has_rows = columns < size && columns > 1;
    if (is_solid && (found->last + 1 == size || found->first == 0)) {
        text_add(out, found->first ? "the last" : "the first");
        if (found->count > 1) text_add_format(out, " %zu", found->count);
    } else if (found->count == 1) {
        text_add_format(out, "at index %zu", found->first);
    } else if (has_rows && found->last / columns == row) {
        text_add_format(out, "all in row %zu", row);
    } else if (has_rows && band < columns && found->last_column + 1 == columns &&
               2 * band <= columns) {
        text_add_format(out, "in the last %zu of each row's %zu columns", band, columns);
    } else if (has_rows && band == 1) {
        text_add_format(out, "all in column %zu", found->first_column);
    } else if (is_solid) {
        text_add_format(out, "all from index %zu to %zu", found->first, found->last);
    } else if (found->step > 1 && found->count > 2 && 2 * found->count > span / found->step) {
        text_add_format(out, "one in every %zu from index %zu", found->step, found->first);
    } else {
        text_add_format(out, "scattered from index %zu to %zu", found->first, found->last);
    }
}

/* Appends "1 of 25 elements, the last", "8 of 64 elements, all in row 3" and the like. */
static void explain_where(const finding *found, const opvet_tensor *output, text *out) {
    size_t size = opvet_size(output);
    text_add_format(out, "%zu of %zu element%s", found->count, size, size == 1 ? "" : "s");
    if (found->count == size) return;
    text_add(out, ", ");
    write_spread(found, size, (size_t)output->shape[output->rank - 1], out);
}

size_t explain_source_index(const opvet_tensor *input, const opvet_tensor *output, size_t index) {
    size_t source = 0, weight = 1;
    for (int32_t back = 1; back <= input->rank; back++) {
        size_t length = (size_t)output->shape[output->rank - back];
        if (input->shape[input->rank - back] > 1) source += index % length * weight;
        weight *= (size_t)input->shape[input->rank - back];
        index /= length;
    }
    return source;
}

void explain_inputs(const hearing *matter, size_t index, text *out) {
    const opvet_problem *problem = matter->problem;
    for (int32_t i = 0; !matter->op->infer && i < problem->input_count; i++) {
        const opvet_tensor *input = &problem->inputs[i];
        size_t source = explain_source_index(input, &problem->outputs[0], index);
        if (i) text_add(out, "   ");
        shape_write_element(matter->op->inputs[i].name, input, source, out);
        text_add(out, " = ");
        explain_value(input, source, out);
    }
}

/* Which elements of an input bear on an output is the reference's secret, so show how they start.
 */
static void write_input_starts(const hearing *matter, text *out) {
    enum { SHOWN = 8 };
    for (int32_t i = 0; i < matter->problem->input_count; i++) {
        const opvet_tensor *input = &matter->problem->inputs[i];
        size_t size = opvet_size(input);
        text_add_format(out, "\n%s = [", matter->op->inputs[i].name);
        for (size_t j = 0; j < size_min(size, SHOWN); j++) {
            if (j) text_add(out, ", ");
            explain_value(input, j, out);
        }
        text_add(out, size > SHOWN ? ", ...]" : "]");
    }
}

void explain_finding(const hearing *matter, int32_t output, const finding *found, bool is_poison,
                     text *out) {
    const opvet_tensor *tensor = &matter->problem->outputs[output];
    const char *name = matter->op->outputs[output].name;
    bool is_float = opvet_dtype_is_float(tensor->dtype);
    if (matter->problem->output_count > 1) text_add_format(out, "in %s, ", name);
    explain_where(found, tensor, out);
    text_add(out, "\n");
    explain_inputs(matter, found->first, out);
    if (matter->op->infer) shape_write_element(name, tensor, found->first, out);
    text_add(out, "   expected ");
    if (is_float)
        write_float(tensor->dtype, found->exact, out);
    else
        write_integer(tensor->dtype, found->integer, out);
    text_add(out, "   got ");
    explain_value(tensor, found->first, out);

    double got = 0;
    if (is_float) view_load(tensor, found->first, 1, &got);
    double distance = fabs(got - found->exact);
    if (is_poison)
        text_add(out, " (poison)");
    else if (is_float && isfinite(distance) && !matter->rules[output].limit.exact)
        text_add_format(out, "   off by %.3g, limit %.3g", distance, found->limit);
    else if (isnan(got) && isnan(found->exact) && !matter->rules[output].limit.equal_nan)
        text_add(out, " (equal_nan is false)");
    if (matter->op->infer) write_input_starts(matter, out);
}
