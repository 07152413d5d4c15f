#include "driver/journal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/build_inputs.h"
#include "base/cache_folder.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/includes.h"
#include "config/keys.h"
#include "numeric/cpu.h"

enum { LARGEST_JOURNAL = 256 << 20 };

/* All that a candidate's verdict and time depend on. */
typedef struct identity {
    arena scratch;
    const test *asked;
    text words;
    strings sources;
} identity;

static void add_file(identity *self, build_input_kind kind, const char *path) {
    wire_put_string(&self->words, path);
    if (path) wire_put(&self->words, build_input_fingerprint(kind, path));
}

static void add_settings(identity *self) {
    const settings *all = &self->asked->settings;
    for (const setting *item = all->items; item < all->items + all->count; item++) {
        if (!(keys_of(item)->scopes & (SCOPE_TEST | SCOPE_DEVICE)) ||
            !strcmp(item->key, "budget") || !strcmp(item->key, "trials"))
            continue;
        wire_put_string(&self->words, item->key);
        wire_put_string(&self->words, item->value);
    }
    wire_put_string(&self->words, self->asked->name);
    wire_put_strings(&self->words, &self->asked->run.sanitizers);
    wire_put(&self->words, self->asked->run.seed);
    wire_put(&self->words, self->asked->run.jobs);
}

static uint64_t find_key(const test *asked, const strings *plugins) {
    static const char *const variables[] = {"CC", "CXX", "OPVET_ISA"};
    identity self = {.asked = asked};
    cpu_identify(&self.words);
    add_settings(&self);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        wire_put_string(&self.words, getenv(variables[i]));
    for (size_t i = 0; i < asked->sources.count; i++)
        includes_find(&self.scratch, asked->sources.items[i], &asked->cflags, &self.sources);
    for (size_t i = 0; i < self.sources.count; i++)
        wire_put(&self.words, build_input_fingerprint(BUILD_INPUT_CONTENTS, self.sources.items[i]));
    for (size_t i = 0; i < asked->inputs.count; i++)
        add_file(&self, BUILD_INPUT_STAMP, asked->inputs.items[i].text);
    const strings *files[] = {plugins, &asked->cflags, &asked->ldflags};
    for (size_t list = 0; list < COUNT_OF(files); list++)
        for (size_t i = 0; i < files[list]->count; i++)
            add_file(&self, BUILD_INPUT_STAMP, files[list]->items[i]);
    add_file(&self, BUILD_INPUT_STAMP, asked->library);
    add_file(&self, BUILD_INPUT_STAMP, path_of_program(&self.scratch));
    uint64_t found = hash_bytes(self.words.data, self.words.length, 0);
    text_free(&self.words);
    arena_free(&self.scratch);
    return found;
}

void journal_open(journal *self, arena *owner, const test *asked, const strings *plugins) {
    const char *folder;
    cause ignored;
    *self = (journal){.key = find_key(asked, plugins)};
    if (cache_folder_open(owner, &folder, &ignored)) {
        self->path = cache_folder_path(owner, folder, self->key, ".search");
        file_read(self->path, LARGEST_JOURNAL, &self->stored, &ignored);
    }
    self->unread = wire_of(&self->stored);
}

static void put_timing(text *out, const timing *measured) {
    wire_put_real(out, measured->time.median);
    wire_put_real(out, measured->time.low);
    wire_put_real(out, measured->time.high);
    wire_put(out, measured->samples);
    wire_put(out, measured->is_cold);
    wire_put(out, measured->is_noisy);
}

static void get_timing(wire *in, timing *measured) {
    measured->time.median = wire_get_real(in);
    measured->time.low = wire_get_real(in);
    measured->time.high = wire_get_real(in);
    measured->samples = wire_get(in);
    measured->is_cold = wire_get(in);
    measured->is_noisy = wire_get(in);
}

bool journal_read(journal *self, arena *owner, size_t case_count, candidate *earlier) {
    wire *in = &self->unread;
    const char *start = in->next;
    if (!wire_has_more(in)) return false;
    *earlier = (candidate){wire_get(in), .timings = arena_new(owner, case_count, sizeof(timing))};
    earlier->record.elapsed = wire_get_real(in);
    earlier->record.is_dropped = wire_get(in);
    earlier->max_ulp = wire_get_real(in);
    result_get(in, &earlier->failure);
    for (size_t i = 0; i < case_count; i++) get_timing(in, &earlier->timings[i]);
    uint64_t checksum = hash_bytes(start, (size_t)(in->next - start), self->key);
    if (wire_get(in) == checksum && !in->broken) {
        result_keep(owner, &earlier->failure);
        return true;
    }
    /* Half a record would hide all that are added after it. */
    if (truncate(self->path, start - self->stored.data) != 0) self->path = NULL;
    in->broken = true;
    return false;
}

void journal_add(journal *self, const candidate *tried, size_t case_count) {
    if (!self->path) return;
    text out = {0};
    wire_put(&out, tried->point);
    wire_put_real(&out, tried->record.elapsed);
    wire_put(&out, tried->record.is_dropped);
    wire_put_real(&out, tried->max_ulp);
    result_put(&out, &tried->failure);
    for (size_t i = 0; i < case_count; i++) put_timing(&out, &tried->timings[i]);
    wire_put(&out, hash_bytes(out.data, out.length, self->key));
    int file = open(self->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file >= 0) {
        file_write_all(file, out.data, out.length);
        close(file);
    }
    text_free(&out);
}

void journal_close(journal *self) { text_free(&self->stored); }
