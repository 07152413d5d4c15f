/* Tensors as .npy files: dumps of a failing case, and `opvet ref`. */
#pragma once

#include "base/pages.h"
#include "plan/plan.h"

/* Makes dense host tensors in the shapes of others. Floats get `float_dtype`, unless that is 0. The
 * caller frees `memory`, even if this fails. */
bool tensor_files_allocate(const opvet_tensor *like, int32_t count, opvet_dtype float_dtype,
                           pages *memory, opvet_tensor *made, cause *why);

/* Writes x.npy for each input and y.expected.npy, in float64 for floats, for each output. */
bool tensor_files_dump_expected(const char *folder, const subject *bound, const instance *tensors,
                                pool *threads, cause *why);

/* Writes y.actual.npy for each output. */
bool tensor_files_dump_actual(const char *folder, const subject *bound, const instance *tensors,
                              cause *why);

/* Runs the reference on the test's input files, and writes its output files. */
bool tensor_files_reference(const subject *bound, pool *threads, cause *why);
