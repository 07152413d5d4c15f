#include "plan/parameters.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "model/tables.h"
#include "model/value.h"

/* Anything but a number serves as a macro only; an expression that names it says so. */
static opvet_value value_of(const char *written) {
    char *end;
    errno = 0;
    int64_t integer = strtoll(written, &end, 0);
    if (!*end && !errno) return value_of_integer(integer);
    opvet_value parsed;
    cause ignored;
    return value_parse(written, &parsed, &ignored) ? parsed : (opvet_value){OPVET_VALUE_WORD};
}

static bool check_name(const subject *bound, const expr_names *names, const char *name,
                       cause *why) {
    const members *defines = &bound->test->defines;
    for (size_t i = 0; i < defines->count; i++)
        if (strcmp(defines->items[i].name, name) == 0)
            return FAIL(why, "define.%s sets that macro too", name);
    return (strings_find(&names->tensors, name) < 0 && strings_find(&names->variables, name) < 0) ||
           FAIL(why, "%s has a tensor or an attribute of that name", bound->op->name);
}

bool parameters_bind(arena *owner, subject *bound, expr_names *names, cause *why) {
    const members *keys = &bound->test->tunes;
    for (size_t i = 0; i < keys->count; i++) {
        const member *key = &keys->items[i];
        if (!(i < OPVET_MAX_PARAMETERS ||
              FAIL(why, "a test has at most %d parameters", OPVET_MAX_PARAMETERS)) ||
            !check_name(bound, names, key->name, why))
            return setting_blame(key->from, why);
        strings_add(owner, &names->variables, key->name);
        bound->parameters[i] = (parameter){key->items.items[0], value_of(key->items.items[0])};
    }
    return true;
}

static bool check_key(const subject *bound, const member *key, cause *why) {
    for (size_t i = 0; i < key->items.count; i++)
        if (value_of(key->items.items[i]).kind != OPVET_VALUE_INTEGER)
            return FAIL(why, "'%s' is no integer, as a plugin's parameter must be",
                        key->items.items[i]);
    nearest search = {.word = key->name};
    for (size_t i = 0; i < bound->variant_count; i++) {
        const opvet_parameter *declared = bound->variants[i].entry->kernel.parameters;
        for (int j = 0; j < tables_parameters(declared); j++) {
            if (strcmp(declared[j].name, key->name) == 0) return true;
            nearest_offer(&search, declared[j].name);
        }
    }
    cause_write(why, "no kernel of %s has the parameter '%s'", bound->op->name, key->name);
    nearest_suggest(&search, why);
    return false;
}

bool parameters_check_variants(const subject *bound, cause *why) {
    const members *keys = &bound->test->tunes;
    for (size_t i = 0; bound->variant_count && i < keys->count; i++)
        if (!check_key(bound, &keys->items[i], why)) return setting_blame(keys->items[i].from, why);
    return true;
}

void parameters_choose(arena *owner, subject *bound, const strings *values) {
    for (size_t i = 0; i < size_min(values->count, bound->test->tunes.count); i++)
        if (strcmp(bound->parameters[i].text, values->items[i]) != 0)
            bound->parameters[i] =
                (parameter){arena_copy(owner, values->items[i]), value_of(values->items[i])};
}

void parameters_for_kernel(const subject *bound, const opvet_kernel *kernel,
                           int64_t values[OPVET_MAX_PARAMETERS]) {
    const members *keys = &bound->test->tunes;
    for (int i = 0; i < tables_parameters(kernel->parameters); i++) {
        values[i] = strtoll(kernel->parameters[i].values, NULL, 0);
        for (size_t j = 0; j < keys->count; j++)
            if (strcmp(keys->items[j].name, kernel->parameters[i].name) == 0)
                values[i] = bound->parameters[j].value.integer;
    }
}

const variant *parameters_variant(const subject *bound) {
    for (size_t i = bound->variant_count; i-- > 0;) {
        const kernel_entry *entry = bound->variants[i].entry;
        if (entry && tables_parameters(entry->kernel.parameters)) return &bound->variants[i];
    }
    return &bound->variants[bound->variant_count - 1];
}
