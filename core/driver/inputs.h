/* The files that a run reads. */
#pragma once

#include "driver/agenda.h"

/* Fails if an output can't be written, or would replace one of them. */
bool inputs_guard(const runner *from, const agenda *planned, cause *why);
