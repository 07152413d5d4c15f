/* An interpreter for PTX, by which the double runs what NVRTC and nvcc really made of a kernel.
 *
 * It follows the PTX manual for the scalar instructions, barriers, shuffles and atomics. It has no
 * calls, textures or tensor cores, and gives approximate instructions their exact results. */
#pragma once

#include <cuda.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WARP = 32, MOST_OPERANDS = 10, MOST_PARAMETERS = 64, MOST_SHARED = 64 << 10 };

/* A register, in each thread of a warp. */
typedef uint64_t lanes[WARP];

// clang-format off
#define PTX_OPCODES(X) \
    X(add) X(sub) X(mul) X(mad) X(fma) X(div) X(rem) X(abs) X(neg) X(min) X(max) \
    X(and) X(or) X(xor) X(not) X(shl) X(shr) X(shf) X(bfe) X(bfi) X(prmt) X(popc) X(clz) \
    X(rcp) X(sqrt) X(rsqrt) X(ex2) X(lg2) X(tanh) X(copysign) \
    X(mov) X(selp) X(setp) X(set) X(cvt) X(exch) X(cas) X(inc) \
    X(cvta) X(ld) X(st) X(atom) X(red) X(shfl) X(vote) X(activemask) X(membar) X(fence) \
    X(bar) X(barrier) X(bra) X(ret) X(exit) X(trap)

#define PTX_MODIFIERS(X) \
    X(eq) X(ne) X(lt) X(le) X(gt) X(ge) X(equ) X(neu) X(ltu) X(leu) X(gtu) X(geu) X(num) X(nan) \
    X(rz) X(rm) X(rp) X(rni) X(rzi) X(rmi) X(rpi) X(ftz) X(sat) X(NaN) X(hi) X(wide) X(l) X(r) \
    X(clamp) X(global) X(const) X(shared) X(local) X(param) X(to) X(warp) X(up) X(down) X(bfly) \
    X(idx) X(all) X(any) X(ballot)

#define PTX_OPCODE(name) OP_##name,
#define PTX_MODIFIER(name) MOD_##name,
typedef enum opcode { OP_unknown, PTX_OPCODES(PTX_OPCODE) } opcode;
typedef enum modifier { PTX_MODIFIERS(PTX_MODIFIER) } modifier;
// clang-format on

typedef struct ptx_type {
    char kind; /* b, u, s, f, p for a predicate, or B for bfloat16 */
    uint8_t bits;
    bool is_pair; /* f16x2 */
} ptx_type;

/* An operand is a register's index or, negative, the complement of a constant's. */
typedef struct instruction {
    opcode code, inner; /* the `add` of atom.add */
    uint64_t modifiers;
    ptx_type type, source_type;
    int operands[MOST_OPERANDS], operand_count;
    int vector_start, vector_count; /* of the operands in braces */
    int guard, second_result;       /* registers, or 0: the p of `@p` and of `d|p` */
    bool guard_negated;
    int64_t offset; /* of the address */
    size_t target;  /* of a branch */
    const char *name, *label;
} instruction;

/* Registers 1 to 12 are %tid, %ntid, %ctaid and %nctaid, in x, y and z. */
enum {
    REGISTER_TID = 1,
    REGISTER_LANE = 13,
    REGISTER_CLOCK,
    REGISTER_DYNAMIC_SHARED,
    FIRST_FREE_REGISTER
};

typedef struct CUfunc_st {
    const char *name;
    struct {
        size_t offset, size;
    } parameters[MOST_PARAMETERS];
    size_t parameter_count, parameter_bytes, shared_bytes, local_bytes;
    int most_threads, most_dynamic_shared;
    instruction *code;
    size_t code_count;
    lanes *constants;
    int constant_count, register_count;
    struct CUfunc_st *next;
} ptx_kernel;

typedef struct CUmod_st {
    char *words; /* that all names point into */
    ptx_kernel *kernels;
} ptx_module;

typedef struct ptx_launch {
    unsigned grid[3], block[3], dynamic_shared;
    void **arguments;
} ptx_launch;

static inline bool has(const instruction *step, modifier which) {
    return step->modifiers >> which & 1;
}

/* Gives NULL for text that is not PTX. */
ptx_module *ptx_parse(const char *text);
void ptx_free(ptx_module *module);

/* Computes an instruction that only reads and writes registers, in the lanes of `mask`. */
void ptx_compute(const instruction *given, uint32_t mask, uint64_t *result,
                 const uint64_t *const sources[4]);

/* A value of `type`, with its sign extended if it has one. */
uint64_t ptx_widen(ptx_type type, uint64_t bits);

/* Gives the error that the hardware would. */
CUresult ptx_run(const ptx_kernel *kernel, const ptx_launch *launch);
