#include "model/protocol.h"

#include "support/check.h"

TEST(a_chunk_crosses_the_wire) {
    text message = {0};
    chunk_put(&message, &(chunk){{1, 2}, 3, true, 4, 5});
    wire in = wire_of(&message);
    chunk got = chunk_get(&in);
    assert_true(got.from.entry == 1 && got.from.ordinal == 2 && got.end == 3 && got.runs_alone);
    assert_int_equal(got.cost, 4);
    assert_int_equal(got.bytes, 5);
    text_free(&message);
}

TEST(an_address_is_told_as_an_element) {
    static const struct {
        uintptr_t address;
        const char *words;
    } rows[] = {{1100, "x[25], past the end of its 25 elements"},
                {1099, "x[24]"},
                {999, "x[-1], before its start"},
                {992, "x[-2], before its start"}};
    const landmark mark = {"x", 1000, .bytes = 100, .element_size = 4, .is_input = true};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        text said = {0};
        landmark_explain(&mark, rows[i].address, &said);
        assert_string_equal(said.data, rows[i].words);
        text_free(&said);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chunk_crosses_the_wire),
        cmocka_unit_test(an_address_is_told_as_an_element),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
