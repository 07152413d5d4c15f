/* A GPU starts a block's warps together and in order, so a kernel that lacks a barrier is nearly
 * always right by luck. In a second edition of its PTX each warp waits, at the start and after each
 * barrier, for a time that depends on its rank in an order that the launch gives. Blocks start at
 * different times too. Waiting changes nothing that a sound kernel may count on. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"

/* The order's low five bits flip those of a warp's number, and its next two those of a block's. A
 * rank is 4096 cycles. Only the first 64 waits are kept, so that a long loop stays quick. */
static const char START[] = ".reg .pred %opvet_waits;\n"
                            ".reg .u32 %opvet_delay, %opvet_left, %opvet_a, %opvet_b, %opvet_c;\n"
                            "mov.u32 %opvet_a, %tid.z;\n"
                            "mov.u32 %opvet_b, %ntid.y;\n"
                            "mov.u32 %opvet_c, %tid.y;\n"
                            "mad.lo.u32 %opvet_a, %opvet_a, %opvet_b, %opvet_c;\n"
                            "mov.u32 %opvet_b, %ntid.x;\n"
                            "mov.u32 %opvet_c, %tid.x;\n"
                            "mad.lo.u32 %opvet_a, %opvet_a, %opvet_b, %opvet_c;\n"
                            "shr.u32 %opvet_a, %opvet_a, 5;\n"
                            "mov.u32 %opvet_b, %ctaid.x;\n"
                            "mov.u32 %opvet_c, %ctaid.y;\n"
                            "add.u32 %opvet_b, %opvet_b, %opvet_c;\n"
                            "mov.u32 %opvet_c, %ctaid.z;\n"
                            "add.u32 %opvet_b, %opvet_b, %opvet_c;\n"
                            "mad.lo.u32 %opvet_a, %opvet_b, 32, %opvet_a;\n"
                            "ld.param.u32 %opvet_b, [opvet_order];\n"
                            "xor.b32 %opvet_a, %opvet_a, %opvet_b;\n"
                            "and.b32 %opvet_a, %opvet_a, 127;\n"
                            "mul.lo.u32 %opvet_delay, %opvet_a, 4096;\n"
                            "mov.u32 %opvet_left, 64;\n";

static const char WITHOUT_BLOCKS_DELAY[] = "and.b32 %opvet_delay, %opvet_delay, 131071;\n";

static void write_wait(FILE *out, size_t number) {
    fprintf(out,
            "\nsub.s32 %%opvet_left, %%opvet_left, 1;\n"
            "setp.gt.s32 %%opvet_waits, %%opvet_left, 0;\n"
            "selp.u32 %%opvet_delay, %%opvet_delay, 0, %%opvet_waits;\n"
            "mov.u32 %%opvet_a, %%clock;\n"
            "opvet_wait_%zu:\n"
            "mov.u32 %%opvet_b, %%clock;\n"
            "sub.u32 %%opvet_b, %%opvet_b, %%opvet_a;\n"
            "setp.lt.u32 %%opvet_waits, %%opvet_b, %%opvet_delay;\n"
            "@%%opvet_waits bra opvet_wait_%zu;\n",
            number, number);
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *skip_blanks(const char *text) { return text + strspn(text, " \t\r\n"); }

/* What follows the parenthesis that opens the kernel's parameters, or NULL. */
static const char *find_parameters(const char *text, const char *symbol) {
    while ((text = strstr(text, ".entry"))) {
        text = skip_blanks(text + strlen(".entry"));
        if (!starts_with(text, symbol)) continue;
        text = skip_blanks(text + strlen(symbol));
        if (*text == '(') return text + 1;
    }
    return NULL;
}

static bool is_barrier(const char *text) {
    return (isspace((unsigned char)text[-1]) || strchr(";{}:", text[-1])) &&
           (starts_with(text, "bar.") || starts_with(text, "barrier.")) &&
           !starts_with(text, "bar.warp");
}

/* Copies all from the start of a kernel's body on. */
static void write_body(FILE *out, const char *text) {
    size_t waits = 0;
    fputs(START, out);
    write_wait(out, waits++);
    fputs(WITHOUT_BLOCKS_DELAY, out);
    for (int depth = 1; depth && *text;) {
        bool waits_after = is_barrier(text);
        size_t length = starts_with(text, "//")            ? strcspn(text, "\n")
                        : waits_after && strchr(text, ';') ? strcspn(text, ";") + 1
                                                           : 1;
        depth += (*text == '{') - (*text == '}');
        fwrite(text, 1, length, out);
        text += length;
        if (waits_after) write_wait(out, waits++);
    }
    fputs(text, out);
}

char *stagger_rewrite(const char *text, const char *symbol) {
    const char *parameters = find_parameters(text, symbol);
    const char *body = parameters ? strchr(parameters, '{') : NULL;
    char *edition = NULL;
    size_t size;
    FILE *out = body ? open_memstream(&edition, &size) : NULL;
    if (!out) return NULL;
    fwrite(text, 1, (size_t)(parameters - text), out);
    fputs(*skip_blanks(parameters) == ')' ? ".param .u32 opvet_order" : ".param .u32 opvet_order,",
          out);
    fwrite(parameters, 1, (size_t)(body + 1 - parameters), out);
    write_body(out, body + 1);
    if (fclose(out) == 0) return edition;
    free(edition);
    return NULL;
}

/* From what the case alone decides, so that its replay has the same order. */
uint32_t stagger_order(const opvet_call *call) {
    uint64_t mixed = 0;
    for (size_t i = 0; i < call->argument_count; i++) {
        const opvet_argument *argument = &call->arguments[i];
        mixed += argument->tensor ? opvet_size(argument->tensor) : argument->bits;
        mixed = (mixed ^ mixed >> 29) * 0x9e3779b97f4a7c15;
    }
    uint64_t threads = call->block.sizes[0] * call->block.sizes[1] * call->block.sizes[2];
    uint32_t warps = 1;
    while (32 * (uint64_t)warps < threads) warps *= 2;
    return (uint32_t)(mixed >> 57) & (~31U | (warps - 1));
}
