/* A plugin whose kernels lay bare the kit's vector functions, in each build. */
#include <opvet/kit.h>

OPVET_INLINE void convert_as(const opvet_span *span, opvet_dtype from, opvet_dtype to) {
    for (size_t i = 0; i < span->count; i += OPVET_F32_LANES) {
        const char *x = (const char *)span->inputs[0] + i * opvet_dtype_size(from);
        char *y = (char *)span->output + i * opvet_dtype_size(to);
        size_t rest = span->count - i;
        if (rest >= OPVET_F32_LANES)
            opvet_store_f32(to, y, opvet_load_f32(from, x));
        else
            opvet_store_part_f32(to, y, opvet_load_part_f32(from, x, rest), rest);
    }
}

static void convert_span(const opvet_span *span) {
    convert_as(span, span->problem->inputs[0].dtype, span->problem->outputs[0].dtype);
}

static opvet_f32v expm1_f32(const opvet_f32v *x) { return opvet_expm1(*x); }

static opvet_f64v expm1_f64(const opvet_f64v *x) { return opvet_expm1(*x); }

static void expm1_span(const opvet_span *span) { opvet_map_floats(span, 1, expm1_f32, expm1_f64); }

static opvet_status launch_convert(const opvet_problem *problem) {
    return opvet_launch_elementwise(problem, convert_span);
}

static opvet_status launch_expm1(const opvet_problem *problem) {
    return opvet_launch_elementwise(problem, expm1_span);
}

static const opvet_operator convert_probe = {.name = "convert", .launch = launch_convert};
static const opvet_operator expm1_probe = {.name = "expm1", .launch = launch_expm1};

OPVET_OPERATORS(&convert_probe, &expm1_probe);
