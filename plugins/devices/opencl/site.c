/* Tells what an instruction of unoptimised IR does to memory, and to which object. Where it can't
 * be sure, it finds no site. */
#include "site.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 256 };

typedef struct reader {
    const llvm *api;
    ir layout, kernel;
} reader;

static const char *name_of(const llvm *api, ir value) {
    size_t length;
    return api->GetValueName2(value, &length);
}

static uint32_t size_of(const reader *self, ir value) {
    return (uint32_t)self->api->StoreSizeOfType(self->layout, self->api->TypeOf(value));
}

static ir only_user(const llvm *api, ir value) {
    ir use = value ? api->GetFirstUse(value) : NULL;
    return use && !api->GetNextUse(use) ? api->GetUser(use) : NULL;
}

static bool add_object(const reader *self, ir object, site *to) {
    const llvm *api = self->api;
    if (api->IsAGlobalVariable(object)) {
        const char *name = name_of(api, object), *dot = strchr(name, '.');
        name = dot ? dot + 1 : name; /* "kernel.tile.2" */
        snprintf(to->declared_name, sizeof to->declared_name, "%.*s", (int)strcspn(name, "."),
                 name);
        to->declared_bytes = api->StoreSizeOfType(self->layout, api->GlobalGetValueType(object));
        to->may_be_declared = true;
        return true;
    }
    if (api->IsAAllocaInst(object)) {
        snprintf(to->declared_name, sizeof to->declared_name, "a private array");
        to->declared_bytes = api->ABISizeOfType(self->layout, api->GetAllocatedType(object));
        to->is_private = true;
        return true;
    }
    for (unsigned i = 0; i < api->CountParams(self->kernel) && i < 64; i++) {
        if (api->GetParam(self->kernel, i) != object) continue;
        to->argument = (int32_t)i;
        to->arguments |= (uint64_t)1 << i;
        return true;
    }
    return false;
}

/* The operands that a pointer is made from are those from `*first` up to the result. */
static int sources_of(const llvm *api, ir pointer, int *first) {
    *first = api->IsASelectInst(pointer) != NULL;
    if (*first || api->IsAPHINode(pointer)) return api->GetNumOperands(pointer);
    return api->IsAGetElementPtrInst(pointer) || api->IsACastInst(pointer) ||
           api->IsAConstantExpr(pointer);
}

/* Follows the pointer back. False if it may lead anywhere, as one that was kept in memory. */
static bool find_objects(const reader *self, found_site *found) {
    const llvm *api = self->api;
    ir steps[MOST_STEPS] = {found->pointer};
    size_t count = 1, objects = 0;
    for (size_t next = 0; next < count; next++) {
        ir value = steps[next];
        int first, end = sources_of(api, value, &first);
        for (int i = first; i < end; i++) {
            ir source = api->GetOperand(value, (unsigned)i);
            size_t at = 0;
            while (at < count && steps[at] != source) at++;
            if (at == MOST_STEPS) return false;
            if (at == count) steps[count++] = source;
        }
        if (end || (api->IsAConstant(value) && !api->IsAGlobalVariable(value))) continue;
        if (!add_object(self, value, &found->is)) return false;
        found->object = value;
        objects++;
    }
    if (objects == 1) return true;
    found->object = NULL;
    found->is.argument = NO_ARGUMENT;
    found->is.declared_bytes = 0;
    return objects > 1;
}

static void narrow_to_lane(const reader *self, ir lane, ir index, found_site *found) {
    found->stride = found->is.bytes = size_of(self, lane);
    found->index = index;
}

/* `p[i].y = v` becomes a load of the vector, a change, and a store of the vector. */
static bool changes_lanes(const llvm *api, ir store) {
    if (!store || !api->IsAStoreInst(store)) return false;
    ir change = api->GetOperand(store, 0);
    if (!api->IsAInsertElementInst(change) && !api->IsAShuffleVectorInst(change)) return false;
    for (unsigned i = 0; i < 2; i++) {
        ir load = api->GetOperand(change, i);
        if (api->IsALoadInst(load) && api->GetOperand(load, 0) == api->GetOperand(store, 1))
            return true;
    }
    return false;
}

static bool read_load(const reader *self, ir load, found_site *found) {
    const llvm *api = self->api;
    ir user = only_user(api, load);
    ir test = user && api->IsACastInst(user) ? only_user(api, user) : user;
    bool is_tested = test && (api->IsACmpInst(test) || api->IsABranchInst(test));
    *found = (found_site){{SITE_READ, size_of(self, load), api->GetVolatile(load), is_tested},
                          api->GetOperand(load, 0)};
    if (!user) return true;
    if (api->IsAExtractElementInst(user) && api->GetOperand(user, 0) == load) {
        /* An index that is not constant may be computed after the load. */
        narrow_to_lane(self, user, api->GetOperand(user, 1), found);
        return api->IsAConstantInt(found->index);
    }
    return !api->IsAShuffleVectorInst(user) &&
           !(api->IsAInsertElementInst(user) && changes_lanes(api, only_user(api, user)));
}

