#include "numeric/fp_state.h"

#include <fenv.h>
#include <stdbool.h>

#include "base/memory.h"

/* Some bits of the state. A change is told as `words` and then the name of the new value, if its
 * values have names. */
typedef struct field {
    fp_state mask;
    const char *words;
    const char *values[4];
} field;

#if defined(__x86_64__)

/* The state is MXCSR, with the x87 control word above it and then one bit for the x87 stack. */
#define X87(bits) ((fp_state)(bits) << 32)
#define X87_STACK_IN_USE X87(0x10000)

static const field fields[] = {
    {0x8000, "turned flush-to-zero", {"off", "on"}},
    {0x0040, "turned denormals-are-zero", {"off", "on"}},
    {0x6000, "set rounding", {"to nearest", "downward", "upward", "toward zero"}},
    {0x1f80, "changed which exceptions trap"},
    {X87(0x0c00), "set x87 rounding", {"to nearest", "downward", "upward", "toward zero"}},
    {X87(0x0300), "set x87 precision to", {"24 bits", "a reserved value", "53 bits", "64 bits"}},
    {X87(0x003f), "changed which x87 exceptions trap"},
    {X87_STACK_IN_USE, "left the x87 stack", {"empty", "in use (MMX without emms?)"}},
};

/* fxam is far quicker than storing the tag word, and both MMX and a push fill the top register. */
static bool x87_stack_is_in_use(void) {
    enum { PENDING = 0x80, CLASS = 0x4500, EMPTY = 0x4100 };
    uint16_t status = 0;
    __asm__ volatile("fnstsw %0" : "=a"(status));
    if (status & PENDING) return false; /* fxam would trap; the control word shows the change */
    __asm__ volatile("fxam; fnstsw %0" : "=a"(status));
    return (status & CLASS) != EMPTY;
}

fp_state fp_state_read(void) {
    enum { STICKY_FLAGS = 0x3f };
    uint32_t mxcsr = 0;
    uint16_t control = 0;
    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(mxcsr), "=m"(control));
    return (mxcsr & ~STICKY_FLAGS) | X87(control) | (x87_stack_is_in_use() ? X87_STACK_IN_USE : 0);
}

void fp_state_write(fp_state state) {
    uint32_t mxcsr = (uint32_t)state;
    uint16_t control = (uint16_t)(state >> 32);
    __asm__ volatile("fninit; fldcw %0; ldmxcsr %1" : : "m"(control), "m"(mxcsr) : "memory");
}

#elif defined(__aarch64__)

static const field fields[] = {
    {1 << 24, "turned flush-to-zero", {"off", "on"}},
    {1 << 19, "turned float16 flush-to-zero", {"off", "on"}},
    {3 << 22, "set rounding", {"to nearest", "upward", "downward", "toward zero"}},
    {1 << 25, "turned default-NaN mode", {"off", "on"}},
    {1 << 26, "turned the alternative half format", {"off", "on"}},
    {0x9f00, "changed which exceptions trap"},
};

fp_state fp_state_read(void) {
    fp_state state = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(state));
    return state;
}

void fp_state_write(fp_state state) { __asm__ volatile("msr fpcr, %0" : : "r"(state) : "memory"); }

#else

static const field fields[] = {{UINT32_MAX, "changed the rounding mode"}};

fp_state fp_state_read(void) { return (fp_state)fegetround(); }
void fp_state_write(fp_state state) { fesetround((int)state); }

#endif

void fp_state_describe(fp_state before, fp_state after, text *out) {
    fp_state untold = before ^ after;
    const char *separator = "";
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const field *part = &fields[i];
        if (!(untold & part->mask)) continue;
        text_add_format(out, "%s%s", separator, part->words);
        if (part->values[0]) {
            fp_state value = (after & part->mask) >> __builtin_ctzll(part->mask);
            text_add_format(out, " %s", part->values[value]);
        }
        untold &= ~part->mask;
        separator = ", ";
    }
    if (untold) {
        text_add_format(out, "%schanged floating-point control bits %#llx", separator,
                        (unsigned long long)untold);
    }
}
