#include "numeric/cpu.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#ifdef __x86_64__
#include <cpuid.h>
#if __has_include(<sys/platform/x86.h>)
#include <sys/platform/x86.h>
#define HAS_GLIBC_FEATURES
#endif
#endif

/* A feature's name in lower case, without punctuation: where gcc and Linux mostly agree. */
typedef struct feature_name {
    char letters[32];
} feature_name;

static const struct {
    const char *alias, *name;
} aliases[] = {
    {"amd64", "x8664"},      {"arm64", "aarch64"}, {"neon", "asimd"},     {"dotprod", "asimddp"},
    {"sse3", "pni"},         {"bmi", "bmi1"},      {"lzcnt", "abm"},      {"sha", "shani"},
    {"pclmul", "pclmulqdq"}, {"rdrnd", "rdrand"},  {"avx512", "avx512f"},
};

/* What every CPU of this architecture has. */
static const char *const baseline[] = {
#if defined(__x86_64__)
    "x8664",   "cmov", "mmx", "sse", "sse2",
#elif defined(__aarch64__)
    "aarch64", "fp", "asimd",
#endif
    "baseline"};

/* How the names of features past AVX2 start. */
static const char *const past_avx2[] = {"avx512", "avx10", "avxvnni", "amx",
                                        "gfni",   "vaes",  "vpclmul"};

static bool is_named(const feature_name *feature, const char *name) {
    return strcmp(feature->letters, name) == 0;
}

static feature_name name_of(const char *word, size_t length) {
    feature_name feature = {{0}};
    size_t kept = 0;
    for (size_t i = 0; i < length && kept + 1 < sizeof feature.letters; i++) {
        if (!strchr("._-", word[i]))
            feature.letters[kept++] = (char)tolower((unsigned char)word[i]);
    }
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (!is_named(&feature, aliases[i].alias)) continue;
        memcpy(feature.letters, aliases[i].name, strlen(aliases[i].name) + 1);
    }
    return feature;
}

/* Takes the next word of a list separated by spaces; false at its end. */
static bool next_name(const char **list, feature_name *feature) {
    const char *word = *list + strspn(*list, " ");
    size_t length = strcspn(word, " ");
    *feature = name_of(word, length);
    *list = word + length;
    return length > 0;
}

/* Appends the first CPU's value for a key of /proc/cpuinfo; false if it has none. */
static bool add_cpuinfo(const char *key, text *out) {
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) return false;
    char *line = NULL;
    size_t capacity = 0;
    bool found = false;
    while (!found && getline(&line, &capacity, file) > 1) {
        if (strncmp(line, key, strlen(key)) != 0) continue;
        const char *rest = line + strlen(key);
        rest += strspn(rest, " \t");
        if (*rest != ':') continue;
        rest += strspn(rest, ": ");
        text_add_bytes(out, rest, strcspn(rest, "\n"));
        found = true;
    }
    free(line);
    (void)fclose(file);
    return found;
}

static bool linux_lists(const feature_name *feature) {
    text flags = {0};
#ifdef __x86_64__
    add_cpuinfo("flags", &flags);
#else
    add_cpuinfo("Features", &flags);
#endif
    bool found = false;
    feature_name listed;
    for (const char *list = text_string(&flags); !found && next_name(&list, &listed);) {
        found = is_named(feature, listed.letters);
    }
    text_free(&flags);
    return found;
}

#ifdef HAS_GLIBC_FEATURES
/* glibc has run cpuid already, which in a virtual machine takes tens of microseconds a time. */
static const struct {
    const char *name;
    unsigned index;
} glibc_features[] = {
    {"avx2", x86_cpu_AVX2},         {"fma", x86_cpu_FMA},           {"f16c", x86_cpu_F16C},
    {"avx512f", x86_cpu_AVX512F},   {"avx512bw", x86_cpu_AVX512BW}, {"avx512dq", x86_cpu_AVX512DQ},
    {"avx512vl", x86_cpu_AVX512VL}, {"avx", x86_cpu_AVX},           {"ssse3", x86_cpu_SSSE3},
    {"sse41", x86_cpu_SSE4_1},      {"sse42", x86_cpu_SSE4_2},
};

/* x86_cpu_active would do, but it shifts a signed 1 by 31 for avx512vl. */
static bool is_active(unsigned index) {
    return __x86_get_cpuid_feature_leaf(index / 128)->active_array[index / 32 % 4] >> index % 32 &
           1;
}
#endif

