/* Checks a plugin's tables, so that the rest of the core can trust them. */
#pragma once

#include <opvet/plugin.h>

#include "base/cause.h"

bool descriptor_check_head(const opvet_plugin *head, cause *why);
bool descriptor_check_operator(const opvet_operator *op, cause *why);
bool descriptor_check_kernel(const opvet_kernel *kernel, cause *why);
bool descriptor_check_device(const opvet_device *device, cause *why);
