/* What the shards of one run have in common, wherever each has its copy of the files. */
#pragma once

#include "driver/agenda.h"

/* A hash of the tests, their settings, and the contents of their sources, libraries, input files
 * and plugins. */
uint64_t fingerprint_of(const suite *from, const agenda *planned);
