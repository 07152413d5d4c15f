#include "registers.h"

#if defined(__x86_64__)

#include <stdio.h>
#include <string.h>

/* A kernel may wreck every register and the stack pointer, and its stack arguments must stay where
 * the caller put them. That leaves only static storage for the trampoline's own state. */
#define SHARED_WITH_ASSEMBLY __attribute__((visibility("hidden")))
SHARED_WITH_ASSEMBLY extern cpu_function *guard_kernel;
SHARED_WITH_ASSEMBLY extern uint64_t guard_changed; /* a bit for each of `names` */

typedef void guarded_loop(size_t count, const void *a, const void *b, void *y);
SHARED_WITH_ASSEMBLY cpu_function guard_call;
SHARED_WITH_ASSEMBLY guarded_loop guard_floats, guard_doubles;

static const char *const names[] = {"rbx", "rbp", "r12", "r13",
                                    "r14", "r15", "rsp", "the direction flag"};

/* Calls and returns stay paired, which a shadow stack needs. The return address is declared
 * unknown, so that debuggers and exceptions stop here instead of unwinding through sentinels. */
__asm__(".pushsection .bss\n"
        ".balign 64\n"
        ".irp name, kernel, changed\n"
        "    .globl guard_\\name\n"
        "    .hidden guard_\\name\n"
        "    guard_\\name: .zero 8\n"
        ".endr\n"
        ".irp name, return, rsp, rbx, rbp, r12, r13, r14, r15, index, count, a, b, y\n"
        "    guard_\\name: .zero 8\n"
        ".endr\n"
        ".popsection\n"

        /* Sentinels are no valid address, and differ from each other in both halves. */
        ".macro for_each_saved step\n"
        "    \\step rbx, 0x01, 0x5a17c3e19b2d4f61\n"
        "    \\step rbp, 0x02, 0x6b28d4f2ac3e5072\n"
        "    \\step r12, 0x04, 0x7c39e503bd4f6183\n"
        "    \\step r13, 0x08, 0x8d4af614ce507294\n"
        "    \\step r14, 0x10, 0x9e5b0725df6183a5\n"
        "    \\step r15, 0x20, 0xaf6c1836e07294b6\n"
        ".endm\n"

        ".macro plant name, bit, sentinel\n"
        "    movq %\\name, guard_\\name(%rip)\n"
        "    movabsq $\\sentinel, %\\name\n"
        ".endm\n"

        ".macro inspect name, bit, sentinel\n"
        "    movabsq $\\sentinel, %rcx\n"
        "    cmpq %rcx, %\\name\n"
        "    je 1f\n"
        "    orq $\\bit, guard_changed(%rip)\n"
        "1:  movq guard_\\name(%rip), %\\name\n"
        ".endm\n"

        ".macro guard_begin name\n"
        "    .globl \\name\n"
        "    .hidden \\name\n"
        "    .type \\name, @function\n"
        "    .balign 16\n"
        "\\name:\n"
        "    .cfi_startproc\n"
        "    .cfi_undefined rip\n"
        "    endbr64\n"
        "    popq guard_return(%rip)\n"
        "    movq %rsp, guard_rsp(%rip)\n"
        "    for_each_saved plant\n"
        ".endm\n"

        /* Keeps rax, rdx and the vector registers, which hold the result. */
        ".macro guard_end name\n"
        "    for_each_saved inspect\n"
        "    cmpq guard_rsp(%rip), %rsp\n"
        "    je 1f\n"
        "    orq $0x40, guard_changed(%rip)\n"
        "    movq guard_rsp(%rip), %rsp\n"
        "1:  pushfq\n"
        "    popq %rcx\n"
        "    testl $0x400, %ecx\n"
        "    jz 1f\n"
        "    orq $0x80, guard_changed(%rip)\n"
        "    cld\n"
        "1:  pushq guard_return(%rip)\n"
        "    ret\n"
        "    .cfi_endproc\n"
        "    .size \\name, . - \\name\n"
        ".endm\n"

        /* The loop uses no saved register, so one inspection serves all its calls. */
        ".macro guard_loop name, move, size\n"
        "    guard_begin \\name\n"
        "    movq %rdi, guard_count(%rip)\n"
        "    movq %rsi, guard_a(%rip)\n"
        "    movq %rdx, guard_b(%rip)\n"
        "    movq %rcx, guard_y(%rip)\n"
        "    xorl %eax, %eax\n"
        "2:  movq %rax, guard_index(%rip)\n"
        "    movq guard_a(%rip), %rsi\n"
        "    movq guard_b(%rip), %rdx\n"
        "    \\move (%rsi,%rax,\\size), %xmm0\n"
        "    \\move (%rdx,%rax,\\size), %xmm1\n"
        "    call *guard_kernel(%rip)\n"
        "    movq guard_index(%rip), %rax\n"
        "    movq guard_y(%rip), %rcx\n"
        "    \\move %xmm0, (%rcx,%rax,\\size)\n"
        "    cmpq guard_rsp(%rip), %rsp\n"
        "    jne 3f\n"
        "    incq %rax\n"
        "    cmpq guard_count(%rip), %rax\n"
        "    jb 2b\n"
        "3:  guard_end \\name\n"
        ".endm\n"

        ".pushsection .text\n"
        "guard_begin guard_call\n"
        "call *guard_kernel(%rip)\n"
        "guard_end guard_call\n"
        "guard_loop guard_floats, movss, 4\n"
        "guard_loop guard_doubles, movsd, 8\n"
        ".popsection\n");

cpu_function *registers_guard(cpu_function *kernel) {
    guard_kernel = kernel;
    return guard_call;
}

void registers_map(cpu_function *kernel, opvet_dtype float32_or_64, size_t count, const void *a,
                   const void *b, void *y) {
    guard_kernel = kernel;
    (float32_or_64 == OPVET_FLOAT32 ? guard_floats : guard_doubles)(count, a, b, y);
}

void registers_report(opvet_observation *seen) {
    if (!guard_changed) return;
    seen->fault = "registers";
    const char *before = "the kernel did not restore ";
    size_t used = 0;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (!(guard_changed >> i & 1)) continue;
        used += (size_t)snprintf(seen->detail + used, sizeof seen->detail - used, "%s%s", before,
                                 names[i]);
        before = ", ";
    }
    guard_changed = 0;
}

#else

cpu_function *registers_guard(cpu_function *kernel) { return kernel; }

void registers_map(cpu_function *kernel, opvet_dtype float32_or_64, size_t count, const void *a,
                   const void *b, void *y) {
    if (float32_or_64 == OPVET_FLOAT32) {
        float (*function)(float, float) = (float (*)(float, float))kernel;
        for (size_t i = 0; i < count; i++)
            ((float *)y)[i] = function(((const float *)a)[i], ((const float *)b)[i]);
    } else {
        double (*function)(double, double) = (double (*)(double, double))kernel;
        for (size_t i = 0; i < count; i++)
            ((double *)y)[i] = function(((const double *)a)[i], ((const double *)b)[i]);
    }
}

void registers_report(opvet_observation *seen) { (void)seen; }

#endif
