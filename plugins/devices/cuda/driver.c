#include "driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define DRIVER_ROW(name, version, ...) {#name, version, offsetof(cuda_driver, name)},

static bool find_functions(cuda_driver *driver, driver_lookup *look_up, message *missing) {
    static const struct {
        const char *name;
        int version;
        size_t offset;
    } rows[] = {DRIVER_FUNCTIONS(DRIVER_ROW)};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        void *found = NULL;
        if (look_up(rows[i].name, &found, rows[i].version, CU_GET_PROC_ADDRESS_LEGACY_STREAM,
                    NULL) != CUDA_SUCCESS)
            found = NULL;
        memcpy((char *)driver + rows[i].offset, &found, sizeof found);
        if (found || rows[i].version > OLDEST_DRIVER) continue;
        snprintf(missing->text, sizeof missing->text,
                 "the libcuda.so.1 that was found has no %s; it may be the toolkit's stub, which "
                 "is no driver",
                 rows[i].name);
        return false;
    }
    return true;
}

bool driver_start(cuda_driver *driver, const opvet_host *host, message *missing) {
    *driver = (cuda_driver){host};
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    driver_lookup *look_up =
        library ? (driver_lookup *)dlsym(library, "cuGetProcAddress_v2") : NULL;
    if (!library)
        snprintf(missing->text, sizeof missing->text, "NVIDIA's driver is not installed (%s)",
                 dlerror());
    else if (!look_up)
        *missing = (message){"NVIDIA's driver is too old: it must be for CUDA 12.0 or later"};
    if (!look_up || !find_functions(driver, look_up, missing)) return false;

    CUresult result = driver->cuInit(0);
    if (result == CUDA_SUCCESS) result = driver->cuDriverGetVersion(&driver->version);
    if (result == CUDA_SUCCESS) result = driver->cuDeviceGetCount(&driver->device_count);
    if (result == CUDA_SUCCESS && driver->device_count > 0) return true;
    snprintf(missing->text, sizeof missing->text, "NVIDIA's driver offers no GPU%s%.400s",
             result ? ": " : "", result ? driver_explain(driver, result).text : "");
    return false;
}

message driver_explain(const cuda_driver *driver, CUresult result) {
    message explained;
    const char *name = NULL, *meaning = NULL;
    if (driver->cuGetErrorName(result, &name) == CUDA_SUCCESS &&
        driver->cuGetErrorString(result, &meaning) == CUDA_SUCCESS)
        snprintf(explained.text, sizeof explained.text, "%s (%s)", meaning, name);
    else
        snprintf(explained.text, sizeof explained.text, "CUDA error %u", result);
    return explained;
}

bool driver_check(const cuda_driver *driver, const char *function, CUresult result) {
    if (result == CUDA_SUCCESS) return true;
    driver->host->fail(driver->host, "%s: %s", function, driver_explain(driver, result).text);
    return false;
}

int driver_attribute(const cuda_driver *driver, CUdevice device, CUdevice_attribute which) {
    int value = 0;
    return driver->cuDeviceGetAttribute(&value, which, device) == CUDA_SUCCESS ? value : 0;
}

int driver_capability(const cuda_driver *driver, CUdevice device) {
    return 10 * driver_attribute(driver, device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           driver_attribute(driver, device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}
