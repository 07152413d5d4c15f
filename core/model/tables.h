/* The lengths of an operator's tables, which end at their first empty entry. */
#pragma once

#include <opvet/operator.h>

static inline int tables_count_operands(const opvet_operand *operands, int most) {
    int count = 0;
    while (count < most && operands[count].name) count++;
    return count;
}

static inline int tables_inputs(const opvet_operator *op) {
    return tables_count_operands(op->inputs, OPVET_MAX_INPUTS);
}

static inline int tables_outputs(const opvet_operator *op) {
    return tables_count_operands(op->outputs, OPVET_MAX_OUTPUTS);
}

static inline int tables_attributes(const opvet_operator *op) {
    int count = 0;
    while (count < OPVET_MAX_ATTRIBUTES && op->attributes[count].name) count++;
    return count;
}

static inline bool tables_is_axis(const opvet_attribute *attribute) {
    return attribute->type == OPVET_ATTRIBUTE_AXIS || attribute->type == OPVET_ATTRIBUTE_AXES;
}

static inline int tables_patterns(const opvet_operator *op) {
    int count = 0;
    while (count < OPVET_MAX_PATTERNS && op->patterns[count].name) count++;
    return count;
}

static inline int tables_dtypes(const opvet_dtype *list) {
    int count = 0;
    while (count < OPVET_MAX_DTYPES && list[count]) count++;
    return count;
}

static inline bool tables_has_dtype(const opvet_dtype *list, opvet_dtype dtype) {
    for (int i = 0; i < tables_dtypes(list); i++)
        if (list[i] == dtype) return true;
    return false;
}

static inline int tables_parameters(const opvet_parameter *list) {
    int count = 0;
    while (count < OPVET_MAX_PARAMETERS && list[count].name) count++;
    return count;
}
