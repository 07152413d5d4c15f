#include "worker/handover.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "plan/geometry.h"
#include "plan/survey.h"
#include "worker/tensor_files.h"
#include "worker/watch.h"

static const size_t LARGEST_KERNEL = (size_t)2 << 30;

typedef struct handover {
    launcher *kernel;
    const subject *bound;
    planned *next;
    const char *folder;
    arena scratch;
    cause *why;
} handover;

static bool write_tensors(handover *self) {
    instance *shaped = &self->next->tensors;
    const subject *bound = self->bound;
    pool *threads = self->kernel->on->threads;
    pages memory[OPVET_MAX_INPUTS] = {0};
    supply from = instance_supply(bound, shaped, &self->next->item);
    watch_enter(self->kernel->on->shared, PHASE_GENERATING, watch_patience(shaped->elements));
    bool ok = survey_check_memory(self->next, 0, self->why) &&
              tensor_files_allocate(shaped->tensors, bound->input_count, 0, memory, shaped->tensors,
                                    self->why) &&
              supply_fill(&from, 0, threads, self->why) &&
              tensor_files_dump_expected(self->folder, bound, shaped, threads, self->why);
    for (int32_t i = 0; i < bound->input_count; i++) {
        pages_free(&memory[i]);
        shaped->tensors[i].data = NULL;
    }
    return ok;
}

static bool copy_file(const char *from, const char *to, cause *why) {
    text contents = {0};
    bool ok = file_read(from, LARGEST_KERNEL, &contents, why) &&
              file_replace(to, &(file_part){contents.data, contents.length}, 1, why);
    text_free(&contents);
    return ok;
}

/* The file that holds the kernel, or NULL. */
static const char *find_kernel(const handover *self) {
    const kernel_entry *entry = self->next->kernel->entry;
    const char *library = self->bound->test->library;
    if (self->kernel->current.product) return self->kernel->current.product;
    if (entry) return entry->from->path;
    return library && strchr(library, '/') ? library : NULL;
}

/* Thousands of cases may share a build, so all but the first get a link to its copy. */
static bool write_kernel(handover *self, json_t *about) {
    launcher *kernel = self->kernel;
    const stage *on = kernel->on;
    const char *from = find_kernel(self);
    if (!from && (!on->device->save || self->bound->test->is_host_launcher)) return true;
    const char *name = from ? "kernel.so" : "kernel.bin";
    const char *to = path_resolve(&self->scratch, self->folder, name);
    json_object_set_new(about, "kernel", json_string(name));
    unlink(to);
    const char *identity = from ? from : kernel->current.key;
    if (kernel->copied == identity && link(kernel->copy, to) == 0) return true;
    kernel->copied = identity;
    kernel->copy = arena_copy(kernel->owner, to);
    if (from) return copy_file(from, to, self->why);
    watch_enter(on->shared, PHASE_BUILDING, BUILD_SECONDS);
    return hook_check(self->bound->host, on->device->save(on->handle, kernel->current.state, to),
                      self->why);
}

static void set_words(json_t *about, const char *key, const strings *words) {
    if (!words->count) return;
    json_t *list = json_array();
    for (size_t i = 0; i < words->count; i++)
        json_array_append_new(list, json_string(words->items[i]));
    json_object_set_new(about, key, list);
}

static void set_sizes(json_t *about, const char *key, const opvet_launch_size *sized) {
    if (!sized->rank) return;
    json_t *list = json_array();
    for (int32_t i = 0; i < sized->rank; i++)
        json_array_append_new(list, json_integer((json_int_t)sized->sizes[i]));
    json_object_set_new(about, key, list);
}

static json_t *describe_tensor(const handover *self, int32_t at) {
    const opvet_tensor *tensor = &self->next->tensors.tensors[at];
    const tensor_rule *rule = &self->bound->tensors[at];
    int32_t inputs = self->bound->input_count, outputs = self->bound->output_count;
    json_t *shape = json_array();
    for (int32_t i = 0; i < tensor->rank; i++)
        json_array_append_new(shape, json_integer(tensor->shape[i]));
    const char *role = at < inputs ? "input" : at < inputs + outputs ? "output" : "buffer";
    const char *start = at < inputs || rule->start == START_POISONED ? NULL
                        : rule->start == START_ZEROED                ? "0"
                                                      : self->bound->tensors[rule->start].name;
    return json_pack("{ss ss so ss ss*}", "role", role, "dtype", dtype_name(tensor->dtype), "shape",
                     shape, "layout", rule->column_major ? "column_major" : "row_major", "init",
                     start);
}

