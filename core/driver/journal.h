/* The candidates that a search has tried, kept in the cache until the command ends, so that the
 * same command can go on from there after an interruption. */
#pragma once

#include "driver/candidate.h"
#include "model/test.h"

typedef struct journal {
    const char *path; /* NULL if there is no cache */
    uint64_t key;
    text stored;
    wire unread;
} journal;

/* Finds the one for these settings, sources, plugins and CPU. Trouble with it costs only itself. */
void journal_open(journal *self, arena *owner, const test *asked, const strings *plugins);

/* Gives the next candidate of the earlier search, without its values. */
bool journal_read(journal *self, arena *owner, size_t case_count, candidate *earlier);

/* After all have been read. */
void journal_add(journal *self, const candidate *tried, size_t case_count);

void journal_close(journal *self);
