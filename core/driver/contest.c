#include "driver/contest.h"

#include <string.h>

#include "driver/race.h"
#include "supervisor/interrupt.h"

static const double USUAL_BUDGET = 1;

/* One case of one entrant. */
typedef struct entry {
    entrant *of;
    size_t index;
    const char *work; /* its shapes and attributes */
    const char *variant;
    bool is_timed;
} entry;

typedef struct contest {
    arena *owner;
    entry *entries;
    size_t entry_count;
} contest;

static void fail(contest *self, entrant *of, const cause *why) {
    of->failure = (result){STATUS_ERROR, .message = arena_copy(self->owner, why->text)};
}

static void add_entry(contest *self, entrant *of, size_t index) {
    test_case parsed;
    cause ignored;
    text work = {0};
    case_parse(of->cases.items[index].encoded, &parsed, &ignored);
    case_write_form(&parsed.form, &work);
    *ARENA_PUSH(self->owner, self->entries, self->entry_count) = (entry){
        of, index, arena_copy(self->owner, work.data), arena_copy(self->owner, parsed.variant)};
    text_free(&work);
}

static bool enrol(contest *self, const suite *from, entrant *of, cause *why) {
    const fixture *item = of->item;
    crew_init(&of->workers, &from->run);
    if (!agenda_read_test(from, item->which, &item->chosen, self->owner, &of->asked, why) ||
        !crew_open(&of->workers, self->owner, &of->asked, &item->plugins, NULL, why) ||
        !turn_ask_cases(&of->workers, self->owner, &(strings){0}, false, &of->cases, why))
        return false;
    if (!of->cases.count) {
        cause_write(why, "the test takes none of the usual sizes to time; give it a `shape`");
        return place_blame(of->asked.at, why);
    }
    of->timings = arena_new(self->owner, of->cases.count, sizeof *of->timings);
    of->rivals = arena_new(self->owner, of->cases.count, sizeof(entrant *));
    for (size_t i = 0; i < of->cases.count; i++) add_entry(self, of, i);
    return true;
}

/* The least that tells the rival from the one that it is compared with. */
static const char *name_rival(contest *self, const entry *rival, const entry *other) {
    const test *theirs = &rival->of->asked, *ours = &other->of->asked;
    if (rival->of == other->of) return rival->variant;
    if (strcmp(theirs->devices.items[0], ours->devices.items[0]) == 0) return theirs->name;
    return arena_format(self->owner, "%s on %s", theirs->name, theirs->devices.items[0]);
}

static void find_limits(contest *self, entry *const *heat, size_t seat, timing *measured) {
    entrant *of = heat[seat]->of;
    for (size_t i = 0; i < seat; i++) {
        const entrant *other = heat[i]->of;
        const timing *theirs = &other->timings[heat[i]->index];
        if (theirs->limits.bytes_per_second > 0 && theirs->is_cold == measured->is_cold &&
            theirs->counts.read == measured->counts.read &&
            theirs->counts.written == measured->counts.written &&
            strcmp(other->item->chosen.device, of->item->chosen.device) == 0) {
            measured->limits = theirs->limits;
            return;
        }
    }
    cause why;
    if (!turn_ask_roofline(&of->workers, &measured->counts, &measured->limits, &why))
        fail(self, of, &why);
}

static void record_heat(contest *self, entry *const *heat, const racer *racers, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (racers[i].outcome.status != STATUS_PASS) heat[i]->of->failure = racers[i].outcome;
    size_t first = count;
    for (size_t i = 0; i < count; i++) {
        entrant *of = heat[i]->of;
        timing *measured = &of->timings[heat[i]->index];
        if (of->failure.status != STATUS_PASS) continue;
        *measured = racers[i].measured;
        measured->counts = of->cases.items[heat[i]->index].counts;
        find_limits(self, heat, i, measured);
        first = size_min(first, i);
        if (first == i) continue;
        of->rivals[heat[i]->index] = heat[first]->of;
        measured->rival = name_rival(self, heat[first], heat[i]);
        measured->ratio = estimate_ratio(&racers[i].turns, &racers[first].turns);
    }
}

static void run_heat(contest *self, const char *work) {
    entry **heat = arena_new(self->owner, self->entry_count, sizeof(entry *));
    size_t count = 0;
    for (entry *each = self->entries; each < self->entries + self->entry_count; each++) {
        if (each->is_timed || strcmp(each->work, work) != 0) continue;
        each->is_timed = true;
        if (each->of->failure.status == STATUS_PASS) heat[count++] = each;
    }
    racer *racers = arena_new(self->owner, count, sizeof *racers);
    for (size_t i = 0; i < count; i++) {
        entrant *of = heat[i]->of;
        const optional *budget = &of->asked.budget;
        racers[i] = (racer){&of->workers,
                            {of->cases.items[heat[i]->index].encoded, .frees_memory = count > 1},
                            budget->is_set ? budget->value : USUAL_BUDGET,
                            of->asked.samples};
    }
    race_run(racers, count, self->owner);
    record_heat(self, heat, racers, count);
}

void contest_run(const suite *from, entrant *const *entrants, size_t count, arena *owner) {
    contest self = {owner};
    cause why;
    for (size_t i = 0; i < count; i++)
        if (!enrol(&self, from, entrants[i], &why)) fail(&self, entrants[i], &why);
    for (size_t i = 0; i < self.entry_count && !interrupt_signal(); i++)
        if (!self.entries[i].is_timed) run_heat(&self, self.entries[i].work);
    for (size_t i = 0; i < count; i++) crew_free(&entrants[i]->workers);
}
