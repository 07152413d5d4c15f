/* Runs a grid: one block at a time, and in it one warp at a time up to each barrier, so that a
 * missing barrier always shows. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"
#include "ptx.h"

/* A generic address has its space in the top byte. */
enum { SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_PARAMETER, SPACE_SHIFT = 56 };

typedef struct warp {
    lanes *registers;
    char *local;
    size_t places[WARP];
    uint32_t alive, at_barrier, parked; /* parked lanes wait for others of the warp */
} warp;

typedef struct machine {
    const ptx_kernel *kernel;
    char parameters[4096];
    size_t shared_bytes;
    warp *current;
    CUresult error;
} machine;

/* As on a GPU, a block finds there what the last one left. */
static char shared_memory[MOST_SHARED];

static uint64_t *operand(const machine *self, const instruction *step, int which) {
    int index = which < step->operand_count ? step->operands[which] : 0;
    return index < 0 ? self->kernel->constants[~index] : self->current->registers[index];
}

static uint64_t space_of(const instruction *step) {
    return has(step, MOD_shared)  ? SPACE_SHARED
           : has(step, MOD_local) ? SPACE_LOCAL
           : has(step, MOD_param) ? SPACE_PARAMETER
                                  : SPACE_GLOBAL;
}

static char *within(char *start, size_t size, uint32_t offset, size_t bytes) {
    return offset + bytes <= size ? start + offset : NULL;
}

static char *locate(machine *self, const instruction *step, int lane, uint64_t address,
                    size_t bytes) {
    address += (uint64_t)step->offset;
    size_t local_bytes = self->kernel->local_bytes;
    char *found;
    switch (space_of(step) ? space_of(step) : address >> SPACE_SHIFT) {
    case SPACE_SHARED: found = within(shared_memory, self->shared_bytes, address, bytes); break;
    case SPACE_LOCAL:
        found = within(self->current->local + lane * local_bytes, local_bytes, address, bytes);
        break;
    case SPACE_PARAMETER:
        found = within(self->parameters, sizeof self->parameters, address, bytes);
        break;
    default: found = memory_find(address, bytes);
    }
    if (address & (bytes - 1))
        self->error = CUDA_ERROR_MISALIGNED_ADDRESS;
    else if (!found)
        self->error = CUDA_ERROR_ILLEGAL_ADDRESS;
    return self->error ? NULL : found;
}

static size_t size_of(ptx_type type) { return (size_t)(type.bits << type.is_pair) / 8; }

static inline uint64_t load(const char *place, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) value |= (uint64_t)(unsigned char)place[i] << 8 * i;
    return value;
}

static inline void store(char *place, size_t size, uint64_t value) {
    for (size_t i = 0; i < size; i++) place[i] = (char)(value >> 8 * i);
}

static void transfer(machine *self, const instruction *step, uint32_t mask) {
    bool loads = step->code == OP_ld;
    int count = step->vector_count ? step->vector_count : 1;
    size_t size = size_of(step->type);
    const uint64_t *addresses = operand(self, step, loads ? count : 0);
    for (; mask; mask &= mask - 1) {
        int lane = __builtin_ctz(mask);
        char *place = locate(self, step, lane, addresses[lane], count * size);
        for (int i = 0; place && i < count; i++, place += size) {
            if (loads)
                operand(self, step, i)[lane] = ptx_widen(step->type, load(place, size));
            else
                store(place, size, operand(self, step, i + 1)[lane]);
        }
    }
}

static void update_atomically(machine *self, const instruction *step, uint32_t mask) {
    int first = step->code == OP_atom;
    size_t size = size_of(step->type);
    instruction inner = {step->inner, .type = step->type};
    if (step->type.bits == 32 && !has(step, MOD_shared)) inner.modifiers = 1ULL << MOD_ftz;
    for (; mask; mask &= mask - 1) {
        int lane = __builtin_ctz(mask);
        char *place = locate(self, step, lane, operand(self, step, first)[lane], size);
        if (!place) return;
        uint64_t before = load(place, size), after;
        const uint64_t *sources[] = {&before, &operand(self, step, first + 1)[lane],
                                     &operand(self, step, first + 2)[lane], &before};
        ptx_compute(&inner, 1, &after, sources);
        store(place, size, after);
        if (first) operand(self, step, 0)[lane] = before;
    }
}

/* mov.b32 {low, high}, whole; and the reverse. */
static void repack(const machine *self, const instruction *step, uint32_t mask) {
    ptx_type part = {'b', (uint8_t)(step->type.bits / step->vector_count)};
    bool packs = step->vector_start > 0;
    uint64_t *whole = operand(self, step, packs ? 0 : step->vector_count);
    for (; mask; mask &= mask - 1) {
        int lane = __builtin_ctz(mask);
        uint64_t value = packs ? 0 : whole[lane];
        for (int i = 0; i < step->vector_count; i++) {
            uint64_t *piece = &operand(self, step, step->vector_start + i)[lane];
            if (packs)
                value |= ptx_widen(part, *piece) << i * part.bits;
            else
                *piece = value >> i * part.bits;
        }
        if (packs) whole[lane] = value;
    }
}