static bool is_hidden(const feature_name *feature) {
    const char *level = getenv("OPVET_ISA");
    if (!level) return false;
    if (strcmp(level, "avx2") != 0) return strcmp(level, "baseline") == 0;
    for (size_t i = 0; i < COUNT_OF(past_avx2); i++) {
        if (strncmp(feature->letters, past_avx2[i], strlen(past_avx2[i])) == 0) return true;
    }
    return false;
}

static bool has_feature(const feature_name *feature) {
    for (size_t i = 0; i < COUNT_OF(baseline); i++) {
        if (is_named(feature, baseline[i])) return true;
    }
    if (is_hidden(feature)) return false;
#ifdef HAS_GLIBC_FEATURES
    for (size_t i = 0; i < COUNT_OF(glibc_features); i++) {
        if (is_named(feature, glibc_features[i].name)) return is_active(glibc_features[i].index);
    }
#endif
    return linux_lists(feature);
}

bool cpu_has(const char *feature) {
    feature_name name = name_of(feature, strlen(feature));
    return has_feature(&name);
}

/* Two real names may be one letter apart, so a family is listed whole. */
// clang-format off
static const char *const common[] = {
    "x86_64", "mmx", "sse", "sse2", "sse3", "ssse3", "sse4.1", "sse4.2", "sse4a", "avx", "avx2",
    "fma", "fma4", "f16c", "bmi1", "bmi2", "popcnt", "lzcnt", "aes", "vaes", "gfni", "avx10",
    "avx10.1", "avx10.2", "avxvnni", "avxifma", "avx512f", "avx512bw", "avx512cd", "avx512dq",
    "avx512vl", "avx512er", "avx512pf", "avx512ifma", "avx512vbmi", "avx512vbmi2", "avx512vnni",
    "avx512bf16", "avx512fp16", "avx512bitalg", "avx512vpopcntdq", "amx_tile", "amx_int8",
    "amx_bf16", "amx_fp16", "amx_fp8", "aarch64", "neon", "asimd", "asimddp", "asimdhp", "asimdfhm",
    "asimdrdm", "dotprod", "fcma", "fphp", "fp16", "bf16", "ebf16", "i8mm", "sve", "sve2", "sve2p1",
    "svebf16", "sveebf16", "svei8mm", "sme", "sme2", "sme2p1", "rvv", "vsx", "lsx", "lasx"};
// clang-format on

bool cpu_knows(const char *feature) {
    feature_name name = name_of(feature, strlen(feature));
    for (size_t i = 0; i < COUNT_OF(common); i++) {
        feature_name known = name_of(common[i], strlen(common[i]));
        if (is_named(&name, known.letters)) return true;
    }
    return linux_lists(&name);
}

void cpu_offer_features(nearest *search) {
    for (size_t i = 0; i < COUNT_OF(common); i++) nearest_offer(search, common[i]);
}

bool cpu_has_all(const char *features) {
    feature_name feature;
    while (features && next_name(&features, &feature)) {
        if (!has_feature(&feature)) return false;
    }
    return true;
}

void cpu_describe(text *out) {
#ifdef __x86_64__
    unsigned words[13] = {0};
    for (size_t i = 0; i < 3; i++) {
        __cpuid(0x80000002 + i, words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3]);
    }
    const char *brand = (const char *)words + strspn((const char *)words, " ");
    size_t length = strlen(brand);
    while (length && brand[length - 1] == ' ') length--;
    text_add_bytes(out, brand, length);
    if (!length) text_add(out, "x86-64");
#else
    /* Arm's kernels give numbers and no name. */
    if (add_cpuinfo("model name", out)) return;
    text_add(out, "CPU ");
    if (add_cpuinfo("CPU implementer", out)) text_add(out, ":");
    if (!add_cpuinfo("CPU part", out)) text_add(out, "of unknown model");
#endif
}

void cpu_identify(text *out) {
#ifdef HAS_GLIBC_FEATURES
    /* Family, model and stepping, then the usable features. Leaves that glibc lacks are zero. */
    text_add_format(out, "%x", __x86_get_cpuid_feature_leaf(CPUID_INDEX_1)->cpuid_array[0]);
    for (unsigned leaf = 0; leaf < 16; leaf++) {
        const unsigned *active = __x86_get_cpuid_feature_leaf(leaf)->active_array;
        text_add_format(out, " %x.%x.%x.%x", active[0], active[1], active[2], active[3]);
    }
#else
    static const char *const keys[] = {"cpu family",      "model",    "flags",
                                       "CPU implementer", "CPU part", "Features"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        add_cpuinfo(keys[i], out);
        text_add(out, ";");
    }
#endif
}
