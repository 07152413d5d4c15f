#include "base/wire.h"

#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/check.h"

static text sent, received;
static int ends[2];

TEST(a_message_cut_short_is_broken) {
    wire_put(&sent, UINT64_MAX);
    wire_put_real(&sent, -0.5);
    wire_put_string(&sent, NULL);
    wire_put_strings(&sent, &(strings){(const char *[]){"", "b"}, 2});
    for (size_t length = 0; length <= sent.length; length++) {
        arena memory = {0};
        strings list = {0};
        wire in = {sent.data, sent.data + length};
        bool is_same = wire_get(&in) == UINT64_MAX && wire_get_real(&in) == -0.5;
        is_same &= !wire_get_string(&in);
        wire_get_strings(&in, &memory, &list);
        assert_int_equal(in.broken, length < sent.length);
        assert_int_equal(is_same && strings_find(&list, "b") == 1, length == sent.length);
        arena_free(&memory);
    }
}

static void *send_all(void *unused) {
    bool ok = wire_send(ends[0], &sent) && wire_send(ends[0], &(text){0}) &&
              write(ends[0], "a kernel's stray", 16) == 16;
    close(ends[0]);
    return ok ? &sent : unused;
}

TEST(messages_arrive_whole_and_junk_or_a_closed_end_fails) {
    pthread_t sender;
    void *outcome;
    for (uint64_t i = 0; i < 200000; i++) wire_put(&sent, i);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_int_equal(pthread_create(&sender, NULL, send_all, NULL), 0);
    assert_true(wire_receive(ends[1], &received) && received.length == sent.length);
    assert_memory_equal(received.data, sent.data, sent.length);
    assert_true(wire_receive(ends[1], &received) && received.length == 0);
    assert_false(wire_receive(ends[1], &received));
    assert_true(pthread_join(sender, &outcome) == 0 && outcome);
    assert_false(wire_receive(ends[1], &received));
    assert_false(wire_send(ends[1], &sent));
    close(ends[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_cut_short_is_broken),
        cmocka_unit_test(messages_arrive_whole_and_junk_or_a_closed_end_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
