/* Hears each access of an instrumented kernel, and finds those that are out of bounds or race, and
 * barriers that only some work-items reach. One work-group at a time may report. */
#pragma once

#include <opvet/device.h>

#include "site.h"

typedef struct monitor monitor;

/* What a kernel may touch through an argument. */
typedef struct extent {
    uint64_t bytes, overread;
    bool is_local;
    char name[48];
} extent;

enum { MOST_EXTENTS = 64, MOST_ITEMS = 1 << 16 /* in a group */ };

/* NULL if memory is short. `free` frees it. */
monitor *monitor_new(void);

/* Before a launch, whose global offset must be the address of the monitor. The first finding goes
 * to `seen`. All three must outlast the launch. */
void monitor_start(monitor *self, const site_list *sites, const extent *arguments,
                   opvet_observation *seen);
