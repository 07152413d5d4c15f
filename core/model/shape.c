#include "model/shape.h"

#include <ctype.h>
#include <string.h>

static const char *skip_spaces(const char *at) {
    while (*at == ' ' || *at == '\t') at++;
    return at;
}

static bool read_dimension(const char **cursor, opvet_shape *shape, cause *why) {
    const char *at = *cursor;
    if (*at == '-') return FAIL(why, "a dimension can't be negative");
    if (!isdigit((unsigned char)*at)) return FAIL(why, "write it like 8x16 or (8, 16)");
    if (*at == '0' && isdigit((unsigned char)at[1]))
        return FAIL(why, "a dimension starts with 0; write numbers without separators");
    if (shape->rank == OPVET_MAX_RANK) return FAIL(why, "the rank is over %d", OPVET_MAX_RANK);
    int64_t length = 0;
    for (; isdigit((unsigned char)*at); at++)
        if (length <= SHAPE_MAX_ELEMENTS) length = 10 * length + (*at - '0');
    shape->dims[shape->rank++] = length;
    *cursor = skip_spaces(at);
    return true;
}

static bool read_shape(const char **cursor, opvet_shape *shape, cause *why) {
    const char *at = skip_spaces(*cursor);
    shape->rank = 0;
    if (*at == '(' || *at == '[') {
        char closing = *at == '(' ? ')' : ']';
        for (at = skip_spaces(at + 1); *at != closing; at = skip_spaces(at + (*at == ','))) {
            if (!read_dimension(&at, shape, why)) return false;
            if (*at != ',' && *at != closing) return FAIL(why, "write it like 8x16 or (8, 16)");
        }
        at = skip_spaces(at + 1);
    } else {
        for (;; at = skip_spaces(at + 1)) {
            if (!read_dimension(&at, shape, why)) return false;
            if (*at != 'x' && *at != 'X') break;
        }
    }
    *cursor = at;
    return shape_check(shape, why);
}

static bool read_shapes(const char *at, shapes *all, cause *why) {
    for (all->count = 0; all->count < OPVET_MAX_INPUTS; at++) {
        if (!read_shape(&at, &all->each[all->count++], why)) return false;
        if (*at != ':') return !*at || FAIL(why, "write it like 8x16 or (8, 16)");
    }
    return FAIL(why, "no operator has more than %d inputs", OPVET_MAX_INPUTS);
}

bool shapes_parse(const char *source, shapes *all, cause *why) {
    return read_shapes(source, all, why) || FAIL_IN(why, "bad shape '%.80s'", source);
}

bool shape_parse(const char *source, opvet_shape *shape, cause *why) {
    shapes all;
    if (!shapes_parse(source, &all, why)) return false;
    *shape = all.each[0];
    return all.count == 1 || FAIL(why, "'%.80s' is more than one shape", source);
}

bool shape_check(const opvet_shape *shape, cause *why) {
    if (shape->rank < 0 || shape->rank > OPVET_MAX_RANK)
        return FAIL(why, "the rank is over %d", OPVET_MAX_RANK);
    double size = 1; /* of an empty tensor too, whose strides still count */
    for (int32_t i = 0; i < shape->rank; i++) {
        if (shape->dims[i] < 0) return FAIL(why, "a dimension can't be negative");
        if (shape->dims[i]) size *= (double)shape->dims[i];
    }
    return size <= (double)SHAPE_MAX_ELEMENTS || FAIL(why, "it is too large: over 2^48 elements");
}

static void write_joined(const opvet_shape *shape, const char *between, text *out) {
    for (int32_t i = 0; i < shape->rank; i++) {
        if (i) text_add(out, between);
        text_add_integer(out, shape->dims[i]);
    }
}

void shape_write(const opvet_shape *shape, text *out) {
    if (shape->rank == 0) text_add(out, "()");
    write_joined(shape, "x", out);
}

void shape_write_numbers(const opvet_shape *shape, text *out) { write_joined(shape, ",", out); }

void shapes_write(const shapes *all, text *out) {
    int32_t count = shapes_all_equal(all) ? all->count > 0 : all->count;
    for (int32_t i = 0; i < count; i++) {
        if (i) text_add(out, ":");
        shape_write(&all->each[i], out);
    }
}

size_t shape_size(const opvet_shape *shape) {
    return opvet_size(&(opvet_tensor){.rank = shape->rank, .shape = shape->dims});
}

bool shape_equal(const opvet_shape *a, const opvet_shape *b) {
    return a->rank == b->rank && memcmp(a->dims, b->dims, a->rank * sizeof *a->dims) == 0;
}

bool shapes_all_equal(const shapes *all) {
    for (int32_t i = 1; i < all->count; i++)
        if (!shape_equal(&all->each[0], &all->each[i])) return false;
    return true;
}

bool shape_broadcast(opvet_shape *into, const opvet_shape *other) {
    int32_t rank = into->rank > other->rank ? into->rank : other->rank;
    for (int32_t back = 1; back <= rank; back++) {
        int64_t a = back <= into->rank ? into->dims[into->rank - back] : 1;
        int64_t b = back <= other->rank ? other->dims[other->rank - back] : 1;
        if (a != b && a != 1 && b != 1) return false;
        into->dims[rank - back] = a == 1 ? b : a;
    }
    into->rank = rank;
    return true;
}

void shape_write_element(const char *name, const opvet_tensor *tensor, size_t index, text *out) {
    opvet_shape place = {tensor->rank};
    for (int32_t i = tensor->rank - 1; i >= 0; i--) {
        place.dims[i] = (int64_t)(index % (size_t)tensor->shape[i]);
        index /= (size_t)tensor->shape[i];
    }
    text_add(out, name);
    if (place.rank == 0) return;
    text_add(out, "[");
    write_joined(&place, ", ", out);
    text_add(out, "]");
}
