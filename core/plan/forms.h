/* The sets of attributes to try with one shape. */
#pragma once

#include "plan/subject.h"

/* Returns whether to go on. A respelling names the axes of another form in other words. */
typedef bool form_visitor(void *context, bool is_respelling);

/* Puts a form's attributes in the operator's order and types, and adds the defaults of those that
 * it lacks. Bit i of `present` is set if it had attribute i. */
bool forms_complete(const subject *bound, form *shaped, uint32_t *present, cause *why);

typedef enum breadth {
    BREADTH_GIVEN,  /* sweep only what a call names */
    BREADTH_SPARSE, /* each axis, and the other attributes by turns */
    BREADTH_ALL,
} breadth;

/* Sets the attributes of a completed form to each combination in turn. The test's values win over
 * the form's, and those over a sweep. */
void forms_walk(const subject *bound, form *shaped, uint32_t present, breadth how,
                form_visitor *visit, void *context);
