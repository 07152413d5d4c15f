/* A race is a read of a place and a write that changes it, by two work-items with no barrier
 * between them. These are let through, as sound kernels have them:
 *
 * - Two writes. Whether the winner matters shows in the result, when the order is reversed.
 * - A flag: a write of a constant, against a read that is only compared.
 * - Whatever follows an atomic whose result is used, as it may have waited for the other side; or a
 *   volatile read after any atomic.
 * - Between groups, whatever follows such an atomic, or any volatile read, of global memory. */
#include "monitor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* So that `hear`, which runs at each access, saves no registers. */
#define OUT_OF_LINE __attribute__((noinline))

enum {
    CELL_BITS = 16,
    STEP = 4,            /* an access is filed under every fourth of its bytes */
    MOST_COMPARED = 128, /* bytes of a write; the rest count as changed */
    /* Races are sought in the first groups to run, which are the last by number. */
    LEAST_GROUPS = 3,
    ENOUGH_ACCESSES = 1 << 12,
    MOST_ACCESSES = 1 << 22,
};

/* An access. Groups are counted across launches, so that no cell needs clearing. */
typedef struct mark {
    uint32_t group, barriers;
    uint16_t item, site;
} mark;

/* What was last done at an address. Another address may take the cell. */
typedef struct cell {
    uintptr_t address;
    mark write, reads[2]; /* by two work-items, so that one is not the next writer */
} cell;

typedef struct item {
    uint32_t group, barriers;
    bool has_atomic, is_ordered; /* since its last barrier */
} item;

struct monitor {
    void (*hear)(monitor *self, uint64_t who, uint64_t site, uint64_t address, uint64_t object);
    const site *sites;
    const extent *arguments;
    opvet_observation *seen;
    uint64_t local_arguments;
    uint64_t group_number;
    uint32_t group, first_group;
    bool is_group_ordered, seeks_races;
    size_t accesses;
    mark branching;         /* the last branch that ruled out a barrier */
    uint64_t barriers_left; /* that all of its group may still come to */
    mark writing;
    uintptr_t written;
    unsigned char before[MOST_COMPARED];
    uint64_t limits[MOST_SITES];
    cell cells[1 << CELL_BITS];
    item items[MOST_ITEMS];
};

static const char *name_of(const monitor *self, const site *at) {
    return at->argument != NO_ARGUMENT ? self->arguments[at->argument].name
           : at->declared_bytes        ? at->declared_name
                                       : "memory";
}

static uint64_t bytes_of(const monitor *self, const site *at) {
    return at->argument == NO_ARGUMENT ? at->declared_bytes : self->arguments[at->argument].bytes;
}

/* The first offset in its object at which the site is out of bounds. */
static uint64_t limit_of(const monitor *self, const site *at) {
    if (at->argument == NO_ARGUMENT && !at->declared_bytes) return UINT64_MAX;
    uint64_t end = bytes_of(self, at);
    if (at->argument != NO_ARGUMENT && at->kind == SITE_READ)
        end += self->arguments[at->argument].overread;
    return at->bytes <= end ? end - at->bytes + 1 : 0;
}

/* Only the first finding is told. */
static bool accuse(monitor *self, const char *fault) {
    if (self->seen->fault) return false;
    self->seen->fault = fault;
    self->seeks_races = false;
    return true;
}

OUT_OF_LINE static void report_bounds(monitor *self, const site *at, uint64_t offset) {
    if (!accuse(self, "out_of_bounds")) return;
    snprintf(self->seen->detail, sizeof self->seen->detail,
             "%s %s outside %s, which has %llu bytes, at bytes %lld to %lld", at->place,
             at->kind == SITE_READ ? "reads" : "writes", name_of(self, at),
             (unsigned long long)bytes_of(self, at), (long long)offset,
             (long long)(offset + at->bytes - 1));
}

static bool is_local(const monitor *self, const site *at) {
    return at->may_be_declared || at->arguments & self->local_arguments;
}

static void report_race(monitor *self, mark read, mark write) {
    if (!accuse(self, "nondeterministic")) return;
    const site *reader = &self->sites[read.site], *writer = &self->sites[write.site];
    char who[96] = "two work-groups, and no barrier can order those";
    if (read.group == write.group)
        snprintf(who, sizeof who, "work-items %u and %u, with no barrier between",
                 (unsigned)read.item, (unsigned)write.item);
    snprintf(self->seen->detail, sizeof self->seen->detail,
             "a race on %.32s: %.56s reads what %.56s writes,\nin %.64s", name_of(self, writer),
             reader->place, writer->place, who);
}

static bool is_unordered(const monitor *self, mark earlier, mark now) {
    if (earlier.group < self->first_group) return false;
    const site *first = &self->sites[earlier.site], *second = &self->sites[now.site];
    if (first->is_of_flag && second->is_of_flag) return false;
    if (earlier.group != now.group)
        return !self->is_group_ordered && !is_local(self, first) && !is_local(self, second);
    return earlier.item != now.item && earlier.barriers == now.barriers &&
           !self->items[now.item].is_ordered;
}

