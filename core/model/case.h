/* A case, and its one encoding, which serves the replay command, the id and the workers:
 *
 *     op=selu device=cpu dtype=float32 shape=8x16 attr.NAME=1 pattern=usual seed=7 variant=avx2
 *
 * with layout=NAME:N and origin=N after it, unless they are dense and 0. */
#pragma once

#include "base/memory.h"
#include "model/shape.h"

enum { LABEL_BYTES = 32, CASE_MAX_TEXT = 8192, CASE_ID_BYTES = 17 };

/* The variant in the cases of a user's kernel. */
#define CASE_VARIANT_OF_CALL "call"

typedef char label[LABEL_BYTES];

/* What decides the shapes of all tensors. */
typedef struct form {
    shapes inputs;
    int32_t attribute_count;
    label names[OPVET_MAX_ATTRIBUTES];
    opvet_value attributes[OPVET_MAX_ATTRIBUTES];
} form;

typedef enum layout_kind {
    LAYOUT_DENSE,
    LAYOUT_OFFSET,  /* tensor `which` has the least alignment allowed, the others the most */
    LAYOUT_STRIDED, /* `which` is a stride_kind */
    LAYOUT_INPLACE, /* the first output lies over input `which` */
    LAYOUT_ALIASED, /* input `which` is the first input: one pointer for both */
} layout_kind;

typedef enum stride_kind {
    STRIDE_PADDED,
    STRIDE_STEPPED,
    STRIDE_REVERSED,
    STRIDE_KINDS
} stride_kind;

typedef struct layout {
    layout_kind kind;
    int32_t which;
} layout;

typedef struct test_case {
    label op, device, pattern, variant;
    opvet_dtype dtype;
    form form;
    layout layout;
    uint64_t seed;
    uint64_t origin; /* the index, in the pattern, of each input's first element */
} test_case;

/* Whether a name can stand in a case: letters, digits, '_', '-' and '.', and short. */
bool case_check_label(const char *what, const char *name, cause *why);

/* For a checked name. */
void case_set_label(label target, const char *name);

void case_write(const test_case *item, text *out);

/* Writes "shape=... attr.NAME=...". */
void case_write_form(const form *item, text *out);

/* The same without "shape=", as case_parse_form reads it. */
void case_write_entry(const form *item, text *out);
void case_write_layout(layout item, text *out);

bool case_parse(const char *source, test_case *item, cause *why);

/* Takes the shapes alone, or with attributes after them: "188 attr.out_shape=2x94". */
bool case_parse_form(const char *source, form *item, cause *why);

uint64_t case_id(const char *test_name, const char *encoded);

/* As 16 hexadecimal digits. */
void case_write_id(const char *test_name, const char *encoded, char id[CASE_ID_BYTES]);

/* The folder in `parent` for its tensors. A test's name may hold anything, and can't lead out. */
const char *case_folder(arena *owner, const char *parent, const char *test_name,
                        const char *encoded);
