/* The device "cpu": kernels run in the worker's own process. */
#include "cpu.h"

#include <opvet/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/c_code.h"
#include "registers.h"

enum { DLPACK_CPU = 1 };

static opvet_status cpu_list(const opvet_host *host, opvet_listing *listing) {
    (void)host;
    static const char key[] = "model name";
    const char *description = "this machine's processor";
    char line[256];
    FILE *facts = fopen("/proc/cpuinfo", "re");
    while (facts && fgets(line, sizeof line, facts)) {
        line[strcspn(line, "\n")] = '\0';
        const char *separator = strstr(line, ": ");
        if (!separator || strncmp(line, key, strlen(key)) != 0) continue;
        description = separator + 2;
        break;
    }
    if (facts) fclose(facts);
    listing->add(listing, 0, description);
    return OPVET_OK;
}

static opvet_status cpu_open(const opvet_host *host, const opvet_device_options *options,
                             void **device) {
    if (options->index != 0)
        return host->fail(host, "there is no cpu with index %d; index 0 stands for all the cores",
                          (int)options->index);
    const char *option = options->options ? options->options[0] : NULL;
    if (option)
        return host->fail(host, "the cpu takes no options; remove option.%.*s",
                          (int)strcspn(option, "="), option);
    cpu_device *cpu = calloc(1, sizeof *cpu);
    if (!cpu) return host->fail(host, "out of memory");
    cpu->host = host;
    *device = cpu;
    return OPVET_OK;
}

static void cpu_close(void *device) {
    cpu_device *cpu = device;
    free(cpu->signature);
    free(cpu);
}

static opvet_status cpu_build(void *device, const opvet_program *program, void **function) {
    return c_code_build(((const cpu_device *)device)->host, program, function);
}

static opvet_status time_launches(cpu_device *cpu, opvet_launch *kernel, opvet_observation *seen) {
    opvet_status status = OPVET_OK;
    int64_t start = cpu_now();
    for (size_t i = 0; i < seen->repeats && status == OPVET_OK; i++)
        status = kernel(seen->problems[i]);
    seen->seconds = cpu_seconds_since(cpu, start);
    return status;
}

static opvet_status cpu_launch(void *device, opvet_launch *kernel, const opvet_problem *problem,
                               opvet_observation *seen) {
    if (seen->repeats) return time_launches(device, kernel, seen);
    opvet_status status = ((opvet_launch *)registers_guard((cpu_function *)kernel))(problem);
    registers_report(seen);
    return status;
}

static const opvet_device cpu = {
    .type = "cpu",
    .dlpack_type = DLPACK_CPU,
    .runs_host_code = true,
    .list = cpu_list,
    .open = cpu_open,
    .close = cpu_close,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .seal = cpu_seal,
    .launch = cpu_launch,
    .build = cpu_build,
    .call = cpu_call,
    .repeats = true,
    .evict = cpu_evict,
    .roofline = cpu_roofline,
};

static const opvet_device *const devices[] = {&cpu, NULL};

OPVET_PLUGIN(.devices = devices);
