/* The structs that the host passes to portable kernels by value. Both sides compile this file. */

enum { MOST_AXES = 16, MOST_OPERANDS = 4 };

/* Nested loops, innermost first, and how far each operand moves along each, in elements. */
typedef struct loop_nest {
    long rank;
    long sizes[MOST_AXES];
    long strides[MOST_OPERANDS][MOST_AXES];
} loop_nest;

/* A sum over some axes of a dense tensor. Each result's terms are cut into segments, and the
 * threads of a team add up one segment. */
typedef struct sum_plan {
    loop_nest groups; /* the kept axes, but for those inside all reduced ones */
    loop_nest lines;  /* the reduced axes; in `sum_rows`, but for the innermost */
    long width;       /* the elements that lie side by side: of a row, or of the results */
    long packs;       /* that cover them */
    long terms;       /* packs in one sum */
    long share;       /* of those, in one segment */
    long segments;
    long tasks;      /* segments of all sums */
    long team_shift; /* a team has 2 to this power of threads */
    long is_aligned; /* the input starts on a pack */
} sum_plan;
