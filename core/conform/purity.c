#include "conform/purity.h"

#include <math.h>
#include <string.h>

#include "conform/split.h"
#include "judge/reference.h"

/* The core's own ranges come first, and these are held against them. The last is all the work. */
static const size_t PIECES[] = {1, ODD_PIECE, (size_t)1 << 48};

/* An allowed error is an estimate, made from values that have the reference's own error. */
static const double ERROR_PRECISION = 0x1p-10;

/* What a reference says of one element. */
typedef struct claim {
    double exact, error, own_error;
    int64_t integer;
} claim;

typedef struct claims {
    const opvet_problem *problem;
    claim *each[OPVET_MAX_OUTPUTS];
} claims;

static bool fail_at(const specimen *self, int32_t tensor, size_t index, cause *why) {
    text name = {0};
    shape_write_element(self->bound->tensors[tensor].name, &self->next->tensors.tensors[tensor],
                        index, &name);
    cause_write_before(why, "%s", text_string(&name));
    text_free(&name);
    return false;
}

static bool fail_impure(const char *hook, size_t piece, cause *why) {
    if (piece > OPVET_BLOCK) return FAIL_IN(why, "`%s` is not pure: in one range", hook);
    return FAIL_IN(why, "`%s` is not pure: in ranges of %zu", hook, piece);
}

static void copy_inputs(specimen *self, const char **copies) {
    for (int32_t i = 0; i < self->bound->input_count; i++) {
        const opvet_tensor *input = &self->next->tensors.tensors[i];
        size_t bytes = specimen_bytes(input);
        copies[i] = memcpy(arena_new(&self->memory, bytes, 1), input->data, bytes);
    }
}

static bool check_inputs(const specimen *self, const char *const *copies, cause *why) {
    for (int32_t i = 0; i < self->bound->input_count; i++) {
        const opvet_tensor *input = &self->next->tensors.tensors[i];
        if (memcmp(input->data, copies[i], specimen_bytes(input)) == 0) continue;
        size_t at = 0;
        while (((const char *)input->data)[at] == copies[i][at]) at++;
        cause_write(why, "it has another value");
        return fail_at(self, i, at / opvet_dtype_size(input->dtype), why);
    }
    return true;
}

bool purity_check_gen(specimen *self, cause *why) {
    instance *tensors = &self->next->tensors;
    supply from = instance_supply(self->bound, tensors, &self->next->item);
    if (!supply_fill(&from, 0, NULL, why)) return false;
    if (!from.op->gen) return true;
    const char *copies[OPVET_MAX_INPUTS] = {0};
    copy_inputs(self, copies);
    for (size_t i = 0; i < COUNT_OF(PIECES); i++) {
        split cut;
        split_make(&cut, self->bound->op, &tensors->problem, PIECES[i]);
        from.op = &cut.op, from.problem = &cut.problem;
        /* They began as zeros, so an element that `gen` leaves out shows too. */
        for (int32_t j = 0; j < self->bound->input_count; j++)
            memset(tensors->tensors[j].data, 1, specimen_bytes(&tensors->tensors[j]));
        if (!supply_fill(&from, 0, NULL, why) || !check_inputs(self, copies, why))
            return fail_impure("gen", PIECES[i], why);
    }
    return true;
}

static void note_tile(void *context, const opvet_tile *tile, size_t thread) {
    (void)thread;
    const claims *into = context;
    claim *noted = into->each[tile->output] + tile->first;
    bool is_float = opvet_dtype_is_float(into->problem->outputs[tile->output].dtype);
    for (size_t i = 0; i < tile->count; i++) {
        double exact = is_float ? tile->exact[i] : 0;
        double error = is_float && tile->error && isfinite(exact) ? tile->error[i] : 0;
        noted[i] = (claim){exact, isfinite(error) ? error : 0,
                           tile->own_relative * fabs(exact) + tile->own_absolute,
                           is_float ? 0 : tile->integers[i]};
    }
}

static claims claims_for(specimen *self) {
    claims made = {&self->next->tensors.problem};
    for (int32_t i = 0; i < self->bound->output_count; i++)
        made.each[i] =
            arena_new(&self->memory, opvet_size(&made.problem->outputs[i]), sizeof(claim));
    return made;
}

static bool check_claim(const claim *usual, const claim *other, bool is_exact, cause *why) {
    double a = usual->exact, b = other->exact, slack = usual->own_error + other->own_error;
    bool agrees = isfinite(a) && isfinite(b) ? fabs(a - b) <= slack : a == b;
    if (is_exact) agrees = a == b && !signbit(a) == !signbit(b);
    if (!agrees && !(isnan(a) && isnan(b))) return FAIL(why, "it is %.17g, and was %.17g", b, a);
    if (usual->integer != other->integer)
        return FAIL(why, "it is %lld, and was %lld", (long long)other->integer,
                    (long long)usual->integer);
    return !(fabs(usual->error - other->error) > ERROR_PRECISION * usual->error + slack) ||
           FAIL(why, "its allowed error is %g, and was %g", other->error, usual->error);
}

static bool check_claims(const specimen *self, const claims *usual, const claims *other,
                         cause *why) {
    const subject *bound = self->bound;
    bool is_exact = bound->op->traits & OPVET_EXACT;
    for (int32_t i = 0; i < bound->output_count; i++)
        for (size_t j = 0, size = opvet_size(&usual->problem->outputs[i]); j < size; j++)
            if (!check_claim(&usual->each[i][j], &other->each[i][j], is_exact, why))
                return fail_at(self, bound->input_count + i, j, why);
    return true;
}

static bool check_signs(const specimen *self, const claims *usual, cause *why) {
    for (int32_t i = 0; i < self->bound->output_count; i++)
        for (size_t j = 0, size = opvet_size(&usual->problem->outputs[i]); j < size; j++) {
            if (usual->each[i][j].error >= 0) continue;
            cause_write(why, "`ref` allows it a negative error, %g", usual->each[i][j].error);
            return fail_at(self, self->bound->input_count + i, j, why);
        }
    return true;
}

bool purity_check_ref(specimen *self, cause *why) {
    const opvet_operator *op = self->bound->op;
    const char *copies[OPVET_MAX_INPUTS] = {0};
    claims usual = claims_for(self), other = claims_for(self);
    copy_inputs(self, copies);
    if (!reference_run(op, usual.problem, NULL, note_tile, &usual, why) ||
        !check_signs(self, &usual, why))
        return false;
    if (!check_inputs(self, copies, why)) return FAIL_IN(why, "`ref` wrote to an input");
    for (size_t i = 0; i < COUNT_OF(PIECES); i++) {
        split cut;
        split_make(&cut, op, usual.problem, PIECES[i]);
        pool *threads = PIECES[i] == ODD_PIECE ? self->threads : NULL;
        if (!reference_run(&cut.op, &cut.problem, threads, note_tile, &other, why) ||
            !check_claims(self, &usual, &other, why))
            return fail_impure("ref", PIECES[i], why);
    }
    return true;
}
