#include "driver/fingerprint.h"

#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "config/keys.h"

typedef struct hasher {
    arena memory;
    strings seen; /* files */
    uint64_t hash;
} hasher;

/* A file that can't be read makes its test an error later. */
static void add_file(hasher *self, const char *path) {
    if (!path || *path != '/' || strings_find(&self->seen, path) >= 0) return;
    strings_add(&self->memory, &self->seen, arena_copy(&self->memory, path));
    FILE *file = fopen(path, "re");
    if (!file) return;
    char block[16384];
    for (size_t count; (count = fread(block, 1, sizeof block, file)) > 0;)
        self->hash = hash_bytes(block, count, self->hash);
    fclose(file);
}

/* These say where and how a run is made, or name files whose contents count instead. */
static bool is_local(const setting *item) {
    const key *row = keys_of(item);
    if (!strcmp(item->key, "source")) return true;
    if (!strcmp(item->key, "library")) return strchr(item->value, '/');
    if (!strcmp(item->key, "index")) return true; /* each shard may have a card of its own */
    return row->scopes & (SCOPE_RUN | SCOPE_FLAG) && strcmp(item->key, "sanitize") != 0 &&
           strcmp(item->key, "build_only") != 0;
}

static void add_test(hasher *self, const test *asked, const strings *plugins) {
    self->hash = hash_string(asked->name, self->hash);
    uint64_t in_any_order = 0;
    for (size_t i = 0; i < asked->settings.count; i++) {
        const setting *item = &asked->settings.items[i];
        if (!is_local(item)) in_any_order += hash_string(item->value, hash_string(item->key, 0));
    }
    self->hash = hash_mix(self->hash + in_any_order);
    for (size_t i = 0; i < asked->sources.count; i++) add_file(self, asked->sources.items[i]);
    for (size_t i = 0; i < asked->inputs.count; i++) add_file(self, asked->inputs.items[i].text);
    for (size_t i = 0; i < plugins->count; i++) add_file(self, plugins->items[i]);
    add_file(self, asked->library);
}

uint64_t fingerprint_of(const suite *from, const agenda *planned) {
    hasher self = {.hash = hash_mix(from->run.seed) + from->run.shard.count};
    for (size_t i = 0; i < planned->count; i++) {
        const fixture *item = &planned->items[i];
        arena scratch = {0};
        test asked;
        cause ignored; /* it is reported when the test runs */
        if (agenda_read_test(from, item->which, &item->chosen, &scratch, &asked, &ignored))
            add_test(&self, &asked, &item->plugins);
        arena_free(&scratch);
    }
    arena_free(&self.memory);
    return self.hash;
}
