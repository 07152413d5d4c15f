#include "config/ini_file.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/words.h"
#include "config/keys.h"
#include "model/case.h"

enum { LARGEST_FILE = 64 << 20 };

/* inih tells keys from comments and from junk. But it cuts long lines and section names, hides
 * empty sections and joins indented lines, so next_line() feeds it and keeps each whole line here.
 */
typedef struct parser {
    arena *owner;
    ini_file *file;
    char *rest;
    const char *line;
    place at;
    bool awaits_key;  /* inih has a line that must come back as a key */
    settings *target; /* of the current section */
    unsigned scope;
    bool failed;
    cause *why;
} parser;

/* A comment starts at ; or # after a space, outside quotes that close. */
static void cut_comment(char *line) {
    for (char *at = line; *at; at++) {
        bool starts_word = at == line || isspace((unsigned char)at[-1]);
        bool may_quote = starts_word || strchr("=,", at[-1]);
        char *closing = may_quote && strchr("\"'", *at) ? strchr(at + 1, *at) : NULL;
        if (closing) at = closing;
        if ((*at == ';' || *at == '#') && (starts_word || (at[-1] == ']' && *line == '['))) {
            *at = '\0';
            break;
        }
    }
    for (char *end = strchr(line, '\0'); end > line && isspace((unsigned char)end[-1]);) *--end = 0;
}

static bool open_section(parser *self) {
    static const char *const kinds[] = {"run", "defaults", "device", "tolerance", "test", NULL};
    static const unsigned scopes[] = {SCOPE_RUN, SCOPE_TEST, SCOPE_DEVICE, SCOPE_TOLERANCE,
                                      SCOPE_TEST};
    size_t length = strlen(self->line);
    if (self->line[length - 1] != ']') return FAIL(self->why, "a section's line must end with ]");
    char *name = words_trim(self->owner, self->line + 1, length - 2);
    const char *written = strsep(&name, " \t");
    int kind;
    if (!words_choose(written, kinds, "section", &kind, self->why)) return false;
    self->scope = scopes[kind];
    if (kind == SECTION_RUN || kind == SECTION_DEFAULTS) {
        self->target = kind == SECTION_RUN ? &self->file->run : &self->file->defaults;
        return !name || FAIL(self->why, "[%s] takes no name", kinds[kind]);
    }
    const char *trimmed = name ? words_trim(self->owner, name, strlen(name)) : "";
    if (!*trimmed && kind != SECTION_TOLERANCE)
        return FAIL(self->why, "the section needs a name, as in [%s NAME]", kinds[kind]);
    section *added = ARENA_PUSH(self->owner, self->file->sections, self->file->section_count);
    *added = (section){(section_kind)kind, trimmed, self->at};
    self->target = &added->settings;
    return kind != SECTION_DEVICE || case_check_label("a device", trimmed, self->why);
}

/* Text pasted from a web page has no-break spaces where it seems to have spaces. */
static void mend_spaces(char *line) {
    char *kept = line;
    for (; *line; line++) {
        bool is_no_break = line[0] == '\xc2' && line[1] == '\xa0';
        line += is_no_break;
        *kept++ = (char)(is_no_break ? ' ' : *line);
    }
    *kept = '\0';
}

static char *next_line(char *buffer, int size, void *context) {
    parser *self = context;
    if (self->awaits_key && !self->failed) {
        cause_write(self->why, "'%.60s' is neither `key = value` nor a [section]", self->line);
        self->failed = true;
    }
    if (self->failed || !self->rest) return NULL;
    char *line = self->rest, *end = line + strcspn(line, "\r\n");
    self->rest = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
    *end = '\0';
    self->at.line++;
    mend_spaces(line);
    while (isspace((unsigned char)*line)) line++;
    cut_comment(line);
    self->line = line;
    self->failed = *line == '[' && !open_section(self);
    self->awaits_key = *line && *line != '[';
    /* Some builds of inih take a full buffer for half a line, and ask for the rest. */
    snprintf(buffer, (size_t)size - 1, "%s", self->awaits_key ? line : "");
    return buffer;
}

static bool expand_variables(parser *self, const char *value, text *expanded) {
    for (const char *start; (start = strstr(value, "${"));) {
        const char *end = strchr(start, '}');
        if (!end) return FAIL(self->why, "a ${ is not closed");
        const char *name = arena_copy_part(self->owner, start + 2, (size_t)(end - start - 2));
        const char *found = getenv(name);
        if (!found) return FAIL(self->why, "the environment variable %s is not set", name);
        text_add_bytes(expanded, value, (size_t)(start - value));
        text_add(expanded, found);
        value = end + 1;
    }
    text_add(expanded, value);
    return true;
}

static const char *without_last_comma(arena *owner, const char *value) {
    return path_ends_with(value, ",") ? arena_copy_part(owner, value, strlen(value) - 1) : value;
}

static bool add_key(parser *self, const char *name) {
    if (!self->target) return FAIL(self->why, "'%s' comes before any [section]", name);
    const key *row;
    setting item = {.at = self->at};
    if (!keys_find(self->owner, name, self->scope, &row, &item.key, self->why)) return false;
    const setting *earlier = settings_find(self->target, item.key);
    if (earlier)
        return FAIL(self->why, "repeated key '%s': line %d has it too", item.key, earlier->at.line);
    const char *value = self->line + strcspn(self->line, "=:") + 1;
    value += strspn(value, " \t");
    text expanded = {0};
    bool ok = expand_variables(self, without_last_comma(self->owner, value), &expanded);
    item.value = arena_copy(self->owner, text_string(&expanded));
    text_free(&expanded);
    settings_add(self->owner, self->target, item);
    return ok;
}

static int take_key(void *context, const char *in_section, const char *name, const char *value) {
    (void)in_section, (void)value;
    parser *self = context;
    self->awaits_key = false;
    self->failed = !add_key(self, name);
    return !self->failed;
}

static bool check_values(const settings *list, cause *why) {
    arena scratch = {0};
    test unused;
    bool ok = keys_read(&scratch, list, &unused, why);
    arena_free(&scratch);
    return ok;
}

static bool parse(arena *owner, const char *path, text *contents, ini_file *read, cause *why) {
    if (strlen(text_string(contents)) != contents->length)
        return FAIL(why, "%s:1: the file has NUL bytes, as UTF-16 does; save it as UTF-8", path);
    parser self = {.owner = owner, .file = read, .rest = contents->data, .at = {path}, .why = why};
    if (self.rest && strncmp(self.rest, "\xef\xbb\xbf", 3) == 0) self.rest += 3;
    int bad_line = ini_parse_stream(next_line, &self, take_key, &self);
    if (!self.failed && bad_line) cause_write(why, "the file can't be parsed");
    if (self.failed || bad_line) return place_blame(self.at, why);
    bool ok = check_values(&read->run, why) && check_values(&read->defaults, why);
    for (size_t i = 0; ok && i < read->section_count; i++)
        ok = check_values(&read->sections[i].settings, why);
    return ok;
}

bool ini_file_read(arena *owner, const char *path, ini_file *read, cause *why) {
    text contents = {0};
    *read = (ini_file){0};
    bool ok =
        file_read(path, LARGEST_FILE, &contents, why) && parse(owner, path, &contents, read, why);
    text_free(&contents);
    return ok;
}
