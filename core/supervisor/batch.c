#include "supervisor/batch.h"

#include "base/machine.h"
#include "supervisor/interrupt.h"

/* Workers may run ahead of a slow chunk until their results take this much. */
enum { MOST_HELD_BYTES = 8 << 20 };

typedef enum lot_state { LOT_WAITING, LOT_RUNNING, LOT_DONE } lot_state;

/* What is left of a chunk, and those of its results that have not been handed on. */
typedef struct lot {
    chunk range;
    lot_state state;
    text results;
} lot;

typedef struct batch {
    crew *workers;
    arena *owner;
    lot *lots, *head;
    lot *end;      /* after the first lot that is known to end the test */
    lot **running; /* for each member; NULL while it is idle or opening the test */
    result last;
} batch;

static void end_test_at(batch *self, lot *last) {
    last->state = LOT_DONE;
    if (last < self->end) self->end = last + 1;
}

static void end_with_error(batch *self, lot *last, const char *message) {
    result_put(&last->results, &(result){STATUS_ERROR, .message = message});
    end_test_at(self, last);
}

static void collect_reply(batch *self, size_t seat, lot *its) {
    wire answer;
    cause why;
    if (!crew_read_reply(self->workers, seat, &answer, &why)) {
        end_with_error(self, its ? its : self->head, why.text);
    } else if (its && !wire_get(&answer)) {
        /* The worker posted the failure that stopped it; this is read only if that was lost. */
        end_with_error(self, its, RESULT_GARBLED);
    } else if (its) {
        its->range = chunk_get(&answer);
        its->state = its->range.from.entry < its->range.end ? LOT_WAITING : LOT_DONE;
    }
}

static void collect_death(batch *self, size_t seat, lot *its) {
    position at = self->workers->members[seat].shared->at;
    arena scratch = {0};
    result found = crew_bury(self->workers, &scratch, seat);
    if (!its) its = self->head;
    result_put(&its->results, &found);
    arena_free(&scratch);
    if (found.status != STATUS_XFAIL) {
        end_test_at(self, its);
        return;
    }
    its->range.from = (position){at.entry, at.ordinal + 1};
    its->state = LOT_WAITING;
}

static void collect(batch *self, size_t seat) {
    child *worker = &self->workers->members[seat];
    lot *its = self->running[seat];
    if (its) child_take_results(worker, &its->results);
    if (worker->state == CHILD_REPLIED)
        collect_reply(self, seat, its);
    else if (worker->state == CHILD_DEAD)
        collect_death(self, seat, its);
    else if (its && its >= self->end)
        crew_dismiss_one(self->workers, seat);
    if (worker->state != CHILD_BUSY) self->running[seat] = NULL;
}

/* Returns whether the test goes on. */
static bool hand_on(batch *self, batch_reader *reader) {
    for (; self->head < self->end; self->head++) {
        for (wire in = wire_of(&self->head->results); wire_has_more(&in);) {
            result item;
            if (!result_get(&in, &item)) item = (result){STATUS_ERROR, .message = RESULT_GARBLED};
            if (item.status == STATUS_FAIL || item.status == STATUS_ERROR) {
                self->last = item;
                result_keep(self->owner, &self->last);
                return false;
            }
            reader->take(reader, &item);
        }
        text_free(&self->head->results);
        if (self->head->state != LOT_DONE) return true;
    }
    return false;
}

/* The first lot that may start now, or NULL. One that runs alone waits for all before it. */
static lot *next_lot(const batch *self, lot *from) {
    size_t held = 0;
    for (lot *each = self->head; each < self->end && held < MOST_HELD_BYTES; each++) {
        if (each->range.runs_alone && each != self->head) return NULL;
        if (each->state == LOT_WAITING && each >= from) return each;
        if (each->range.runs_alone) return NULL;
        held += each->results.length;
    }
    return NULL;
}

/* A sweep's costliest lot comes last, where it would leave the other workers idle. So it goes
 * before `next`, but for the head, once it is half of a worker's share of what waits. */
static lot *most_urgent(const batch *self, lot *next) {
    if (next == self->head) return next;
    lot *costliest = next;
    uint64_t waiting = 0;
    for (lot *each = next; each < self->end && !each->range.runs_alone; each++) {
        if (each->state != LOT_WAITING) continue;
        waiting += each->range.cost;
        if (each->range.cost > costliest->range.cost) costliest = each;
    }
    return 2 * self->workers->size * costliest->range.cost >= waiting ? costliest : next;
}

/* What the workers hold of earlier cases must not keep a large one from fitting. */
static void make_room(crew *workers, chunk *large) {
    if (large->bytes + MACHINE_WORKER_BYTES > machine_shared_memory()) crew_dismiss(workers);
    large->bytes = 0;
}

/* A large case always goes to the first member, so that only one holds large tensors. */
static void dispatch(batch *self) {
    crew *workers = self->workers;
    lot *next = self->head;
    for (size_t i = 0; i < workers->size && (next = next_lot(self, next)); i++) {
        child *worker = &workers->members[i];
        cause why;
        if (next->range.runs_alone && i > 0) return;
        if (next->range.bytes) make_room(workers, &next->range);
        if (worker->state == CHILD_BUSY) {
            next += !self->running[i]; /* it will take one when it has opened the test */
        } else if (!workers->has_opened[i]) {
            if (!crew_send_opening(workers, i, false, &why)) end_with_error(self, next, why.text);
            next++;
        } else {
            lot *chosen = i > 0 ? most_urgent(self, next) : next;
            chunk_put(crew_request(workers, REQUEST_RUN, NULL), &chosen->range);
            child_send(worker, &workers->request);
            chosen->state = LOT_RUNNING;
            self->running[i] = chosen;
        }
    }
}

result batch_run(crew *workers, arena *owner, const outline *cases, batch_reader *reader) {
    batch self = {workers, owner, arena_new(owner, cases->chunk_count + 1, sizeof(lot))};
    self.head = self.lots;
    self.end = self.lots + cases->chunk_count;
    self.running = arena_new(owner, workers->size, sizeof(lot *));
    for (size_t i = 0; i < cases->chunk_count; i++) self.lots[i].range = cases->chunks[i];
    if (cases->chunk_count == 1) self.lots->range.runs_alone = true;

    /* Workers get more work first, so that they need not wait while results are written. */
    for (dispatch(&self); hand_on(&self, reader) && !interrupt_signal(); dispatch(&self)) {
        dispatch(&self);
        double share = (double)(self.head - self.lots) / (double)cases->chunk_count;
        if (!reader->on_wait(reader, share)) break;
        child_await(workers->members, workers->size);
        for (size_t i = 0; i < workers->size; i++) collect(&self, i);
    }
    for (size_t i = 0; i < workers->size; i++)
        if (workers->members[i].state == CHILD_BUSY) crew_dismiss_one(workers, i);
    for (size_t i = 0; i < cases->chunk_count; i++) text_free(&self.lots[i].results);
    return self.last;
}
