/* A kernel with flaws to order, for the tests of what is reported. */
#pragma once

#include "support/program.h"

/* Writes k.ini, with the tests given. They may call selu(x, y, size, from, below), which is wrong
 * from index `from` on, where x < `below`. */
static inline void write_flawed(const char *tests) {
    scratch_write("k.c",
                  "#include <math.h>\n"
                  "#include <stddef.h>\n"
                  "void selu(const float *x, float *y, size_t n, size_t from, float below) {\n"
                  "    for (size_t i = 0; i < n; i++) {\n"
                  "        y[i] = x[i] > 0 ? 1.0507009873554805 * x[i]\n"
                  "                        : 1.7580993408473768 * expm1(x[i]);\n"
                  "        if (i >= from && x[i] < below) y[i] += 1;\n"
                  "    }\n"
                  "}\n");
    scratch_write("k.ini", formatted("[defaults]\nop = selu\nsource = k.c\ndtype = float32\n"
                                     "level = smoke\nshape = 1, 2, 3, 4, 5, 6, 7, 8, 4x8\n%s",
                                     tests));
}

#define FLAWED(from, below)                                                                        \
    "call = selu(x, y, (size_t) y.size, (size_t) " #from ", (float) " #below ")\n"

#define SOUND FLAWED(99999999, 9)
#define WRONG_AT_4X8 FLAWED(24, 9)