static json_t *describe_value(const handover *self, const opvet_argument *argument) {
    const opvet_host *services = self->bound->host;
    opvet_tensor scalar = {.data = (void *)&argument->bits, .dtype = argument->dtype};
    json_t *value;
    if (opvet_dtype_is_float(argument->dtype)) {
        double real;
        services->load(&scalar, 0, 1, &real);
        value = isfinite(real) ? json_real(real) : json_sprintf("%g", real);
    } else {
        int64_t integer;
        services->load_integers(&scalar, 0, 1, &integer);
        value = json_integer(integer);
    }
    return json_pack("{ss so}", "dtype", dtype_name(argument->dtype), "value", value);
}

static json_t *describe_argument(const handover *self, const call_argument *written,
                                 const opvet_argument *argument) {
    switch (argument->kind) {
    case OPVET_ARGUMENT_VALUE: return describe_value(self, argument);
    case OPVET_ARGUMENT_LOCAL: return json_pack("{sI}", "local", (json_int_t)argument->bits);
    case OPVET_ARGUMENT_STREAM: return json_pack("{sb}", "stream", true);
    default:
        return json_pack("{ss?}", argument->kind == OPVET_ARGUMENT_ELEMENT ? "element" : "tensor",
                         written->tensor < 0 ? NULL : self->bound->tensors[written->tensor].name);
    }
}

static bool describe_call(handover *self, json_t *about) {
    const subject *bound = self->bound;
    const test *asked = bound->test;
    opvet_argument arguments[CALL_MAX_ARGUMENTS];
    opvet_call sized = {0};
    if (!instance_bind_call(bound, &self->next->tensors, arguments, self->why) ||
        !geometry_evaluate(bound, &self->next->tensors, &sized, self->why))
        return false;
    json_t *list = json_array();
    for (size_t i = 0; i < bound->call.argument_count; i++)
        json_array_append_new(list,
                              describe_argument(self, &bound->call.arguments[i], &arguments[i]));
    json_object_set_new(about, "symbol", json_string(bound->call.symbol));
    json_object_set_new(about, "arguments", list);
    if (bound->call.result >= 0)
        json_object_set_new(about, "result", json_string(bound->tensors[bound->call.result].name));
    if (asked->library) json_object_set_new(about, "library", json_string(asked->library));
    set_words(about, "sources", &asked->sources);
    set_words(about, "cflags", &asked->cflags);
    set_sizes(about, "global", &sized.global);
    set_sizes(about, "local", &sized.local);
    set_sizes(about, "grid", &sized.grid);
    set_sizes(about, "block", &sized.block);
    if (sized.shared) json_object_set_new(about, "shared", json_integer((json_int_t)sized.shared));
    return true;
}

static bool write_manifest(handover *self, json_t *about) {
    json_t *tensors = json_object();
    for (int32_t i = 0; i < self->bound->tensor_count; i++)
        json_object_set_new(tensors, self->bound->tensors[i].name, describe_tensor(self, i));
    json_object_set_new(about, "tensors", tensors);
    set_words(about, "defines", &self->kernel->current.defines);
    if (self->bound->test->call && !describe_call(self, about)) return false;
    const char *path = path_resolve(&self->scratch, self->folder, "case.json");
    return json_dump_file(about, path, JSON_INDENT(2)) == 0 ||
           FAIL(self->why, "%s: %s", path, strerror(errno));
}

bool handover_write(launcher *kernel, planned *next, cause *why) {
    /* The other layouts hold the same values. */
    if (next->item.layout.kind != LAYOUT_DENSE) return true;
    const test *asked = kernel->bound->test;
    handover self = {kernel, kernel->bound, next, .why = why};
    text encoded = {0};
    case_write(&next->item, &encoded);
    self.folder = case_folder(&self.scratch, asked->run.dump, asked->name, encoded.data);
    json_t *about = json_pack("{ss ss ss}", "case", encoded.data, "op", next->item.op, "pattern",
                              next->item.pattern);
    json_object_set_new(about, "test", json_string(asked->name));
    bool ok = write_tensors(&self) && write_kernel(&self, about) && write_manifest(&self, about);
    json_decref(about);
    text_free(&encoded);
    arena_free(&self.scratch);
    return ok || FAIL_IN(why, "--dump");
}
