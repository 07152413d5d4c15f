#include "numeric/dtype.h"

#include <ctype.h>
#include <float.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/nearest.h"

static const float_format float16 = {"float16", 11, {0x1p-11, 0x1p-14, 65504}};
static const float_format bfloat16 = {"bfloat16", 8, {0x1p-8, FLT_MIN, 0x1.fep127}};
static const float_format float32 = {"float32", 24, {0x1p-24, FLT_MIN, FLT_MAX}};
static const float_format float64 = {"float64", 53, {0x1p-53, DBL_MIN, DBL_MAX}};
static const float_format tf32 = {"tf32", 11, {0x1p-10, FLT_MIN, 0x1.ffcp127}};

static const dtype_info dtypes[] = {
    {OPVET_FLOAT16, "float16", "fp16 f16 half", "_Float16", "f2", &float16, -65504, 65504},
    {OPVET_BFLOAT16, "bfloat16", "bf16", "uint16_t", "V2", &bfloat16, -0x1.fep127, 0x1.fep127},
    {OPVET_FLOAT32, "float32", "fp32 f32 float single", "float", "f4", &float32, -FLT_MAX, FLT_MAX},
    {OPVET_FLOAT64, "float64", "fp64 f64 double", "double", "f8", &float64, -DBL_MAX, DBL_MAX},
    {OPVET_INT8, "int8", "i8 s8 int8_t", "int8_t", "i1", NULL, INT8_MIN, INT8_MAX},
    {OPVET_INT16, "int16", "i16 s16 short int16_t", "int16_t", "i2", NULL, INT16_MIN, INT16_MAX},
    {OPVET_INT32, "int32", "i32 s32 int int32_t", "int32_t", "i4", NULL, INT32_MIN, INT32_MAX},
    {OPVET_INT64, "int64", "i64 s64 long int64_t", "int64_t", "i8", NULL, -0x1p63, 0x1p63 - 1024},
    {OPVET_UINT8, "uint8", "u8 uint8_t", "uint8_t", "u1", NULL, 0, UINT8_MAX},
    {OPVET_UINT16, "uint16", "u16 uint16_t", "uint16_t", "u2", NULL, 0, UINT16_MAX},
    {OPVET_UINT32, "uint32", "u32 uint uint32_t", "uint32_t", "u4", NULL, 0, UINT32_MAX},
    {OPVET_UINT64, "uint64", "u64 ulong uint64_t", "uint64_t", "u8", NULL, 0, 0x1p64 - 2048},
    {OPVET_BOOL, "bool", "boolean", "bool", "b1", NULL, 0, 1},
};

const dtype_info *dtype_at(size_t i) { return i < COUNT_OF(dtypes) ? &dtypes[i] : NULL; }

const dtype_info *dtype_find(opvet_dtype dtype) {
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        if (dtypes[i].dtype == dtype) return &dtypes[i];
    }
    return NULL;
}

const char *dtype_name(opvet_dtype dtype) {
    const dtype_info *info = dtype_find(dtype);
    return info ? info->name : "unknown";
}

static bool is_called(const dtype_info *info, const char *name) {
    if (strcasecmp(info->name, name) == 0) return true;
    for (const char *alias = info->aliases; *alias; alias += strspn(alias, " ")) {
        size_t length = strcspn(alias, " ");
        if (strncasecmp(alias, name, length) == 0 && !name[length]) return true;
        alias += length;
    }
    return false;
}

/* After a module, only a name with a width will do: np.float and torch.float differ. */
static const dtype_info *find_by_name(const char *name) {
    static const char *const modules[] = {"np.", "numpy.", "torch."};
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        if (strncmp(name, modules[i], strlen(modules[i])) == 0 &&
            isdigit((unsigned char)strchr(name, 0)[-1]))
            name += strlen(modules[i]);
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        if (is_called(&dtypes[i], name)) return &dtypes[i];
    }
    return NULL;
}

bool dtype_parse(const char *name, opvet_dtype *dtype, cause *why) {
    const dtype_info *info = find_by_name(name);
    if (info) {
        *dtype = info->dtype;
        return true;
    }
    nearest search = {.word = name};
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) nearest_offer(&search, dtypes[i].name);
    cause_write(why, "unknown dtype '%s'", name);
    nearest_suggest(&search, why);
    return false;
}

bool float_format_parse(const char *name, const float_format **format, cause *why) {
    const dtype_info *info = find_by_name(name);
    if (info ? info->format != NULL : strcasecmp(name, tf32.name) == 0) {
        *format = info ? info->format : &tf32;
        return true;
    }
    nearest search = {.word = name};
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        if (dtypes[i].format) nearest_offer(&search, dtypes[i].name);
    }
    nearest_offer(&search, tf32.name);
    cause_write(why, "unknown precision '%s'", name);
    nearest_suggest(&search, why);
    return false;
}
