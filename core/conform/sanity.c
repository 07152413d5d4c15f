#include "conform/sanity.h"

#include <math.h>
#include <string.h>

#include "base/words.h"
#include "data/supply.h"
#include "model/case.h"
#include "model/tables.h"

static bool is_zero(const void *memory, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        if (((const char *)memory)[i]) return false;
    return true;
}

/* What follows the first empty entry would be passed over in silence. */
#define CHECK_END(table, count, name, why)                                                         \
    (is_zero((table) + (count), sizeof(table) - (count) * sizeof *(table)) ||                      \
     FAIL(why, "`%s` goes on after an entry with no name or dtype, where it ends", name))

static bool check_dtypes(const opvet_dtype *list, cause *why) {
    for (int i = 0; i < tables_dtypes(list); i++)
        for (int j = 0; j < i; j++)
            if (list[j] == list[i]) return FAIL(why, "`dtypes` has %s twice", dtype_name(list[i]));
    return true;
}

static bool check_values(const opvet_operand *input, cause *why) {
    const opvet_values *values = &input->values;
    const opvet_distribution *usual = &values->usual;
    bool is_sound = usual->kind == OPVET_NORMAL ? usual->second >= 0
                    : usual->kind == OPVET_UNIFORM
                        ? usual->first <= usual->second
                        : !usual->kind && !usual->first && !usual->second;
    if (!is_sound || !isfinite(usual->first) || !isfinite(usual->second))
        return FAIL(why,
                    "the usual values of %s are neither normal(mean, deviation) nor "
                    "uniform(low, high)",
                    input->name);
    if (!(values->low <= values->high))
        return FAIL(why, "the `low` of %s is above its `high`", input->name);
    return values->largest >= 0 || FAIL(why, "the `largest` of %s is negative", input->name);
}

static bool check_patterns(const opvet_operator *op, cause *why) {
    for (int i = 0; i < tables_patterns(op); i++) {
        const char *name = op->patterns[i].name;
        bool is_taken = pattern_find(name);
        for (int j = 0; j < i; j++) is_taken |= strcmp(op->patterns[j].name, name) == 0;
        if (is_taken) return FAIL(why, "there is another pattern called '%s'", name);
        if (!supply_base_pattern(op, name))
            return FAIL(why, "the pattern '%s' has no base that opvet knows", name);
    }
    return true;
}

static bool check_timed_shapes(const opvet_operator *op, cause *why) {
    arena scratch = {0};
    strings entries = {0};
    form parsed;
    bool ok = true;
    for (size_t i = 0; ok && op->timed_shapes && op->timed_shapes[i]; i++)
        ok = words_split_list(&scratch, op->timed_shapes[i], &entries, why);
    for (size_t i = 0; ok && i < entries.count; i++)
        ok = case_parse_form(entries.items[i], &parsed, why);
    arena_free(&scratch);
    return ok || FAIL_IN(why, "`timed_shapes`");
}

static bool check_kernel(const opvet_kernel *kernel, const opvet_operator *op, cause *why) {
    for (int i = 0; i < tables_dtypes(kernel->dtypes); i++)
        if (!tables_has_dtype(op->dtypes, kernel->dtypes[i]))
            return FAIL(why, "%s does not take %s, so this would never run", op->name,
                        dtype_name(kernel->dtypes[i]));
    return CHECK_END(kernel->dtypes, tables_dtypes(kernel->dtypes), "dtypes", why);
}

static const char *device_of(const opvet_kernel *kernel) {
    return kernel->device ? kernel->device : "";
}

static bool clash(const opvet_kernel *a, const opvet_kernel *b) {
    if (strcmp(a->op, b->op) != 0 || strcmp(a->variant, b->variant) != 0 ||
        strcmp(device_of(a), device_of(b)) != 0)
        return false;
    bool shares_dtype = !a->dtypes[0] || !b->dtypes[0];
    for (int i = 0; i < tables_dtypes(a->dtypes); i++)
        shares_dtype |= tables_has_dtype(b->dtypes, a->dtypes[i]);
    return shares_dtype;
}

static bool check_unique(const registry *plugins, const kernel_entry *entry, cause *why) {
    for (const kernel_entry *other = plugins->kernels; other < entry; other++)
        if (clash(&other->kernel, &entry->kernel))
            return FAIL(why, "%s has one of that name already", other->from->path);
    return true;
}

static bool check_ends(const opvet_operator *op, cause *why) {
    return CHECK_END(op->dtypes, tables_dtypes(op->dtypes), "dtypes", why) &&
           CHECK_END(op->inputs, tables_inputs(op), "inputs", why) &&
           CHECK_END(op->outputs, tables_outputs(op), "outputs", why) &&
           CHECK_END(op->attributes, tables_attributes(op), "attributes", why) &&
           CHECK_END(op->patterns, tables_patterns(op), "patterns", why);
}

bool sanity_check(const registry *plugins, const opvet_operator *op, cause *why) {
    if (!op->summary || !*op->summary || strchr(op->summary, '\n'))
        return FAIL(why, "it needs a `summary` of one line, for opvet list");
    if (op->release && !op->prepare) return FAIL(why, "it has a `release` but no `prepare`");
    bool ok = check_ends(op, why) && check_dtypes(op->dtypes, why) && check_patterns(op, why) &&
              check_timed_shapes(op, why);
    for (int i = 0; ok && i < tables_inputs(op); i++) ok = check_values(&op->inputs[i], why);
    for (size_t i = 0; ok && i < plugins->kernel_count; i++) {
        const kernel_entry *entry = &plugins->kernels[i];
        if (strcmp(entry->kernel.op, op->name) != 0) continue;
        ok = (check_kernel(&entry->kernel, op, why) && check_unique(plugins, entry, why)) ||
             FAIL_IN(why, "%s: the variant %s", entry->from->path, entry->kernel.variant);
    }
    return ok;
}
