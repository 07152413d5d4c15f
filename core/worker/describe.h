/* What `opvet list` and `opvet describe` print. */
#pragma once

#include "base/text.h"
#include "registry/registry.h"

/* Appends each operator's name once, in alphabetical order. */
void describe_operator_names(const registry *plugins, arena *owner, strings *names);

void describe_operators(const registry *plugins, text *out);

/* Appends a line for each device of this type, and returns whether there is any. */
bool describe_device(const opvet_device *device, const opvet_host *services, text *out);

void describe_operator(const registry *plugins, const opvet_operator *op, text *out);