/* What a lane that takes no part would give is undefined, so it is junk here. */
static void shuffle(const machine *self, const instruction *step, uint32_t mask) {
    lanes values;
    memcpy(values, operand(self, step, 1), sizeof values);
    for (int lane = 0; lane < WARP; lane++) {
        if (!(mask >> lane & 1)) continue;
        int distance = (int)(operand(self, step, 2)[lane] & 31);
        int control = (int)(operand(self, step, 3)[lane] & 0x1f1f), segment = control >> 8;
        int limit = (lane & segment) | (control & 31 & ~segment);
        int from = has(step, MOD_up)     ? lane - distance
                   : has(step, MOD_down) ? lane + distance
                   : has(step, MOD_bfly) ? lane ^ distance
                                         : (lane & segment) | (distance & ~segment);
        bool is_valid = has(step, MOD_up) ? from >= limit : from <= limit;
        if (!is_valid) from = lane;
        operand(self, step, 0)[lane] = mask >> from & 1 ? values[from] : 0xffffffff;
        self->current->registers[step->second_result][lane] = is_valid;
    }
}

static uint32_t lanes_where(const uint64_t *predicate) {
    uint32_t mask = 0;
    for (int lane = 0; lane < WARP; lane++) mask |= (uint32_t)(predicate[lane] & 1) << lane;
    return mask;
}

static void broadcast(uint64_t *result, uint32_t mask, uint64_t value) {
    for (; mask; mask &= mask - 1) result[__builtin_ctz(mask)] = value;
}

static void vote(const machine *self, const instruction *step, uint32_t mask) {
    uint32_t ayes = lanes_where(operand(self, step, 1)) & mask;
    broadcast(operand(self, step, 0), mask,
              has(step, MOD_all)   ? ayes == mask
              : has(step, MOD_any) ? ayes != 0
                                   : ayes);
}

static void convert_address(const machine *self, const instruction *step, uint32_t mask) {
    uint64_t *result = operand(self, step, 0), window = space_of(step) << SPACE_SHIFT;
    const uint64_t *address = operand(self, step, 1);
    for (int lane = 0; lane < WARP; lane++)
        if (mask >> lane & 1)
            result[lane] =
                address[lane] + (uint64_t)step->offset + (has(step, MOD_to) ? -window : window);
}

static void execute(machine *self, const instruction *step, uint32_t mask) {
    /* So much time passes between two readings that no kernel has to wait. */
    uint64_t *clock = self->current->registers[REGISTER_CLOCK];
    if (step->code == OP_mov && step->operands[1] == REGISTER_CLOCK)
        broadcast(clock, ~0U, clock[0] + (1 << 20));
    switch (step->code) {
    case OP_ld:
    case OP_st: transfer(self, step, mask); break;
    case OP_atom:
    case OP_red: update_atomically(self, step, mask); break;
    case OP_cvta: convert_address(self, step, mask); break;
    case OP_shfl: shuffle(self, step, mask); break;
    case OP_vote: vote(self, step, mask); break;
    case OP_activemask: broadcast(operand(self, step, 0), mask, mask); break;
    case OP_bar:
    case OP_barrier: self->current->at_barrier |= has(step, MOD_warp) ? 0 : mask; break;
    case OP_ret:
    case OP_exit: self->current->alive &= ~mask; break;
    case OP_trap: self->error = CUDA_ERROR_LAUNCH_FAILED; break;
    case OP_bra:
    case OP_membar:
    case OP_fence: break;
    case OP_unknown:
        fprintf(stderr, "the double of the CUDA driver can't run `%s`\n", step->name);
        self->error = CUDA_ERROR_NOT_SUPPORTED;
        break;
    default:
        if (step->vector_count)
            repack(self, step, mask);
        else
            ptx_compute(step, mask, operand(self, step, 0),
                        (const uint64_t *[]){operand(self, step, 1), operand(self, step, 2),
                                             operand(self, step, 3), operand(self, step, 4)});
    }
}

/* The lanes that must arrive before `step` runs. */
static uint32_t members_of(const machine *self, const instruction *step, uint32_t group) {
    if (step->code != OP_shfl && step->code != OP_vote && !has(step, MOD_warp)) return 0;
    return (uint32_t)operand(self, step, step->operand_count - 1)[__builtin_ctz(group)];
}

