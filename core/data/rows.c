#include "data/supply.h"
#include "model/tables.h"

static const opvet_value *axis_of(const opvet_operator *op, const opvet_problem *problem) {
    for (int i = 0; i < tables_attributes(op); i++)
        if (tables_is_axis(&op->attributes[i])) return &problem->attributes[i];
    return NULL;
}

rows rows_of(const opvet_operator *op, const opvet_problem *problem, int32_t input) {
    const opvet_tensor *tensor = &problem->inputs[input];
    size_t run = supply_values(op, problem, input).row_length;
    if (run) return (rows){run, 1, opvet_size(tensor) / run};
    const opvet_value *axes = axis_of(op, problem);
    int64_t first = axes ? 0 : tensor->rank - 1, last = tensor->rank - 1;
    for (int32_t i = 0; axes && axes->kind != OPVET_VALUE_NONE && i < axes->list.rank; i++) {
        int64_t axis = axes->list.dims[i] + (axes->list.dims[i] < 0 ? tensor->rank : 0);
        if (i == 0 || axis < first) first = axis;
        if (i == 0 || axis > last) last = axis;
    }
    rows found = {1, 1, 1};
    for (int32_t axis = 0; axis < tensor->rank; axis++) {
        size_t length = (size_t)tensor->shape[axis];
        if (axis > last) found.stride *= length;
        *(axis >= first && axis <= last ? &found.length : &found.count) *= length;
    }
    return found;
}
