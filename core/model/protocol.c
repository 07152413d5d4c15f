#include "model/protocol.h"

void protocol_start(text *out, request_kind kind, const strings *plugins) {
    text_truncate(out, 0);
    wire_put(out, kind);
    wire_put_strings(out, plugins ? plugins : &(strings){0});
}

void chunk_put(text *out, const chunk *range) {
    wire_put(out, range->from.entry);
    wire_put(out, range->from.ordinal);
    wire_put(out, range->end);
    wire_put(out, range->runs_alone);
    wire_put(out, range->cost);
    wire_put(out, range->bytes);
}

chunk chunk_get(wire *in) {
    chunk range;
    range.from.entry = wire_get(in);
    range.from.ordinal = wire_get(in);
    range.end = wire_get(in);
    range.runs_alone = wire_get(in);
    range.cost = wire_get(in);
    range.bytes = wire_get(in);
    return range;
}

void landmark_explain(const landmark *mark, uintptr_t address, text *out) {
    size_t size = mark->element_size ? mark->element_size : 1;
    int name_length = LABEL_BYTES - 1;
    if (address < mark->start) {
        text_add_format(out, "%.*s[-%zu], before its start", name_length, mark->name,
                        (mark->start - address + size - 1) / size);
        return;
    }
    size_t offset = address - mark->start, count = mark->bytes / size;
    text_add_format(out, "%.*s[%zu]", name_length, mark->name, offset / size);
    if (offset >= mark->bytes)
        text_add_format(out, ", past the end of its %zu element%s", count, count == 1 ? "" : "s");
    else if (!mark->is_input)
        text_add(out, ", in a gap between its strided elements");
}
