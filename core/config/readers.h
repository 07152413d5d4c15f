/* Readers of settings' values, one for each kind. Each fills a field of struct test; lists are
 * added to. */
#pragma once

#include "model/test.h"

typedef struct reading {
    arena *owner;
    const char *value;
    place at; /* paths are relative to its file */
} reading;

typedef bool value_reader(const reading *in, void *field, cause *why);

/* Of two words; it sets `field` for the second. */
bool read_either(const reading *in, const char *no, const char *yes, bool *field, cause *why);

/* const char * */
value_reader read_text, read_label, read_path, read_output, read_library, read_case;

/* strings */
value_reader read_one_more, read_names, read_labels, read_paths, read_shapes, read_command,
    read_compiler_flags, read_sanitizers, read_expressions;

/* uint64_t */
value_reader read_unsigned, read_count, read_jobs, read_alignment;

/* optional */
value_reader read_limit, read_duration;

/* bool */
value_reader read_bool, read_subnormals, read_launcher;

/* the field's own type */
value_reader read_dtypes, read_level, read_format, read_supports, read_xfail, read_shard;

/* for bench and tune, in timing_readers.c */
value_reader read_positive, read_cache, read_percentage, read_strategy, read_member_candidates;

/* member */
value_reader read_member_text, read_member_output, read_member_values, read_member_input,
    read_member_range, read_member_dtype, read_member_layout, read_member_buffer;
