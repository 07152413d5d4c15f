#include "plan/user_call.h"

#include <ctype.h>
#include <string.h>

#include "base/words.h"
#include "plan/geometry.h"
#include "plan/parameters.h"

static bool is_identifier_part(char c) { return isalnum((unsigned char)c) || c == '_'; }

static bool check_identifier(const char *name, cause *why) {
    const char *end = name;
    while (is_identifier_part(*end)) end++;
    return (!*end && !isdigit((unsigned char)*name)) || FAIL(why, "'%s' is no name in C", name);
}

static void mark_attributes(subject *bound, uint64_t named, bool reaches_kernel) {
    for (int32_t i = 0; i < bound->attribute_count; i++) {
        bool is_whole = named >> i & 1, by_entries = named >> (EXPR_MAX_VARIABLES + i) & 1;
        if (!is_whole && !by_entries) continue;
        bound->attributes[i].needs_number |= is_whole;
        bound->attributes[i].needs_list |= by_entries;
        bound->attributes[i].is_free |= reaches_kernel;
    }
}

/* A buffer's length may name the buffers before it. */
static bool bind_buffers(arena *owner, subject *bound, expr_names *names, cause *why) {
    const members *buffers = &bound->test->buffers;
    for (size_t i = 0; i < buffers->count; i++) {
        const member *key = &buffers->items[i];
        tensor_rule rule = {key->name, key->dtype, .start = START_POISONED};
        bool ok = (i < MAX_BUFFERS || FAIL(why, "a test has at most %d buffers", MAX_BUFFERS)) &&
                  (strings_find(&names->tensors, key->name) < 0 ||
                   FAIL(why, "%s has a tensor of that name", bound->op->name)) &&
                  check_identifier(key->name, why) &&
                  expr_parse(owner, key->text, names, &rule.length, why);
        if (!ok) return setting_blame(key->from, why);
        mark_attributes(bound, expr_variables(rule.length), false);
        bound->tensors[bound->tensor_count++] = rule;
        strings_add(owner, &names->tensors, key->name);
    }
    return true;
}

static bool bind_starts_and_layouts(subject *bound, cause *why) {
    const test *asked = bound->test;
    int32_t at;
    for (size_t i = 0; i < asked->inits.count; i++) {
        const member *key = &asked->inits.items[i], source = {key->text, key->from};
        int32_t start = START_ZEROED;
        if (!subject_find_tensor(bound, key, bound->input_count, bound->tensor_count, &at, why) ||
            (strcmp(key->text, "0") != 0 &&
             !subject_find_tensor(bound, &source, 0, bound->input_count, &start, why)))
            return false;
        bound->tensors[at].start = start;
    }
    for (size_t i = 0; i < asked->layouts.count; i++) {
        const member *key = &asked->layouts.items[i];
        if (!subject_find_tensor(bound, key, 0, bound->tensor_count, &at, why)) return false;
        bound->tensors[at].column_major = key->column_major;
    }
    return true;
}

static bool bind_macros(arena *owner, subject *bound, const expr_names *names, cause *why) {
    const members *defines = &bound->test->defines;
    bound->macros = arena_new(owner, defines->count, sizeof *bound->macros);
    for (size_t i = 0; i < defines->count; i++) {
        macro *each = &bound->macros[i];
        each->setting = &defines->items[i];
        bool ok = (bound->test->sources.count || FAIL(why, "there is no `source` to build")) &&
                  check_identifier(each->setting->name, why) &&
                  expr_parse(owner, each->setting->text, names, &each->value, why);
        if (!ok) return setting_blame(each->setting->from, why);
        mark_attributes(bound, expr_variables(each->value), true);
    }
    return true;
}

static bool names_stride(const char *source, const char *tensor) {
    for (const char *at = source; (at = strstr(at, tensor)); at++)
        if ((at == source || !is_identifier_part(at[-1])) &&
            strncmp(at + strlen(tensor), ".stride", 7) == 0)
            return true;
    return false;
}

/* A kernel that is told the strides of some tensors can't know those of the others. */
static void choose_strided(subject *bound) {
    int32_t count = bound->input_count + bound->output_count;
    uint32_t named = 0;
    for (int32_t i = 0; i < count; i++) {
        const char *name = bound->tensors[i].name;
        bool is_named = names_stride(bound->test->call, name);
        for (size_t j = 0; j < bound->test->defines.count; j++)
            is_named |= names_stride(bound->test->defines.items[j].text, name);
        named |= (uint32_t)is_named << i;
    }
    for (int32_t i = 0; named && i < count; i++) bound->tensors[i].may_stride = named >> i & 1;
}

static bool check_call(const subject *bound, cause *why) {
    const call *parsed = &bound->call;
    int32_t outputs_end = bound->input_count + bound->output_count;
    if (parsed->result >= 0 &&
        (parsed->result < bound->input_count || parsed->result >= outputs_end))
        return FAIL(why, "%s is no output of %s, so it can't take the result",
                    bound->tensors[parsed->result].name, bound->op->name);
    for (int32_t i = bound->input_count; i < outputs_end; i++)
        if (!(parsed->passed >> i & 1))
            return FAIL(why, "the kernel can't write %s: pass it, or start with `%s = `",
                        bound->tensors[i].name, bound->tensors[i].name);
    return true;
}

bool user_call_bind(arena *owner, subject *bound, cause *why) {
    const test *asked = bound->test;
    expr_names names = {0};
    for (int32_t i = 0; i < bound->tensor_count; i++)
        strings_add(owner, &names.tensors, bound->tensors[i].name);
    for (int32_t i = 0; i < bound->attribute_count; i++) {
        const opvet_attribute *each = &bound->op->attributes[i];
        strings_add(owner, &names.variables, each->name);
        if (each->type == OPVET_ATTRIBUTE_WORD && each->sweep &&
            !words_split_list(owner, each->sweep, &names.choices[i], why))
            return false;
    }
    if (!parameters_bind(owner, bound, &names, why)) return false;
    if (asked->requirement) {
        if (!expr_parse(owner, asked->requirement, &names, &bound->requirement, why))
            return test_blame(asked, "requires", why);
        mark_attributes(bound, expr_variables(bound->requirement), false);
    }
    if (!asked->call) return true;
    if (!bind_buffers(owner, bound, &names, why) || !bind_starts_and_layouts(bound, why) ||
        !bind_macros(owner, bound, &names, why))
        return false;
    if (!call_parse(owner, asked->call, &names, &bound->call, why) || !check_call(bound, why))
        return test_blame(asked, "call", why);
    uint64_t in_sizes;
    if (!geometry_parse(owner, &names, bound, &in_sizes, why)) return false;
    mark_attributes(bound, in_sizes, false);
    mark_attributes(bound, bound->call.variables, true);
    choose_strided(bound);
    return true;
}
