/* Precedence: which of the layers of settings has the word on each key. */
#pragma once

#include "config/suite.h"

/* One operator, device and dtype out of a test's lists. Fields may be left empty. */
typedef struct selection {
    const char *op, *device;
    opvet_dtype dtype;
    bool is_exact;   /* so a [tolerance] must name the operator */
    bool gives_bool; /* so the limits of flags and [defaults], which are for many tests, don't apply
                      */
} selection;

/* First wins: the selection, flags, the [test], the last matching [tolerance] (once the selection
 * has a dtype), [defaults], default.ini. The device's and the run's settings come with them. */
void merge_settings(const suite *from, const declared *which, const selection *chosen, arena *owner,
                    settings *merged);

/* Checks that each [tolerance] selects operators and devices that exist. */
bool merge_check_tolerances(const suite *from, const strings *ops, const strings *device_types,
                            cause *why);

/* Checks that a name is a [device] section's or a type. */
bool merge_check_device(const suite *from, const char *name, const strings *device_types,
                        cause *why);
