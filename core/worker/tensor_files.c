#include "worker/tensor_files.h"

#include <limits.h>
#include <stdio.h>

#include "base/file.h"
#include "base/machine.h"
#include "judge/reference.h"
#include "plan/forms.h"
#include "plan/survey.h"

bool tensor_files_allocate(const opvet_tensor *like, int32_t count, opvet_dtype float_dtype,
                           pages *memory, opvet_tensor *made, cause *why) {
    size_t total = 0;
    for (int32_t i = 0; i < count; i++) {
        made[i] = like[i];
        if (float_dtype && opvet_dtype_is_float(like[i].dtype)) made[i].dtype = float_dtype;
        size_t bytes = opvet_size(&made[i]) * opvet_dtype_size(made[i].dtype);
        if (!machine_check_memory(total += bytes, 0, why) || !pages_reserve(&memory[i], bytes, why))
            return FAIL_IN(why, "saving the tensors");
        made[i].data = memory[i].data;
    }
    return true;
}

static bool write_all(const char *folder, const tensor_rule *names, const char *suffix,
                      const opvet_tensor *tensors, int32_t count, cause *why) {
    for (int32_t i = 0; i < count; i++) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/%s%s.npy", folder, names[i].name, suffix);
        if (!npy_write(path, &tensors[i], why)) return false;
    }
    return true;
}

bool tensor_files_dump_expected(const char *folder, const subject *bound, const instance *tensors,
                                pool *threads, cause *why) {
    const opvet_problem *problem = &tensors->problem;
    pages memory[OPVET_MAX_OUTPUTS] = {0};
    opvet_tensor expected[OPVET_MAX_OUTPUTS];
    bool ok = directory_make(folder, 0777, why) &&
              write_all(folder, bound->tensors, "", problem->inputs, bound->input_count, why) &&
              tensor_files_allocate(problem->outputs, bound->output_count, OPVET_FLOAT64, memory,
                                    expected, why) &&
              reference_store(bound->op, problem, threads, expected, why) &&
              write_all(folder, bound->tensors + bound->input_count, ".expected", expected,
                        bound->output_count, why);
    for (size_t i = 0; i < COUNT_OF(memory); i++) pages_free(&memory[i]);
    return ok;
}

bool tensor_files_dump_actual(const char *folder, const subject *bound, const instance *tensors,
                              cause *why) {
    return write_all(folder, bound->tensors + bound->input_count, ".actual",
                     tensors->problem.outputs, bound->output_count, why);
}

static bool check_files(const subject *bound, const char **outputs, cause *why) {
    const members *named = &bound->test->run.outputs;
    for (int32_t i = 0; i < bound->input_count; i++)
        if (!bound->sources[i].file && !bound->op->inputs[i].is_optional)
            return FAIL(why, "%s needs --input %s=FILE.npy", bound->op->name,
                        bound->tensors[i].name);
    for (size_t i = 0; i < named->count; i++) {
        int32_t at;
        if (!subject_find_tensor(bound, &named->items[i], bound->input_count, bound->tensor_count,
                                 &at, why))
            return false;
        outputs[at] = named->items[i].text;
        for (int32_t input = 0; input < bound->input_count; input++)
            if (file_is_same(outputs[at], bound->sources[input].file))
                return FAIL(why, "%s is an input too, and would be lost", outputs[at]);
    }
    return named->count || FAIL(why, "say where the result goes: --output %s=FILE.npy",
                                bound->tensors[bound->input_count].name);
}

static bool shape_from_files(const subject *bound, planned *only, cause *why) {
    form *shaped = &only->item.form;
    uint32_t present;
    only->item.dtype = bound->dtype;
    shaped->attribute_count = 0;
    shaped->inputs.count = bound->input_count;
    for (int32_t i = 0; i < bound->input_count; i++)
        shaped->inputs.each[i] = bound->sources[i].file ? bound->sources[i].header.shape : ABSENT;
    if (!forms_complete(bound, shaped, &present, why)) return false;
    for (int32_t i = 0; i < bound->attribute_count; i++) {
        const value_list *given = &bound->attributes[i].given;
        if (given->count > 1)
            return FAIL(why, "--attr %s: give one value; a list is written [0, 1]",
                        shaped->names[i]);
        if (given->count) shaped->attributes[i] = given->items[0];
    }
    if (instance_shape(bound, shaped, &only->tensors, why) == FIT_OK)
        return instance_lay_out(bound, (layout){LAYOUT_DENSE}, &only->tensors, why) != FIT_ERROR &&
               survey_check_memory(only, 0, why);
    text written = {0};
    shapes_write(&shaped->inputs, &written);
    cause_write_before(why, "%s rejects the shape %s", bound->op->name, text_string(&written));
    text_free(&written);
    return false;
}

bool tensor_files_reference(const subject *bound, pool *threads, cause *why) {
    const char *outputs[MAX_TENSORS] = {0};
    pages memory[MAX_TENSORS] = {0};
    planned only;
    opvet_tensor *tensors = only.tensors.tensors;
    bool ok = check_files(bound, outputs, why) && shape_from_files(bound, &only, why) &&
              tensor_files_allocate(tensors, bound->tensor_count, 0, memory, tensors, why);
    for (int32_t i = 0; ok && i < bound->input_count; i++)
        ok = !bound->sources[i].file || npy_read(bound->sources[i].file, &bound->sources[i].header,
                                                 tensors[i].dtype, tensors[i].data, why);
    ok = ok && reference_store(bound->op, &only.tensors.problem, threads,
                               only.tensors.problem.outputs, why);
    for (int32_t i = bound->input_count; ok && i < bound->tensor_count; i++)
        ok = !outputs[i] || npy_write(outputs[i], &tensors[i], why);
    for (size_t i = 0; i < COUNT_OF(memory); i++) pages_free(&memory[i]);
    return ok;
}
