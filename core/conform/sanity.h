/* Finds mistakes in an operator's tables that do not keep its plugin from loading. */
#pragma once

#include "registry/registry.h"

/* Checks the kernels that any plugin has for it too. */
bool sanity_check(const registry *plugins, const opvet_operator *op, cause *why);
