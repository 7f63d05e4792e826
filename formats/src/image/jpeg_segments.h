/* The marker structure of a JPEG stream (ITU-T T.81, annex B). */
#pragma once
#include <bake/base.h>

/* The parts of one image that bake reads itself. A payload is empty if the image has no such segment. */
typedef struct jpeg_segments {
    size_t size; /* From the SOI marker to the end of the EOI marker. */
    uint32_t width, height, component_count;
    bake_bytes xmp, iso_gain_map; /* The payloads, after their identifiers. */
} jpeg_segments;

/* `bytes` starts with an SOI marker. Returns false if it ends before the EOI marker. */
bool parse_jpeg_segments(bake_bytes bytes, jpeg_segments *out);

/* Reads `size` bytes, at most 4. */
static inline uint32_t read_big_endian(const uint8_t *bytes, size_t size) {
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++) value = value << 8 | bytes[i];
    return value;
}
