/* A title and a case to report on. */
#pragma once

#include "report/title.h"
#include "support/scratch_folder.h"

static const title MINE = {"mine", "sum", "cpu", OPVET_FLOAT32};

#define CASE_AT(form)                                                                              \
    "op=sum device=cpu dtype=float32 shape=" form " pattern=usual seed=7 variant=call"
