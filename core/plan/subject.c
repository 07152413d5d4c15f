#include "plan/subject.h"

#include <ctype.h>
#include <string.h>

#include "base/nearest.h"
#include "base/words.h"
#include "model/tables.h"
#include "model/value.h"
#include "plan/user_call.h"

bool subject_find_tensor(const subject *bound, const member *key, int32_t first, int32_t end,
                         int32_t *found, cause *why) {
    nearest search = {.word = key->name};
    for (*found = first; *found < end; ++*found)
        if (strcmp(bound->tensors[*found].name, key->name) == 0) return true;
    for (int32_t i = first; i < end; i++) nearest_offer(&search, bound->tensors[i].name);
    const char *kind = first > 0 ? "output" : end == bound->input_count ? "input" : "tensor";
    cause_write(why, "%s has no %s '%s'", bound->op->name, kind, key->name);
    nearest_suggest(&search, why);
    return setting_blame(key->from, why);
}

bool subject_find_attribute(const subject *bound, const char *name, int32_t *found, cause *why) {
    nearest search = {.word = name};
    for (*found = 0; *found < bound->attribute_count; ++*found)
        if (strcmp(bound->op->attributes[*found].name, name) == 0) return true;
    for (int32_t i = 0; i < bound->attribute_count; i++)
        nearest_offer(&search, bound->op->attributes[i].name);
    cause_write(why, "%s has no attribute '%s'", bound->op->name, name);
    nearest_suggest(&search, why);
    return false;
}

static bool fail_dtype(const opvet_operator *op, opvet_dtype dtype, cause *why) {
    cause_write(why, "%s does not take %s", op->name, dtype_name(dtype));
    for (int i = 0; i < tables_dtypes(op->dtypes); i++)
        cause_append(why, "%s%s", i ? ", " : "; it takes ", dtype_name(op->dtypes[i]));
    return false;
}

/* The files of the inputs that have the case's dtype must agree on it. */
static bool dtype_of_files(const test *asked, const opvet_operator *op, opvet_dtype *dtype,
                           cause *why) {
    for (size_t i = 0; i < asked->inputs.count; i++) {
        const member *input = &asked->inputs.items[i];
        bool has_own = false;
        for (int j = 0; j < tables_inputs(op); j++)
            has_own |= op->inputs[j].dtype && strcmp(op->inputs[j].name, input->name) == 0;
        for (size_t j = 0; j < asked->own_dtypes.count; j++)
            has_own |= strcmp(asked->own_dtypes.items[j].name, input->name) == 0;
        if (!input->text || has_own) continue;
        npy_header header;
        bool ok = npy_read_header(input->text, &header, why) &&
                  (tables_has_dtype(op->dtypes, header.dtype) || fail_dtype(op, header.dtype, why));
        if (ok && *dtype && *dtype != header.dtype)
            ok = FAIL(why, "it holds %s and another input %s; say which with `dtype`",
                      dtype_name(header.dtype), dtype_name(*dtype));
        if (!ok) return setting_blame(input->from, why);
        *dtype = header.dtype;
    }
    return true;
}

bool subject_dtypes(const test *asked, const opvet_operator *op, dtypes *found, cause *why) {
    *found = asked->dtypes;
    for (int i = 0; i < tables_dtypes(found->items); i++)
        if (!tables_has_dtype(op->dtypes, found->items[i]))
            return fail_dtype(op, found->items[i], why) || test_blame(asked, "dtype", why);
    if (found->items[0]) return true;
    if (asked->call) {
        cause_write(why, "a call must name its dtype: add `dtype = float32` or the like");
        return test_blame(asked, "call", why);
    }
    if (!dtype_of_files(asked, op, &found->items[0], why)) return false;
    if (!found->items[0]) memcpy(found->items, op->dtypes, sizeof found->items);
    return true;
}

static bool read_values(arena *owner, const opvet_attribute *attribute, const strings *written,
                        value_list *values, cause *why) {
    for (size_t i = 0; i < written->count; i++) {
        opvet_value *value = ARENA_PUSH(owner, values->items, values->count);
        if (!value_parse(written->items[i], value, why) || !value_conform(attribute, value, why))
            return false;
    }
    return true;
}

/* "0,5" is one number in half the world and two in the other. */
static bool check_commas(const opvet_attribute *attribute, const char *written, cause *why) {
    if (attribute->type != OPVET_ATTRIBUTE_REAL || strchr(written, '.')) return true;
    for (const char *comma = written; (comma = strchr(comma + 1, ','));)
        if (isdigit((unsigned char)comma[-1]) && isdigit((unsigned char)comma[1]))
            return FAIL(why,
                        "'%s' may have a decimal comma; write a point, or a space after each "
                        "comma of a list",
                        written);
    return true;
}

