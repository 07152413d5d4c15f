/* The folder that holds built kernels: where it is, its locks, and its size.
 *
 *     KEY.inputs       what a build read, and the hash of its product
 *     HASH.so          a product; named by its contents, so that a path never changes its meaning
 *     KEY.lock         held during a build
 *     KEY.work-XXXXXX  the folder that it works in
 *
 * Any file may be missing or corrupt at any time; that costs a build. */
#pragma once

#include <stdint.h>

#include "base/cause.h"
#include "base/memory.h"

/* Finds or makes a folder that only this user can write to. */
bool cache_folder_open(arena *owner, const char **folder, cause *why);

const char *cache_folder_path(arena *owner, const char *folder, uint64_t name, const char *suffix);

/* Waits for the lock. Gives -1 where the file system has no locks; building twice is still safe. */
int cache_folder_lock(const char *path);
void cache_folder_unlock(const char *path, int lock);

/* Removes a build's folder with the files in it. */
void cache_folder_remove_work(const char *path);

/* Removes what killed builds left and, past `limit` bytes, the files unused for longest. */
void cache_folder_tidy(const char *folder, size_t limit);