static cell *cell_at(monitor *self, uintptr_t address) {
    uintptr_t scatter = (address >> (CELL_BITS + 2)) * STEP + address % STEP;
    cell *found = &self->cells[(address / STEP + scatter * 40503) % (1 << CELL_BITS)];
    if (found->address != address) *found = (cell){address};
    return found;
}

static void hear_read(monitor *self, mark now, uintptr_t address, uint32_t bytes) {
    for (uint32_t i = 0; i < bytes; i += STEP) {
        cell *place = cell_at(self, address + i);
        if (is_unordered(self, place->write, now)) report_race(self, now, place->write);
        if (place->reads[0].item != now.item || place->reads[0].group != now.group)
            place->reads[1] = place->reads[0];
        place->reads[0] = now;
    }
}

/* After a write of what was there, it no longer matters who wrote it first. */
static void hear_written(monitor *self) {
    mark now = self->writing;
    uint32_t bytes = self->sites[now.site].bytes;
    for (uint32_t i = 0; i < bytes; i += STEP) {
        cell *place = cell_at(self, self->written + i);
        bool is_changed = i >= MOST_COMPARED || memcmp(self->before + i, (char *)self->written + i,
                                                       bytes - i < STEP ? bytes - i : STEP) != 0;
        place->write = is_changed ? now : (mark){0};
        for (size_t j = 0; is_changed && j < 2; j++)
            if (is_unordered(self, place->reads[j], now)) report_race(self, place->reads[j], now);
    }
}

static void hear_branch(monitor *self, mark now, uint64_t barriers) {
    mark last = self->branching;
    if (last.group != now.group || last.barriers != now.barriers) self->barriers_left = UINT64_MAX;
    if (self->barriers_left & ~barriers) self->branching = now;
    self->barriers_left &= barriers;
    if (self->barriers_left || !accuse(self, "nondeterministic")) return;
    snprintf(self->seen->detail, sizeof self->seen->detail,
             "work-items %u and %u part at %.56s, so there is a barrier that only some of the "
             "group reach",
             (unsigned)last.item, (unsigned)now.item, self->sites[now.site].place);
}

static void order_after(monitor *self, item *who, const site *at) {
    who->is_ordered |= who->has_atomic;
    self->is_group_ordered |= !is_local(self, at);
}

static void start_group(monitor *self, uint64_t number) {
    self->group_number = number;
    self->group++;
    self->is_group_ordered = false;
    if (self->group - self->first_group >= LEAST_GROUPS && self->accesses > ENOUGH_ACCESSES)
        self->seeks_races = false;
}

OUT_OF_LINE static void seek_race(monitor *self, uint64_t group, uint16_t number, uint16_t index,
                                  uintptr_t address) {
    const site *at = &self->sites[index];
    if (group != self->group_number) start_group(self, group);
    if (++self->accesses > MOST_ACCESSES) self->seeks_races = false;
    item *who = &self->items[number];
    if (who->group != self->group) *who = (item){self->group};
    mark now = {self->group, who->barriers, number, index};
    switch (at->kind) {
    case SITE_BARRIER: *who = (item){self->group, who->barriers + 1}; break;
    case SITE_BRANCH: hear_branch(self, now, address); break;
    case SITE_ATOMIC:
        who->has_atomic = true;
        if (!at->is_blind) order_after(self, who, at);
        break;
    case SITE_READ:
        if (at->is_volatile) order_after(self, who, at);
        hear_read(self, now, address, at->bytes);
        break;
    case SITE_WRITE:
        self->writing = now;
        self->written = address;
        memcpy(self->before, (void *)address,
               at->bytes < MOST_COMPARED ? at->bytes : MOST_COMPARED);
        break;
    case SITE_WRITTEN: hear_written(self); break;
    }
}

static void hear(monitor *self, uint64_t who, uint64_t index, uint64_t address, uint64_t object) {
    if (address - object >= self->limits[index])
        report_bounds(self, &self->sites[index], address - object);
    else if (self->seeks_races && !self->sites[index].is_private)
        seek_race(self, who / MOST_ITEMS, (uint16_t)who, (uint16_t)index, address);
}

monitor *monitor_new(void) {
    monitor *made = calloc(1, sizeof *made);
    if (made) made->hear = hear;
    return made;
}

void monitor_start(monitor *self, const site_list *sites, const extent *arguments,
                   opvet_observation *seen) {
    if (self->group > UINT32_MAX / 2) {
        memset(self->cells, 0, sizeof self->cells);
        memset(self->items, 0, sizeof self->items);
        self->branching = (mark){0};
        self->group = 0;
    }
    self->sites = sites->items;
    self->arguments = arguments;
    self->seen = seen;
    self->local_arguments = 0;
    for (size_t i = 0; i < MOST_EXTENTS; i++)
        self->local_arguments |= (uint64_t)arguments[i].is_local << i;
    self->group_number = UINT64_MAX;
    self->first_group = self->group + 1;
    self->accesses = 0;
    self->seeks_races = true;
    for (size_t i = 0; i < sites->count; i++) self->limits[i] = limit_of(self, &sites->items[i]);
}
