/* Shapes and attributes' values. What is read must be written so that it reads back the same. */
#include "harness.h"
#include "model/shape.h"
#include "model/value.h"

static void check_shapes(const char *input, cause *why) {
    shapes first, second;
    if (!accepted(shapes_parse(input, &first, why), why)) return;
    text written = {0};
    shapes_write(&first, &written);
    require(shapes_parse(written.data, &second, why));
    for (int32_t i = 0; i < first.count; i++) {
        require(shape_equal(&first.each[i], &second.each[i % second.count]));
        require(shape_size(&first.each[i]) <= SHAPE_MAX_ELEMENTS);
    }
    text_free(&written);
}

static void check_value(const char *input, cause *why) {
    opvet_value first, second;
    if (!accepted(value_parse(input, &first, why), why)) return;
    text written = {0};
    value_write(&first, &written);
    require(value_parse(written.data, &second, why));
    require(first.kind == second.kind && first.integer == second.integer &&
            first.real == second.real && shape_equal(&first.list, &second.list) &&
            strcmp(first.word, second.word) == 0);
    text_free(&written);
    for (int type = 0; type <= OPVET_ATTRIBUTE_AXES; type++) {
        second = first;
        opvet_attribute attribute = {.type = type, .sweep = "none, up, 1"};
        accepted(value_conform(&attribute, &second, why), why);
    }
}

static void fuzz(arena *memory, char *input, size_t size, cause *why) {
    (void)memory, (void)size;
    check_shapes(input, why);
    check_value(input, why);
}
