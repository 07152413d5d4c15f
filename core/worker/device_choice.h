/* Which of a type's devices a test means. */
#pragma once

#include <opvet/device.h>

#include "model/test.h"

/* Gives the test's `index` or, with a `name`, that of the index-th device whose description holds
 * the name, in any letter case. */
bool device_choose(const opvet_device *type, const opvet_host *services, const test *asked,
                   int32_t *index, cause *why);
