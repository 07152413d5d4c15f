/* Reads result files into a digest, and makes sure that they are whole and belong together. */
#pragma once

#include "report/digest.h"

/* Fails if a file is cut short or given twice, or if a shard is missing or from another run. */
bool result_files_read(const strings *paths, digest *into, cause *why);
