#include "base/hash.h"

#include "support/check.h"

/* From xxHash's own sanity check. Ids and shards depend on these never changing. */
TEST(the_hash_is_xxh3) {
    assert_true(hash_bytes("", 0, 0) == 0x2d06800538d394c2);
    assert_true(hash_string("", 11400714785074694797U) == 0xa8a6b918b2f0364a);
    assert_true(hash_bytes("\0", 1, 0) == 0xc44bdff4074eecdb);
}

TEST(mixing_turns_about_half_the_bits) {
    for (int bit = 0; bit < 64; bit++) {
        int turned = 0;
        for (uint64_t i = 0; i < 256; i++)
            turned += __builtin_popcountll(hash_mix(i) ^ hash_mix(i ^ (uint64_t)1 << bit));
        assert_near(turned / 256.0, 32, 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hash_is_xxh3),
        cmocka_unit_test(mixing_turns_about_half_the_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
