#include "registry/descriptor.h"

#include <stdlib.h>

#include "base/memory.h"
#include "model/case.h"
#include "model/tables.h"
#include "numeric/dtype.h"

/* A tensor must be DLPack's, and the head of a descriptor must never move. */
_Static_assert(sizeof(opvet_tensor) == 48, "DLTensor's size");
_Static_assert(offsetof(opvet_tensor, rank) == 16 && offsetof(opvet_tensor, dtype) == 20 &&
                   offsetof(opvet_tensor, strides) == 32,
               "DLTensor's fields");
_Static_assert(offsetof(opvet_plugin, abi_major) == 0 && offsetof(opvet_plugin, size) == 4,
               "the descriptor's head");

static bool check_name(const char *what, const char *name, cause *why) {
    return name ? case_check_label(what, name, why) : FAIL(why, "%s has no name", what);
}

static bool check_dtypes(const opvet_dtype *dtypes, size_t count, cause *why) {
    for (size_t i = 0; i < count; i++)
        if (dtypes[i] && !dtype_find(dtypes[i])) return FAIL(why, "unknown dtype %#x", dtypes[i]);
    return true;
}

static bool check_operands(const opvet_operand *operands, int count, cause *why) {
    bool ok = true;
    for (int i = 0; ok && i < count; i++)
        ok = check_name("a tensor", operands[i].name, why) &&
             check_dtypes(&operands[i].dtype, 1, why);
    return ok;
}

bool descriptor_check_head(const opvet_plugin *head, cause *why) {
    if (head->abi_major != OPVET_ABI_MAJOR)
        return FAIL(why, "it has ABI version %u and this opvet has %d; rebuild it", head->abi_major,
                    OPVET_ABI_MAJOR);
    if (head->size < offsetof(opvet_plugin, operators))
        return FAIL(why, "its descriptor has %u bytes, too few for this ABI", head->size);
    return !head->variant || check_name("a variant", head->variant, why);
}

/* Keys and expressions find tensors and attributes by name, and would never reach the second. */
static bool check_distinct(const opvet_operator *op, cause *why) {
    const char *names[OPVET_MAX_INPUTS + OPVET_MAX_OUTPUTS + OPVET_MAX_ATTRIBUTES];
    strings all = {names};
    for (int i = 0; i < tables_inputs(op); i++) names[all.count++] = op->inputs[i].name;
    for (int i = 0; i < tables_outputs(op); i++) names[all.count++] = op->outputs[i].name;
    for (int i = 0; i < tables_attributes(op); i++) names[all.count++] = op->attributes[i].name;
    for (size_t i = 0; i < all.count; i++)
        if (strings_find(&all, names[i]) != (int)i)
            return FAIL(why, "the name '%s' is used twice", names[i]);
    return true;
}

static bool check_parameters(const opvet_parameter *list, cause *why) {
    for (int i = 0; i < tables_parameters(list); i++) {
        const char *next = list[i].values;
        char *end = NULL;
        for (; next && (strtoll(next, &end, 0), end > next) && *end == ','; next = end + 1)
            continue;
        if (!next || end == next || *end)
            return FAIL(why, "the parameter %s needs `values`: integers with commas between",
                        list[i].name);
    }
    return true;
}

static bool check_tables(const opvet_operator *op, cause *why) {
    if (!op->ref) return FAIL(why, "it has no `ref`");
    if (!op->dtypes[0]) return FAIL(why, "it has no dtypes");
    if (!op->inputs[0].name || !op->outputs[0].name)
        return FAIL(why, "it needs an input and an output");
    if (op->patterns[0].name && !op->gen) return FAIL(why, "it has patterns but no `gen`");
    bool ok = check_dtypes(op->dtypes, OPVET_MAX_DTYPES, why) &&
              check_operands(op->inputs, tables_inputs(op), why) &&
              check_operands(op->outputs, tables_outputs(op), why) && check_distinct(op, why) &&
              check_parameters(op->parameters, why);
    for (int i = 0; ok && i < tables_attributes(op); i++) {
        const opvet_attribute *attribute = &op->attributes[i];
        ok = check_name("an attribute", attribute->name, why) &&
             (attribute->fallback || FAIL(why, "'%s' has no default", attribute->name));
    }
    for (int i = 0; ok && i < tables_patterns(op); i++)
        ok = check_name("a pattern", op->patterns[i].name, why);
    return ok;
}

bool descriptor_check_operator(const opvet_operator *op, cause *why) {
    if (!check_name("an operator", op->name, why)) return false;
    return check_tables(op, why) || FAIL_IN(why, "operator '%s'", op->name);
}

bool descriptor_check_kernel(const opvet_kernel *kernel, cause *why) {
    if (!kernel->op || !kernel->launch) return FAIL(why, "a kernel needs an `op` and a `launch`");
    return (!kernel->variant || check_name("a variant", kernel->variant, why)) &&
           check_dtypes(kernel->dtypes, OPVET_MAX_DTYPES, why) &&
           check_parameters(kernel->parameters, why);
}

bool descriptor_check_device(const opvet_device *device, cause *why) {
    if (!check_name("a device", device->type, why)) return false;
    if (device->open && device->allocate && device->release && device->launch) return true;
    return FAIL(why, "device '%s' needs `open`, `allocate`, `release` and `launch`", device->type);
}
