#include "support/scratch_folder.h"

#include "data/supply.h"
#include "fixture.h"
#include "model/hook.h"

enum { COUNT = 70001 };

static float a[COUNT], b[COUNT], earlier[COUNT];
static hook_host services = {{.fail = hook_fail}};
static const int64_t length = COUNT;
static const opvet_tensor tensors[] = {{a, 1, 0, 1, OPVET_FLOAT32, &length},
                                       {b, 1, 0, 1, OPVET_FLOAT32, &length}};
static const opvet_problem problem = {&services.services, OPVET_FLOAT32, 2, 0, tensors};
static input_source sources[2];

static opvet_status gen(const opvet_problem *asked, const opvet_fill *fill) {
    if (!strcmp(fill->pattern, "broken")) return hook_fail(asked->host, "no data");
    if (fill->input == 0 || strcmp(fill->pattern, "twins") != 0) return OPVET_DECLINED;
    fill->draw(fill, 0, fill->first, fill->count, fill->elements);
    return OPVET_OK;
}

static const opvet_operator op = {"pair", .inputs = {{"a"}, {"b"}},
                                  .patterns = {{"twins", "dense"}, {"broken"}}, .gen = gen};

static bool fill(const char *name, uint64_t origin, uint32_t skipped, size_t width) {
    supply from = {&op,   &problem, sources, dtype_find(OPVET_FLOAT32)->format,
                   false, name,     3,       origin};
    pool *threads = pool_new(width);
    pool_set_width(threads, width);
    bool ok = supply_fill(&from, skipped, threads, &why);
    pool_free(threads);
    memset(sources, 0, sizeof sources);
    return ok;
}

TEST(data_depend_on_the_index_and_not_on_threads) {
    assert_true(fill("special", 0, 0, 1));
    memcpy(earlier, b, sizeof b);
    assert_memory_not_equal(a, b, sizeof b);
    assert_true(fill("special", 100, 0, 3));
    assert_memory_equal(b, earlier + 100, sizeof b - 100 * sizeof *b);
}

TEST(an_operators_pattern_builds_on_the_cores) {
    assert_true(fill("dense", 0, 0, 1));
    memcpy(earlier, a, sizeof a);
    assert_true(fill("twins", 0, 0, 2));
    assert_memory_equal(a, earlier, sizeof a);
    assert_memory_equal(b, earlier, sizeof b);
    sources[1] = (input_source){.has_domain = true, .low = 1, .high = 2};
    assert_true(fill("twins", 0, 0, 2));
    for (size_t i = 0; i < COUNT; i++) assert_near(b[i], 1.5, 0.5);
}

TEST(a_given_input_takes_the_place_of_the_pattern) {
    for (size_t i = 0; i < COUNT; i++) a[i] = earlier[i] = (float)i;
    assert_true(npy_write("a.npy", &tensors[0], &why));
    memset(a, 0, sizeof a);
    sources[0].file = "a.npy";
    assert_true(npy_read_header("a.npy", &sources[0].header, &why));
    sources[1].distribution = (opvet_distribution){OPVET_UNIFORM, 5, 6};
    assert_true(fill("twins", 0, 0, 2));
    assert_memory_equal(a, earlier, sizeof a);
    for (size_t i = 0; i < COUNT; i++) assert_near(b[i], 5.5, 0.5);
    assert_true(fill("usual", 0, 1, 1));
    assert_memory_equal(a, earlier, sizeof a);
}

TEST(failures_keep_their_cause) {
    assert_false(fill("broken", 0, 0, 2));
    assert_string_equal(why.text, "the `gen` of pair: no data");
    assert_false(fill("unheard_of", 0, 0, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(data_depend_on_the_index_and_not_on_threads),
        scratch_test(an_operators_pattern_builds_on_the_cores),
        scratch_test(a_given_input_takes_the_place_of_the_pattern),
        scratch_test(failures_keep_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
