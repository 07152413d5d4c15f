/* Messages between two processes of the same program. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "base/text.h"

void wire_put(text *out, uint64_t number);
void wire_put_real(text *out, double number);
void wire_put_string(text *out, const char *string); /* may be NULL */
void wire_put_strings(text *out, const strings *list);

/* Reading past the end, or a string with no end, sets `broken` and gives zero or "". Strings point
 * into the message. */
typedef struct wire {
    const char *next, *end;
    bool broken;
} wire;

static inline wire wire_of(const text *message) {
    return (wire){text_string(message), text_string(message) + message->length, false};
}

static inline bool wire_has_more(const wire *in) { return !in->broken && in->next < in->end; }

uint64_t wire_get(wire *in);
double wire_get_real(wire *in);
const char *wire_get_string(wire *in);

/* Appends copies. */
void wire_get_strings(wire *in, arena *owner, strings *list);

/* One message on a stream socket. They fail if the other side is gone. */
bool wire_send(int socket, const text *message);
bool wire_receive(int socket, text *message);
