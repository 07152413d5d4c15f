/* Compiled device code, PTX or a cubin, and the kernels in it. */
#pragma once

#include <opvet/host.h>

#include "common/word_list.h"

typedef struct image {
    char *bytes; /* with a NUL after them */
    size_t size;
    char *ptx;         /* what a cubin was made from, if that is known */
    word_list symbols; /* the image's own names of the kernels that were asked for */
} image;

/* Reads a file of any kind into `bytes` and `size`. */
opvet_status image_read(const opvet_host *host, const char *path, image *read);

/* Its PTX, or NULL. */
const char *image_ptx(const image *from);

void image_free(image *held);

/* Adds to `symbols` the kernel that `wanted` names: exactly, or as C++ source would. */
opvet_status image_select(const opvet_host *host, image *from, const char *file,
                          const char *wanted);

static inline bool is_mangled(const char *name) { return name[0] == '_' && name[1] == 'Z'; }
