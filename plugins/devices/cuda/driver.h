/* NVIDIA's driver, loaded when it is first needed and never unloaded. */
#pragma once

#include <opvet/host.h>

#include "api.h"

#define DRIVER_MEMBER(name, version, ...) CUresult (*name)(__VA_ARGS__);

typedef struct cuda_driver {
    const opvet_host *host;
    int version, device_count;
    DRIVER_FUNCTIONS(DRIVER_MEMBER)
} cuda_driver;

typedef struct message {
    char text[512];
} message;

/* Fails, and says what is missing, unless there is a GPU. */
bool driver_start(cuda_driver *driver, const opvet_host *host, message *missing);

/* "out of memory (CUDA_ERROR_OUT_OF_MEMORY)" */
message driver_explain(const cuda_driver *driver, CUresult result);

/* Gives the host the cause, unless `result` is success. */
bool driver_check(const cuda_driver *driver, const char *function, CUresult result);

/* DRIVER_CALL(driver, cuInit, 0) is whether the call succeeded. */
#define DRIVER_CALL(driver, function, ...)                                                         \
    driver_check(driver, #function, (driver)->function(__VA_ARGS__))

/* 0 for an attribute that the driver does not know. */
int driver_attribute(const cuda_driver *driver, CUdevice device, CUdevice_attribute which);

/* 86 for compute capability 8.6. */
int driver_capability(const cuda_driver *driver, CUdevice device);
