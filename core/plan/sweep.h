/* The shapes that a test with no `shape` runs on. */
#pragma once

#include "plan/subject.h"

/* Appends the operator's sweep, each entry once, as case_parse_form reads them. An entry that the
 * test does not take is followed by a stand-in that it does, where there is one. */
void sweep_shapes(arena *owner, const subject *bound, strings *entries);
