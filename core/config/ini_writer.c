#include "config/ini_writer.h"

#include <string.h>

#include "base/file.h"
#include "base/words.h"
#include "config/keys.h"

static const char *const OF_SEARCH[] = {"budget", "trials", "strategy", "xfail"};

/* In quotes, if it holds one of `special`. */
static bool add_word(const char *word, const char *special, text *out, cause *why) {
    bool needs_quotes =
        strpbrk(word, special) || strpbrk(word, ";#") || !*word || path_ends_with(word, ",");
    const char *quote = !needs_quotes ? "" : strchr(word, '"') ? "'" : "\"";
    if (strpbrk(word, "\r\n") || strstr(word, "${") || (*quote && strchr(word, *quote)))
        return FAIL(why, "an INI file can't hold '%s'", word);
    text_add_format(out, "%s%s%s", quote, word, quote);
    return true;
}

static bool add_words(const strings *words, const char *between, text *out, cause *why) {
    for (size_t i = 0; i < words->count; i++) {
        if (i) text_add(out, between);
        if (!add_word(words->items[i], *between == ',' ? ",()[]\"'" : " \t\"'", out, why))
            return false;
    }
    return true;
}

/* Quotes around a whole value are dropped before it is split, so a lone word gets more. */
static bool add_flags(const strings *flags, text *out, cause *why) {
    if (!add_words(flags, " ", out, why)) return false;
    if (flags->count == 1 && strchr("\"'", out->data[out->length - 1])) text_add(out, "''");
    return true;
}

static bool is_list(const key *row) {
    return row->read == read_shapes || row->read == read_labels || row->read == read_supports ||
           row->read == read_member_values || row->read == read_expressions;
}

/* A flag that is given twice adds to a list, and else replaces the value. */
static const char *as_written(ini_writer *self, const settings *all, const setting *first) {
    const char *value = NULL;
    for (const setting *item = first; item < all->items + all->count; item++) {
        if (strcmp(item->key, first->key) != 0) continue;
        const char *more = words_trim(&self->memory, item->value, strlen(item->value));
        value = value && is_list(keys_of(first))
                    ? arena_format(&self->memory, "%s, %s", value, more)
                    : more;
    }
    return value;
}

/* A flag's list has none, and in a file 1,500 would be refused. */
static const char *with_spaces(ini_writer *self, const char *list) {
    strings items = {0};
    cause ignored; /* it has been read before */
    words_split_list(&self->memory, list, &items, &ignored);
    const char *spaced = "";
    for (size_t i = 0; i < items.count; i++)
        spaced = arena_format(&self->memory, "%s%s%s", spaced, i ? ", " : "", items.items[i]);
    return spaced;
}

/* Paths are taken as they were read, and so are absolute. */
static bool add_value(ini_writer *self, const test *merged, const setting *item, cause *why) {
    const key *row = keys_of(item);
    const void *field = (const char *)merged + row->offset;
    text *out = &self->sections;
    if (row->read == read_paths) return add_words(field, ", ", out, why);
    if (row->read == read_compiler_flags) return add_flags(field, out, why);
    const char *value = row->read == read_library ? merged->library : NULL;
    for (size_t i = 0; row->read == read_member_input && i < merged->inputs.count; i++)
        if (merged->inputs.items[i].from == item) value = merged->inputs.items[i].text;
    if (!value) value = as_written(self, &merged->settings, item);
    if (row->read == read_shapes || row->read == read_member_values)
        value = with_spaces(self, value);
    return !*value || add_word(value, "", out, why);
}

static bool add_keys(ini_writer *self, const test *merged, unsigned scope, cause *why) {
    const settings *all = &merged->settings;
    for (const setting *item = all->items; item < all->items + all->count; item++) {
        bool is_wanted = keys_of(item)->scopes & scope && settings_find(all, item->key) == item;
        for (size_t i = 0; i < COUNT_OF(OF_SEARCH); i++)
            is_wanted &= strcmp(item->key, OF_SEARCH[i]) != 0;
        if (!is_wanted) continue;
        text_add_format(&self->sections, "%s = ", item->key);
        if (!add_value(self, merged, item, why)) return false;
        text_add(&self->sections, "\n");
    }
    return true;
}

static bool add_once(ini_writer *self, strings *list, const char *name) {
    if (strings_find(list, name) >= 0) return false;
    strings_add(&self->memory, list, arena_copy(&self->memory, name));
    return true;
}

static bool add_device(ini_writer *self, const test *merged, cause *why) {
    const char *name = merged->devices.items[0];
    size_t keys = 0;
    for (size_t i = 0; i < merged->settings.count; i++)
        keys += !!(keys_of(&merged->settings.items[i])->scopes & SCOPE_DEVICE);
    bool is_plain = keys == 1 && strcmp(merged->device.type, name) == 0;
    if (is_plain || !add_once(self, &self->devices, name)) return true;
    text_add_format(&self->sections, "\n[device %s]\n", name);
    return add_keys(self, merged, SCOPE_DEVICE, why);
}

static bool add_test(ini_writer *self, const char *name, const test *merged, cause *why) {
    const char *unique = name;
    for (size_t number = 2; !add_once(self, &self->tests, unique); number++)
        unique = arena_format(&self->memory, "%s-%zu", name, number);
    text_add(&self->sections, "\n[test ");
    if (!add_word(unique, "", &self->sections, why)) return false;
    text_add(&self->sections, "]\n");
    return add_keys(self, merged, SCOPE_TEST, why);
}

bool ini_writer_add(ini_writer *self, const suite *from, const char *name, const test *merged,
                    const strings *plugins, cause *why) {
    for (size_t i = 0; i < plugins->count; i++)
        if (!file_is_same(path_directory(&self->memory, plugins->items[i]),
                          from->installed_plugins))
            add_once(self, &self->plugins, plugins->items[i]);
    if (!add_device(self, merged, why)) return false;
    size_t length = self->sections.length;
    if (add_test(self, name, merged, why)) return true;
    text_truncate(&self->sections, length);
    return false;
}

bool ini_writer_save(const ini_writer *self, const char *path, cause *why) {
    text whole = {0};
    text_add(&whole, "; The fastest sound parameters that `opvet tune` found.\n");
    if (self->plugins.count) text_add(&whole, "\n[run]\nplugin_path = ");
    bool ok = add_words(&self->plugins, ", ", &whole, why);
    if (self->plugins.count) text_add(&whole, "\n");
    text_add(&whole, text_string(&self->sections));
    ok = ok && file_replace(path, &(file_part){whole.data, whole.length}, 1, why);
    text_free(&whole);
    return ok;
}

void ini_writer_free(ini_writer *self) {
    text_free(&self->sections);
    arena_free(&self->memory);
}