/* Runs lanes that stand together until they part, wait, or reach `meeting`, where others stand. */
static void run_group(machine *self, uint32_t group, size_t place, size_t meeting) {
    warp *lanes_of = self->current;
    uint32_t jumping = 0;
    size_t target = 0;
    while (place < meeting && !self->error) {
        const instruction *step = &self->kernel->code[place];
        uint32_t runnable = lanes_of->alive & ~lanes_of->at_barrier, mask = group;
        if (group & ~runnable) break;
        if (members_of(self, step, group) & runnable & ~group & ~lanes_of->parked) {
            lanes_of->parked |= group;
            break;
        }
        lanes_of->parked &= ~group;
        if (step->guard) {
            uint32_t holds = lanes_where(lanes_of->registers[step->guard]);
            mask &= step->guard_negated ? ~holds : holds;
        }
        if (mask) execute(self, step, mask);
        place++;
        if (step->code != OP_bra || !mask) continue;
        target = step->target;
        jumping = mask == group ? 0 : mask;
        if (jumping) break;
        place = target;
    }
    for (int lane = 0; lane < WARP; lane++)
        if (group >> lane & 1) lanes_of->places[lane] = jumping >> lane & 1 ? target : place;
}

/* The lanes that are furthest behind go first, which brings a warp together again. */
static void run_warp(machine *self, warp *next) {
    self->current = next;
    for (uint32_t runnable; !self->error && (runnable = next->alive & ~next->at_barrier);) {
        uint32_t ready = runnable & ~next->parked ? runnable & ~next->parked : runnable, group = 0;
        size_t place = SIZE_MAX, meeting = SIZE_MAX;
        for (int lane = 0; lane < WARP; lane++)
            if (ready >> lane & 1 && next->places[lane] < place) place = next->places[lane];
        for (int lane = 0; lane < WARP; lane++) {
            size_t own = next->places[lane];
            if (!(runnable >> lane & 1)) continue;
            if (own == place) group |= 1U << lane;
            if (own > place && own < meeting) meeting = own;
        }
        run_group(self, group, place, meeting);
    }
}

static void spread(lanes *registers, int lane, size_t index, const unsigned sizes[3]) {
    for (int axis = 0; axis < 3; index /= sizes[axis++]) {
        registers[axis][lane] = index % sizes[axis];
        registers[3 + axis][lane] = sizes[axis];
    }
}

static void run_block(machine *self, const ptx_launch *launch, size_t block, warp *warps,
                      size_t threads) {
    size_t count = (threads + WARP - 1) / WARP;
    lanes position[6];
    spread(position, 0, block, launch->grid);
    for (size_t i = 0; i < count; i++) {
        size_t own = threads - i * WARP;
        warps[i] =
            (warp){warps[i].registers, warps[i].local, .alive = own < WARP ? (1U << own) - 1 : ~0U};
        for (int j = 0; j < 6; j++)
            broadcast(warps[i].registers[REGISTER_TID + 6 + j], ~0U, position[j][0]);
    }
    for (bool goes_on = true; goes_on && !self->error;) {
        goes_on = false;
        for (size_t i = 0; i < count; i++) {
            warps[i].at_barrier = 0;
            run_warp(self, &warps[i]);
            goes_on = goes_on || warps[i].alive;
        }
    }
}

CUresult ptx_run(const ptx_kernel *kernel, const ptx_launch *launch) {
    /* Kept from launch to launch, since fresh pages would take longer than most kernels. */
    static lanes registers[1 << 18];
    static bool runs_backwards;
    size_t dynamic_start = (kernel->shared_bytes + 15) / 16 * 16;
    machine self = {kernel, .shared_bytes = dynamic_start + launch->dynamic_shared};
    for (size_t i = 0; i < kernel->parameter_count; i++)
        memcpy(self.parameters + kernel->parameters[i].offset, launch->arguments[i],
               kernel->parameters[i].size);
    size_t threads = (size_t)launch->block[0] * launch->block[1] * launch->block[2];
    size_t blocks = (size_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
    size_t count = (threads + WARP - 1) / WARP, each = (size_t)kernel->register_count;
    if (count * each > sizeof registers / sizeof *registers) return CUDA_ERROR_NOT_SUPPORTED;
    warp warps[1024 / WARP];
    char *local = malloc(count * WARP * kernel->local_bytes + 1);
    for (size_t i = 0; i < count; i++) {
        warps[i] = (warp){registers + i * each, local + i * WARP * kernel->local_bytes};
        broadcast(warps[i].registers[REGISTER_DYNAMIC_SHARED], ~0U, dynamic_start);
        for (int lane = 0; lane < WARP; lane++) {
            spread(warps[i].registers + REGISTER_TID, lane, i * WARP + lane, launch->block);
            warps[i].registers[REGISTER_LANE][lane] = (uint64_t)lane;
        }
    }
    /* A GPU promises no order of blocks. */
    runs_backwards ^= blocks > 1;
    for (size_t i = 0; i < blocks && !self.error; i++)
        run_block(&self, launch, runs_backwards ? blocks - 1 - i : i, warps, threads);
    free(local);
    return self.error;
}
