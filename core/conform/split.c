#include "conform/split.h"

#include "base/memory.h"

typedef struct piece_fill {
    opvet_fill fill;
    const opvet_fill *whole;
} piece_fill;

/* Only kernels have a `device`, so it is free to lead the hooks here back to their split. */
static split *split_of(const opvet_problem *problem) { return problem->device; }

static void draw(const opvet_fill *fill, int32_t input, size_t first, size_t count,
                 void *elements) {
    const opvet_fill *whole = ((const piece_fill *)fill)->whole;
    whole->draw(whole, input, first, count, elements);
}

static opvet_status gen(const opvet_problem *problem, const opvet_fill *whole) {
    const split *self = split_of(problem);
    size_t size = opvet_dtype_size(problem->inputs[whole->input].dtype);
    opvet_status status = OPVET_DECLINED;
    for (size_t left = whole->count; left;) {
        piece_fill piece = {*whole, whole};
        opvet_fill *fill = &piece.fill;
        fill->count = size_min(self->piece, left);
        left -= fill->count;
        fill->first += left;
        fill->elements = (char *)whole->elements + left * size;
        fill->draw = draw;
        opvet_status own = self->real->gen(problem, fill);
        if (own == OPVET_DECLINED)
            draw(fill, fill->input, fill->first, fill->count, fill->elements);
        else if ((status = own) != OPVET_OK)
            break;
    }
    return status;
}

static opvet_status prepare(const opvet_problem *problem, opvet_work *work) {
    split *self = split_of(problem);
    opvet_status status = self->real->prepare ? self->real->prepare(problem, work) : OPVET_OK;
    self->units = work->units;
    work->grain = self->piece;
    return status;
}

static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    const split *self = split_of(problem);
    return self->real->ref(problem, self->units - first - count, count, sink);
}

void split_make(split *self, const opvet_operator *real, const opvet_problem *problem,
                size_t piece) {
    *self = (split){*real, *problem, real, piece};
    self->problem.device = self;
    self->op.gen = real->gen ? gen : NULL;
    self->op.prepare = prepare;
    self->op.ref = ref;
}
