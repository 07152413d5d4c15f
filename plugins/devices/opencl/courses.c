/* Finds which barriers lie ahead of each block. Work-items whose branches leave them no barrier in
 * common can't meet, which OpenCL forbids. PoCL would make them all follow the first. */
#include <stdlib.h>

#include "site.h"

enum { BARRIER_BITS = 63 };

static const uint64_t THE_END = (uint64_t)1 << BARRIER_BITS;

uint64_t courses_ahead(const courses *found, ir block) {
    size_t i = 0;
    while (found->blocks[i] != block) i++;
    return found->ahead[i];
}

static bool has_barrier(const llvm *api, ir module, ir kernel, ir block) {
    found_site sites[2];
    for (ir each = api->GetFirstInstruction(block); each; each = api->GetNextInstruction(each))
        if (api->IsACallInst(each) && site_find(api, module, kernel, each, sites) &&
            sites->is.kind == SITE_BARRIER)
            return true;
    return false;
}

/* Gives whether anything changed. Blocks that `stop` have their own barrier first. */
static bool spread(const llvm *api, const bool *stops, courses *found) {
    bool changes = false;
    for (size_t i = found->count; i-- > 0;) {
        ir last = api->GetBasicBlockTerminator(found->blocks[i]);
        uint64_t before = found->ahead[i];
        for (unsigned j = 0; !stops[i] && j < api->GetNumSuccessors(last); j++)
            found->ahead[i] |= courses_ahead(found, api->GetSuccessor(last, j));
        changes |= found->ahead[i] != before;
    }
    return changes;
}

bool courses_find(const llvm *api, ir module, ir kernel, courses *found) {
    size_t count = api->CountBasicBlocks(kernel), barriers = 0;
    *found = (courses){count, calloc(count, sizeof(ir)), calloc(count, sizeof(uint64_t))};
    bool *stops = calloc(count, sizeof *stops), ok = stops && found->blocks && found->ahead;
    if (ok) api->GetBasicBlocks(kernel, found->blocks);
    for (size_t i = 0; ok && i < count; i++) {
        stops[i] = has_barrier(api, module, kernel, found->blocks[i]);
        if (stops[i])
            found->ahead[i] = (uint64_t)1 << barriers++ % BARRIER_BITS;
        else if (api->IsAReturnInst(api->GetBasicBlockTerminator(found->blocks[i])))
            found->ahead[i] = THE_END;
    }
    while (ok && barriers && spread(api, stops, found)) continue;
    free(stops);
    return ok;
}

void courses_free(courses *found) {
    free(found->blocks);
    free(found->ahead);
}
