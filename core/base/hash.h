/* Hashes that are the same on every machine and in every release. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* XXH3, 64 bits. */
uint64_t hash_bytes(const void *bytes, size_t count, uint64_t seed);

uint64_t hash_string(const char *string, uint64_t seed);

/* Scatters the bits of a number; no two numbers give the same result. */
static inline uint64_t hash_mix(uint64_t value) {
    value = (value ^ value >> 32) * 0xd6e8feb86659fd93;
    value = (value ^ value >> 32) * 0xd6e8feb86659fd93;
    return value ^ value >> 32;
}
