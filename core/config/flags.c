#include "config/flags.h"

#include <string.h>

#include "config/keys.h"
#include "model/value.h"

static bool is_family(arena *owner, const char *name) {
    const key *row;
    const char *spelling;
    cause ignored;
    return !strchr(name, '.') && keys_find(owner, arena_format(owner, "%s.x", name), SCOPE_FLAG,
                                           &row, &spelling, &ignored);
}

/* Reads the flag at **words and leaves *words on the last word that it took. */
static bool parse_flag(arena *owner, const char *const **words, setting *flag, cause *why) {
    char *attached = arena_copy(owner, **words + 2);
    const char *name = strsep(&attached, "="), *next = (*words)[1];
    if (next && strncmp(next, "--", 2) == 0) next = NULL;
    const char *value = attached ? attached : next;
    size_t member_length = value ? strcspn(value, "=") : 0;
    if (value && value[member_length] && is_family(owner, name)) {
        name = arena_format(owner, "%s.%.*s", name, (int)member_length, value);
        value += member_length + 1;
    }
    const key *row;
    if (!keys_find(owner, name, SCOPE_FLAG, &row, &flag->key, why)) {
        if (is_family(owner, name)) cause_write(why, "write it as --%s NAME=VALUE", name);
        return false;
    }
    bool truth;
    if (row->traits & KEY_SWITCH && !attached && !(next && value_parse_bool(next, &truth, why))) {
        flag->value = "true";
        return true;
    }
    if (!value) return FAIL(why, "--%s needs a value: %s", name, row->hint);
    *words += !attached;
    flag->value = value;
    return true;
}

bool flags_parse(arena *owner, const char *const *words, settings *flags, strings *operands,
                 cause *why) {
    for (; *words && strcmp(*words, "--") != 0; words++) {
        if (strncmp(*words, "--", 2) == 0) {
            setting flag = {0};
            if (!parse_flag(owner, &words, &flag, why)) return false;
            settings_add(owner, flags, flag);
        } else if (**words == '-') {
            return FAIL(why, "unknown flag '%s': flags start with two dashes; see opvet --help",
                        *words);
        } else {
            strings_add(owner, operands, *words);
        }
    }
    if (*words) strings_add_all(owner, operands, words + 1);
    test unused;
    return keys_read(owner, flags, &unused, why);
}
