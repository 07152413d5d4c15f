/* What this CPU can do. */
#pragma once

#include <stdbool.h>

#include "base/nearest.h"
#include "base/text.h"

/* Takes the names of gcc and of /proc/cpuinfo, in any letter case: "avx2", "sse4.1", "sse4_1",
 * "neon", "x86_64". An unknown name is absent. The variable OPVET_ISA, set to baseline or avx2,
 * hides the features past that level. */
bool cpu_has(const char *feature);

/* Whether it is one of the features that kernels commonly need, on any architecture. */
bool cpu_knows(const char *feature);
void cpu_offer_features(nearest *search);

/* Whether it has each of a list separated by spaces; NULL is the empty list. */
bool cpu_has_all(const char *features);

/* Appends the model's name. Quick: it does not read /proc on x86-64. */
void cpu_describe(text *out);

/* Appends what tells apart CPUs for which -march=native gives different code. */
void cpu_identify(text *out);
