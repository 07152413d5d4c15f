/* What this process's control groups, and those above them, leave it: version 1 or 2. */
#pragma once

/* `root` is put before /proc and the mount points; it is "" outside tests. With no bound they give
 * INFINITY. */
double cgroup_cores(const char *root);
double cgroup_free_bytes(const char *root);