static bool read_store(const reader *self, ir store, found_site *found) {
    const llvm *api = self->api;
    ir value = api->GetOperand(store, 0);
    *found = (found_site){{SITE_WRITE, size_of(self, value), .is_of_flag = api->IsAConstant(value)},
                          api->GetOperand(store, 1)};
    if (!changes_lanes(api, store)) return true;
    if (api->IsAShuffleVectorInst(value)) return false;
    narrow_to_lane(self, api->GetOperand(value, 1), api->GetOperand(value, 2), found);
    return true;
}

/* A mangled name ends with its pointer's element type. */
static uint32_t pointee_bytes(const char *name) {
    const char *last = name + strlen(name) - 1;
    if (strchr("lmd", *last)) return 8;
    if (strchr("ijf", *last)) return 4;
    return strchr("st", *last) || last[-1] == 'D' ? 2 : 1;
}

/* vload4(index, pointer), vstorea_half3_rte(value, index, pointer) and their kin. */
static bool read_vector_call(const reader *self, ir call, const char *name, found_site *found) {
    const char *load = strstr(name, "vload"), *store = strstr(name, "vstore");
    if (!load && !store) return false;
    const char *rest = load ? load + strlen("vload") : store + strlen("vstore");
    bool is_aligned = *rest == 'a';
    uint32_t lanes = (uint32_t)strtoul(rest + strspn(rest, "a_hlf"), NULL, 10);
    uint32_t element = pointee_bytes(name);
    unsigned operands = (unsigned)self->api->GetNumOperands(call); /* the last is the callee */
    if (!lanes) lanes = 1;
    *found = (found_site){{load ? SITE_READ : SITE_WRITE, lanes * element},
                          self->api->GetOperand(call, operands - 2),
                          self->api->GetOperand(call, operands - 3),
                          (uint64_t)(is_aligned && lanes == 3 ? 4 : lanes) * element};
    return true;
}

static found_site atomic_site(const llvm *api, ir atomic) {
    return (found_site){{SITE_ATOMIC, 1, .is_blind = !api->GetFirstUse(atomic)},
                        api->GetOperand(atomic, 0)};
}

static size_t read_call(const reader *self, ir call, found_site found[2]) {
    const llvm *api = self->api;
    const char *name = name_of(api, api->GetCalledValue(call));
    /* Not all work-items need come to a sub-group's wait, so it orders as a local atomic does. */
    bool is_partial = strstr(name, "sub_group_");
    if (is_partial || strstr(name, "barrier") || strstr(name, "wait_group") ||
        strstr(name, "work_group_")) {
        found[0] = (found_site){{is_partial ? SITE_ATOMIC : SITE_BARRIER, .may_be_declared = true}};
        return 1;
    }
    if (strstr(name, "atom") && !strstr(name, "fence")) {
        found[0] = atomic_site(api, call);
        found[0].is.is_blind &= !strstr(name, "compare_exchange"); /* which answers in memory */
        return 1;
    }
    if (strstr(name, "llvm.mem") != name) return read_vector_call(self, call, name, found);
    ir length = api->GetOperand(call, 2);
    if (!api->IsAConstantInt(length)) return 0;
    uint32_t bytes = (uint32_t)api->ConstIntGetZExtValue(length);
    size_t count = strstr(name, "memset") ? 1 : 2;
    found[0] = (found_site){{SITE_READ, bytes}, api->GetOperand(call, 1)};
    found[count - 1] = (found_site){{SITE_WRITE, bytes}, api->GetOperand(call, 0)};
    return count;
}

static size_t read_instruction(const reader *self, ir instruction, found_site found[2]) {
    const llvm *api = self->api;
    if (api->IsALoadInst(instruction)) return read_load(self, instruction, found);
    if (api->IsAStoreInst(instruction)) return read_store(self, instruction, found);
    if (api->IsACallInst(instruction)) return read_call(self, instruction, found);
    if (api->IsABranchInst(instruction)) {
        found[0] = (found_site){{SITE_BRANCH}};
        return api->GetNumSuccessors(instruction) == 2;
    }
    if (!api->IsAAtomicRMWInst(instruction) && !api->IsAAtomicCmpXchgInst(instruction)) return 0;
    found[0] = atomic_site(api, instruction);
    return 1;
}

static void write_place(const llvm *api, ir instruction, site *to) {
    unsigned length = 0;
    const char *path = api->GetDebugLocFilename(instruction, &length);
    if (!length) path = "";
    unsigned start = length;
    while (start && path[start - 1] != '/') start--;
    snprintf(to->place, sizeof to->place, "%.*s:%u",
             (int)(length - start < 48 ? length - start : 48), path + start,
             api->GetDebugLocLine(instruction));
}

size_t site_find(const llvm *api, ir module, ir kernel, ir instruction, found_site found[2]) {
    const reader self = {api, api->GetModuleDataLayout(module), kernel};
    size_t count = read_instruction(&self, instruction, found), kept = 0;
    for (size_t i = 0; i < count; i++) {
        found_site each = found[i];
        each.is.argument = NO_ARGUMENT;
        if (each.pointer && !find_objects(&self, &each)) {
            /* Wherever it points, an atomic may order other accesses. */
            if (each.is.kind != SITE_ATOMIC) continue;
            each = (found_site){{SITE_ATOMIC, .argument = NO_ARGUMENT}};
        }
        write_place(api, instruction, &each.is);
        found[kept++] = each;
    }
    return kept;
}
