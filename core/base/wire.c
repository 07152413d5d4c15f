#include "base/wire.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

/* Tells a message from what a stray write of a kernel's put there. */
static const uint64_t MARK = 0x7465767030000000;

void wire_put(text *out, uint64_t number) { text_add_bytes(out, &number, sizeof number); }

void wire_put_real(text *out, double number) { text_add_bytes(out, &number, sizeof number); }

void wire_put_string(text *out, const char *string) {
    text_add_bytes(out, string ? "s" : "n", 1);
    if (string) text_add_bytes(out, string, strlen(string) + 1);
}

void wire_put_strings(text *out, const strings *list) {
    wire_put(out, list->count);
    for (size_t i = 0; i < list->count; i++) wire_put_string(out, list->items[i]);
}

static void take(wire *in, void *bytes, size_t count) {
    in->broken |= (size_t)(in->end - in->next) < count;
    if (in->broken) return;
    memcpy(bytes, in->next, count);
    in->next += count;
}

uint64_t wire_get(wire *in) {
    uint64_t number = 0;
    take(in, &number, sizeof number);
    return number;
}

double wire_get_real(wire *in) {
    double number = 0;
    take(in, &number, sizeof number);
    return number;
}

const char *wire_get_string(wire *in) {
    char tag = 0;
    take(in, &tag, 1);
    if (tag == 'n') return NULL;
    const char *string = in->next, *end = memchr(string, 0, (size_t)(in->end - string));
    in->broken |= tag != 's' || !end;
    if (in->broken) return "";
    in->next = end + 1;
    return string;
}

void wire_get_strings(wire *in, arena *owner, strings *list) {
    for (uint64_t left = wire_get(in); left && !in->broken; left--) {
        const char *string = wire_get_string(in);
        strings_add(owner, list, arena_copy(owner, string ? string : ""));
    }
}

bool wire_send(int socket, const text *message) {
    uint64_t head[2] = {MARK, message->length};
    struct iovec parts[2] = {{head, sizeof head}, {message->data, message->length}};
    while (parts[0].iov_len + parts[1].iov_len) {
        ssize_t sent =
            sendmsg(socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return false;
        for (size_t i = 0; i < 2 && sent > 0; i++) {
            size_t taken = size_min((size_t)sent, parts[i].iov_len);
            parts[i] = (struct iovec){(char *)parts[i].iov_base + taken, parts[i].iov_len - taken};
            sent -= (ssize_t)taken;
        }
    }
    return true;
}

static bool receive_all(int socket, void *bytes, size_t count) {
    for (size_t have = 0; have < count;) {
        ssize_t got = recv(socket, (char *)bytes + have, count - have, 0);
        if (got == 0 || (got < 0 && errno != EINTR)) return false;
        if (got > 0) have += (size_t)got;
    }
    return true;
}

bool wire_receive(int socket, text *message) {
    uint64_t head[2];
    text_truncate(message, 0);
    if (!receive_all(socket, head, sizeof head) || head[0] != MARK) return false;
    while (message->length < head[1]) {
        char block[16384];
        size_t count = size_min(head[1] - message->length, sizeof block);
        if (!receive_all(socket, block, count)) return false;
        text_add_bytes(message, block, count);
    }
    return true;
}
