/* This build's functions, for array.c to choose. */
#include "numeric/isa/isa.h"

const array_functions PER_ISA(functions) = {
    .isa = ISA_NAME,
    .widen = isa_widen,
    .widen_integers = isa_widen_integers,
    .narrow = isa_narrow,
    .narrow_integers = isa_narrow_integers,
    .round = isa_round,
    .find_strays = isa_find_strays,
    .fill = isa_fill,
    .hash = isa_hash,
    .random = isa_random,
    .draw = isa_draw,
    .math = isa_math,
    .compare = isa_compare,
};
