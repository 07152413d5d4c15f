/* The key `needs`: CPU features and device types, without which a test is skipped. */
#pragma once

#include "model/test.h"
#include "registry/registry.h"

/* Gives the first need that this machine does not meet, or NULL. A name that is one slip from a
 * known one is an error, or the test would be skipped on every machine. Another unknown name may be
 * a new feature or a private device, and is only unmet. */
bool needs_find_unmet(const test *asked, const registry *plugins, const opvet_host *host,
                      const char **unmet, cause *why);
