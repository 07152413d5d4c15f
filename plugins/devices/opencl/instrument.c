/* Rewrites a kernel's IR, so that it reports each access and each barrier to monitor.c. That is
 * done before the optimiser moves a load and before PoCL adds barriers of its own, so the reports
 * follow the source. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "site.h"

enum { TOLD_WORDS = 5 };

typedef struct editor {
    llvm api;
    ir context, module, builder, word;
    ir kernel, who;
    ir note, tell, identify; /* of source/monitor.cl */
    site_list *sites;
    courses ways;
} editor;

/* CL_PROGRAM_BINARIES holds the same file, but PoCL clears 256 MiB to give it. */
static bool parse(editor *self, void *program) {
    char path[PATH_MAX], *message = NULL;
    ir buffer;
    self->api.find_bitcode(path, program, 0);
    if (self->api.CreateMemoryBufferWithContentsOfFile(path, &buffer, &message)) {
        self->api.DisposeMessage(message);
        return false;
    }
    bool ok = !self->api.ParseBitcodeInContext2(self->context, buffer, &self->module);
    self->api.DisposeMemoryBuffer(buffer);
    return ok;
}

static bool run_passes(const editor *self, const char *passes) {
    ir options = self->api.CreatePassBuilderOptions();
    ir error = self->api.RunPasses(self->module, passes, NULL, options);
    self->api.DisposePassBuilderOptions(options);
    if (error) self->api.ConsumeError(error);
    return !error;
}

static unsigned attribute(const llvm *api, const char *name) {
    return api->GetEnumAttributeKindForName(name, strlen(name));
}

/* Leaves the kernel with no calls but to built-ins, and with its pointers in registers. */
static bool flatten(const editor *self) {
    const llvm *api = &self->api;
    const unsigned whole = (unsigned)LLVM_FUNCTION_INDEX;
    for (ir each = api->GetFirstFunction(self->module); each; each = api->GetNextFunction(each)) {
        if (api->IsDeclaration(each)) continue;
        api->RemoveEnumAttributeAtIndex(each, whole, attribute(api, "optnone"));
        api->RemoveEnumAttributeAtIndex(each, whole, attribute(api, "noinline"));
        if (each == self->kernel) continue;
        api->AddAttributeAtIndex(
            each, whole,
            api->CreateEnumAttribute(self->context, attribute(api, "alwaysinline"), 0));
        if (each != self->note && each != self->identify)
            api->SetLinkage(each, LLVM_INTERNAL_LINKAGE);
    }
    return run_passes(self, "globaldce,always-inline,globaldce,function(sroa)");
}

static ir as_word(const editor *self, ir pointer) {
    return pointer ? self->api.BuildPtrToInt(self->builder, pointer, self->word, "")
                   : self->api.ConstInt(self->word, 0, false);
}

static uint64_t ahead_of(const editor *self, ir branch, unsigned side) {
    return courses_ahead(&self->ways, self->api.GetSuccessor(branch, side));
}

/* A side with nothing ahead never ends, or can't be taken. */
static bool parts_ways(const editor *self, ir branch) {
    uint64_t taken = ahead_of(self, branch, 0), other = ahead_of(self, branch, 1);
    return taken && other && taken != other;
}

static ir address_of(const editor *self, const found_site *found, ir instruction) {
    const llvm *api = &self->api;
    if (found->is.kind == SITE_BRANCH)
        return api->BuildSelect(self->builder, api->GetCondition(instruction),
                                api->ConstInt(self->word, ahead_of(self, instruction, 0), false),
                                api->ConstInt(self->word, ahead_of(self, instruction, 1), false),
                                "");
    ir address = as_word(self, found->pointer);
    if (!found->index) return address;
    ir index = api->BuildZExtOrBitCast(self->builder, found->index, self->word, "");
    ir stride = api->ConstInt(self->word, found->stride, false);
    return api->BuildAdd(self->builder, address, api->BuildMul(self->builder, index, stride, ""),
                         "");
}

static bool add_note(const editor *self, const found_site *found, ir before) {
    const llvm *api = &self->api;
    site_list *sites = self->sites;
    if (sites->count == MOST_SITES) return false;
    if (!(sites->count & (sites->count - 1))) {
        site *grown = realloc(sites->items, (2 * sites->count + 1) * sizeof *grown);
        if (!grown) return false;
        sites->items = grown;
    }
    api->PositionBuilderBefore(self->builder, before);
    ir words[] = {self->who, api->ConstInt(self->word, sites->count, false),
                  address_of(self, found, before), as_word(self, found->object)};
    api->BuildCall2(self->builder, api->GlobalGetValueType(self->note), self->note, words,
                    sizeof words / sizeof(ir), "");
    sites->items[sites->count++] = found->is;
    return true;
}

