/* The sizes of a user's launch on an accelerator: `global` and `local`, or `grid`, `block` and
 * `shared`. */
#pragma once

#include "plan/instance.h"

/* Sets the subject's expressions, and a bit in `variables` for each variable that they name. */
bool geometry_parse(arena *owner, const expr_names *names, subject *bound, uint64_t *variables,
                    cause *why);

/* Refuses the keys and the arguments that the subject's device does not take, and asks for those
 * that it needs. */
bool geometry_check_device(const subject *bound, cause *why);

/* Sets the sizes in `sized`, and nothing else. */
bool geometry_evaluate(const subject *bound, const instance *laid_out, opvet_call *sized,
                       cause *why);

bool geometry_is_empty(const opvet_call *sized);
