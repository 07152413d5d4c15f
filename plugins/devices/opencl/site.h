/* The places where a kernel touches memory that work-items share, or waits for the others. */
#pragma once

#include <stdint.h>

#include "llvm.h"

typedef enum site_kind {
    SITE_READ,
    SITE_WRITE,
    SITE_WRITTEN, /* follows each write */
    SITE_ATOMIC,
    SITE_BARRIER,
    SITE_BRANCH, /* its address has a bit for each barrier that the side taken may come to next */
} site_kind;

enum { NO_ARGUMENT = -1, MOST_SITES = UINT16_MAX };

typedef struct site {
    site_kind kind;
    uint32_t bytes;
    bool is_volatile;
    bool is_of_flag;      /* a write of a constant, or a read that is only compared */
    bool may_be_declared; /* in an array of the kernel's own */
    bool is_private;      /* in one of the work-item's own */
    bool is_blind;        /* an atomic whose result is not used */
    uint64_t arguments;   /* a bit for each that it may point into */

    /* If it can point into one object only. */
    int32_t argument;
    uint64_t declared_bytes;
    char declared_name[48];

    char place[64]; /* "file.cl:12" */
} site;

/* A site in the IR. Its address is `pointer` + `index` * `stride`. */
typedef struct found_site {
    site is;
    ir pointer, index; /* both may be NULL */
    uint64_t stride;
    ir object; /* the only one that it can point into, or NULL */
} found_site;

/* site.c. Gives the sites of an instruction, and their count. The kernel calls only built-ins. */
size_t site_find(const llvm *api, ir module, ir kernel, ir instruction, found_site found[2]);

/* courses.c. For each of a kernel's blocks, the barriers that a work-item may come to first from
 * its start: a bit for each, which several may share, and one for the kernel's end. */
typedef struct courses {
    size_t count;
    ir *blocks;
    uint64_t *ahead;
} courses;

/* False if memory is short. `courses_free` follows in any case. */
bool courses_find(const llvm *api, ir module, ir kernel, courses *found);
uint64_t courses_ahead(const courses *found, ir block);
void courses_free(courses *found);

/* instrument.c */
typedef struct site_list {
    site *items;
    size_t count;
} site_list;

/* Takes a cl_program that PoCL has compiled but not linked, from a source that starts with
 * source/monitor.cl. Gives bitcode in which `symbol` reports its sites, or NULL. The caller frees
 * it, and `sites`. */
unsigned char *instrument(void *program, const char *symbol, site_list *sites, size_t *size);