static bool add_notes(const editor *self, ir block) {
    const llvm *api = &self->api;
    static const found_site WRITTEN = {{SITE_WRITTEN, .argument = NO_ARGUMENT}};
    for (ir each = api->GetFirstInstruction(block), next; each; each = next) {
        next = api->GetNextInstruction(each);
        found_site found[2];
        size_t count = site_find(api, self->module, self->kernel, each, found);
        if (count && found->is.kind == SITE_BRANCH && !parts_ways(self, each)) continue;
        for (size_t i = 0; i < count; i++)
            if (!add_note(self, &found[i], each) ||
                (found[i].is.kind == SITE_WRITE && !found[i].is.is_private &&
                 !add_note(self, &WRITTEN, next)))
                return false;
    }
    return true;
}

/* Its first argument is a function, which takes the others. */
static void define_tell(const editor *self) {
    const llvm *api = &self->api;
    ir types[TOLD_WORDS], words[TOLD_WORDS];
    for (unsigned i = 0; i < TOLD_WORDS; i++) {
        types[i] = self->word;
        words[i] = api->GetParam(self->tell, i + 1);
    }
    ir type = api->FunctionType(api->VoidTypeInContext(self->context), types, TOLD_WORDS, false);
    api->PositionBuilderAtEnd(self->builder,
                              api->AppendBasicBlockInContext(self->context, self->tell, ""));
    ir called = api->BuildIntToPtr(self->builder, api->GetParam(self->tell, 0),
                                   api->PointerType(type, 0), "");
    ir call = api->BuildCall2(self->builder, type, called, words, TOLD_WORDS, "");
    /* If the like ends of a path with a barrier and of one without are merged, PoCL 3.1 makes all
     * work-items take the branches that the first takes there. */
    api->AddCallSiteAttribute(
        call, (unsigned)LLVM_FUNCTION_INDEX,
        api->CreateEnumAttribute(self->context, attribute(api, "nomerge"), 0));
    api->BuildRetVoid(self->builder);
}

static bool rewrite(editor *self, const char *symbol) {
    const llvm *api = &self->api;
    self->kernel = api->GetNamedFunction(self->module, symbol);
    self->note = api->GetNamedFunction(self->module, "opvet_note");
    self->tell = api->GetNamedFunction(self->module, "opvet_tell");
    self->identify = api->GetNamedFunction(self->module, "opvet_identify");
    if (!self->kernel || !self->note || !self->tell || !self->identify) return false;
    define_tell(self);
    if (!flatten(self) || !courses_find(api, self->module, self->kernel, &self->ways)) return false;
    api->PositionBuilderBefore(self->builder,
                               api->GetFirstInstruction(api->GetFirstBasicBlock(self->kernel)));
    self->who = api->BuildCall2(self->builder, api->GlobalGetValueType(self->identify),
                                self->identify, NULL, 0, "");
    for (ir block = api->GetFirstBasicBlock(self->kernel); block;
         block = api->GetNextBasicBlock(block))
        if (!add_notes(self, block)) return false;
    /* Both name a temporary file, and PoCL's cache goes by the bitcode. */
    api->StripModuleDebugInfo(self->module);
    api->SetSourceFileName(self->module, "", 0);
    return run_passes(self, "always-inline");
}

unsigned char *instrument(void *program, const char *symbol, site_list *sites, size_t *size) {
    editor self = {.sites = sites};
    const llvm *api = &self.api;
    if (!llvm_find(&self.api)) return NULL;
    sites->count = 0;
    self.context = api->ContextCreate();
    self.builder = api->CreateBuilderInContext(self.context);
    self.word = api->Int64TypeInContext(self.context);
    unsigned char *bitcode = NULL;
    if (parse(&self, program) && rewrite(&self, symbol)) {
        ir buffer = api->WriteBitcodeToMemoryBuffer(self.module);
        *size = api->GetBufferSize(buffer);
        bitcode = malloc(*size);
        if (bitcode) memcpy(bitcode, api->GetBufferStart(buffer), *size);
        api->DisposeMemoryBuffer(buffer);
    }
    courses_free(&self.ways);
    api->DisposeBuilder(self.builder);
    api->ContextDispose(self.context); /* and its module */
    return bitcode;
}
