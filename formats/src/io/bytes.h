/* Helpers for binary containers, which are all little-endian. */
#pragma once
#include "core/status.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers and texels are written in host byte order");

#define UTF8_BOM "\xef\xbb\xbf"

static inline size_t align_up(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static inline void write_u32(FILE *file, uint32_t value) {
    fwrite(&value, sizeof value, 1, file);
}

static inline void write_padding(FILE *file, int byte, size_t count) {
    for (size_t i = 0; i < count; i++) fputc(byte, file);
}

/* Returns a subrange of `bytes`, or nullptr data if it is out of bounds. */
static inline bake_bytes slice_bytes(bake_bytes bytes, uint64_t offset, uint64_t size) {
    if (!bytes.data || offset > bytes.size || size > bytes.size - offset) return (bake_bytes){};
    return (bake_bytes){bytes.data + offset, size};
}

/* Returns false if the buffer is too short. */
static inline bool read_at(bake_bytes bytes, uint64_t offset, void *out, size_t size) {
    const bake_bytes range = slice_bytes(bytes, offset, size);
    if (range.data) memcpy(out, range.data, size);
    return range.data != nullptr;
}

static inline bool starts_with(bake_bytes bytes, const char *magic) {
    return bytes.data && bytes.size >= strlen(magic) && memcmp(bytes.data, magic, strlen(magic)) == 0;
}

/* Returns the bytes from `offset` on, or nullptr data if it is out of bounds. */
static inline bake_bytes skip_bytes(bake_bytes bytes, size_t offset) {
    return slice_bytes(bytes, offset, bytes.size - offset);
}

static inline bake_bytes skip_bom(bake_bytes text) {
    return starts_with(text, UTF8_BOM) ? skip_bytes(text, strlen(UTF8_BOM)) : text;
}

static inline bake_bytes skip_white_space(bake_bytes text) {
    while (text.size > 0 && isspace(text.data[0])) text = skip_bytes(text, 1);
    return text;
}

static inline bool are_finite(const float *values, size_t count) {
    int has_invalid = 0;
    for (size_t i = 0; i < count; i++) has_invalid |= !(fabsf(values[i]) <= FLT_MAX);
    return !has_invalid;
}

static inline bake_status set_corrupt_error(bake_error *error, const char *detail) {
    set_error(error, BAKE_ERROR_DATA, "the file is corrupt or truncated (%s); bake it again", detail);
    return BAKE_ERROR_DATA;
}
