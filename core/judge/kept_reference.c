#include "judge/kept_reference.h"

#include <stdlib.h>
#include <string.h>

#include "base/machine.h"
#include "base/memory.h"
#include "judge/reference.h"

enum { TILES_IN_TASK = 16, VALUE_BYTES = sizeof(double) };

typedef struct keeper {
    kept_reference *into;
    text *tiles; /* for each thread */
} keeper;

static const void *keep_values(const pages *all, const opvet_tile *tile, const void *values) {
    if (!values) return NULL;
    return memcpy(all->data + tile->first * VALUE_BYTES, values, tile->count * VALUE_BYTES);
}

static void keep_tile(void *context, const opvet_tile *tile, size_t thread) {
    const keeper *self = context;
    const pages *values = &self->into->values[tile->output];
    opvet_tile kept = *tile;
    if (reference_state_of(tile)) self->into->had_state = true;
    if (self->into->errors[tile->output].data) {
        kept.exact = keep_values(values, tile, tile->exact);
        kept.error = keep_values(&self->into->errors[tile->output], tile, tile->error);
        kept.integers = NULL;
    } else {
        kept.integers = keep_values(values, tile, tile->integers);
        kept.exact = kept.error = NULL;
    }
    text_add_bytes(&self->tiles[thread], &kept, sizeof kept);
}

static opvet_status count_tiles(const opvet_problem *problem, opvet_work *work) {
    const kept_reference *self = problem->state;
    *work = (opvet_work){self->tiles.length / sizeof(opvet_tile), TILES_IN_TASK, problem->state};
    return OPVET_OK;
}

static opvet_status emit_tiles(const opvet_problem *problem, size_t first, size_t count,
                               opvet_sink *sink) {
    const opvet_tile *tiles = (const void *)((const kept_reference *)problem->state)->tiles.data;
    for (size_t i = first; i < first + count; i++) sink->emit(sink, &tiles[i]);
    return OPVET_OK;
}

bool kept_reference_make(kept_reference *self, const opvet_operator *op,
                         const opvet_problem *problem, pool *threads, cause *why) {
    size_t elements = 0;
    for (int32_t i = 0; i < problem->output_count; i++)
        elements += opvet_size(&problem->outputs[i]);
    if (!machine_check_memory(2 * elements * VALUE_BYTES, 0, why)) return true;
    for (int32_t i = 0; i < problem->output_count; i++) {
        size_t bytes = size_max(opvet_size(&problem->outputs[i]), 1) * VALUE_BYTES;
        if (!pages_reserve(&self->values[i], bytes, why) ||
            (opvet_dtype_is_float(problem->outputs[i].dtype) &&
             !pages_reserve(&self->errors[i], bytes, why)))
            return false;
    }
    self->had_state = false;
    keeper each = {self, memory_new(pool_width(threads), sizeof(text))};
    self->is_made = reference_run(op, problem, threads, keep_tile, &each, why);
    text_truncate(&self->tiles, 0);
    for (size_t i = 0; i < pool_width(threads); i++) {
        text_add_bytes(&self->tiles, text_string(&each.tiles[i]), each.tiles[i].length);
        text_free(&each.tiles[i]);
    }
    free(each.tiles);
    self->op = *op;
    self->op.prepare = count_tiles;
    self->op.release = NULL;
    self->op.ref = emit_tiles;
    return self->is_made;
}

void kept_reference_free(kept_reference *self) {
    for (size_t i = 0; i < OPVET_MAX_OUTPUTS; i++) {
        pages_free(&self->values[i]);
        pages_free(&self->errors[i]);
    }
    text_free(&self->tiles);
    self->is_made = false;
}