static bool bind_attributes(arena *owner, subject *bound, cause *why) {
    for (int32_t i = 0; i < bound->attribute_count; i++) {
        const opvet_attribute *attribute = &bound->op->attributes[i];
        attribute_rule *rule = &bound->attributes[i];
        strings sweep = {0};
        rule->is_free = !bound->test->call;
        if (!value_parse(attribute->fallback, &rule->fallback, why) ||
            !value_conform(attribute, &rule->fallback, why) ||
            !words_split_list(owner, attribute->sweep ? attribute->sweep : "", &sweep, why) ||
            !read_values(owner, attribute, &sweep, &rule->sweep, why))
            return FAIL_IN(why, "the plugin of %s: attribute %s", bound->op->name, attribute->name);
    }
    for (size_t i = 0; i < bound->test->attributes.count; i++) {
        const member *key = &bound->test->attributes.items[i];
        int32_t at;
        if (!subject_find_attribute(bound, key->name, &at, why) ||
            !check_commas(&bound->op->attributes[at], key->from->value, why) ||
            !read_values(owner, &bound->op->attributes[at], &key->items,
                         &bound->attributes[at].given, why))
            return setting_blame(key->from, why);
    }
    return true;
}

static bool bind_inputs(subject *bound, cause *why) {
    const test *asked = bound->test;
    int32_t at;
    for (size_t i = 0; i < asked->inputs.count; i++) {
        const member *key = &asked->inputs.items[i];
        if (!subject_find_tensor(bound, key, 0, bound->input_count, &at, why)) return false;
        input_source *source = &bound->sources[at];
        source->file = key->text;
        source->distribution = key->distribution;
        bound->given_inputs++;
        if (source->file && !npy_read_header(source->file, &source->header, why))
            return setting_blame(key->from, why);
    }
    for (size_t i = 0; i < asked->domains.count; i++) {
        const member *key = &asked->domains.items[i];
        if (!subject_find_tensor(bound, key, 0, bound->input_count, &at, why)) return false;
        bound->sources[at].has_domain = true;
        bound->sources[at].low = key->low;
        bound->sources[at].high = key->high;
    }
    return true;
}

/* For a case of integers, whose other tensors may be floats. */
static bool floats_are_wide(const subject *bound) {
    bool any = false;
    for (int32_t i = 0; i < bound->tensor_count; i++) {
        int32_t output = i - bound->input_count;
        opvet_dtype dtype = bound->tensors[i].dtype;
        if (!dtype) dtype = (output < 0 ? bound->op->inputs[i] : bound->op->outputs[output]).dtype;
        if (dtype != OPVET_FLOAT64 && opvet_dtype_is_float(dtype)) return false;
        any |= dtype == OPVET_FLOAT64;
    }
    return any;
}

static bool bind_dtypes(subject *bound, cause *why) {
    const test *asked = bound->test;
    bool is_wide = bound->dtype == OPVET_FLOAT64;
    for (size_t i = 0; i < asked->own_dtypes.count; i++) {
        const member *key = &asked->own_dtypes.items[i];
        int32_t at;
        if (!subject_find_tensor(bound, key, 0, bound->tensor_count, &at, why)) return false;
        bound->tensors[at].dtype = key->dtype;
        if (at >= bound->input_count) is_wide = key->dtype == OPVET_FLOAT64 && is_wide;
    }
    if (!opvet_dtype_is_float(bound->dtype)) is_wide = floats_are_wide(bound);
    const float_format *usual = dtype_find(is_wide ? OPVET_FLOAT64 : OPVET_FLOAT32)->format;
    bound->compute = asked->compute ? asked->compute : usual;
    bound->accumulate = asked->accumulate ? asked->accumulate : usual;
    return true;
}

bool subject_bind(arena *owner, const test *asked, const opvet_host *services,
                  const opvet_operator *op, opvet_dtype dtype, subject *bound, cause *why) {
    *bound = (subject){asked, services, op, dtype, tables_inputs(op), tables_outputs(op)};
    bound->tensor_count = bound->input_count + bound->output_count;
    bound->attribute_count = tables_attributes(op);
    for (int32_t i = 0; i < bound->tensor_count; i++) {
        int32_t output = i - bound->input_count;
        const char *name = output < 0 ? op->inputs[i].name : op->outputs[output].name;
        bound->tensors[i] = (tensor_rule){name, .may_stride = true, .start = START_POISONED};
    }
    return bind_attributes(owner, bound, why) && bind_inputs(bound, why) &&
           bind_dtypes(bound, why) && user_call_bind(owner, bound, why);
}
