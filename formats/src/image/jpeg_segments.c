#include "image/jpeg_segments.h"

#include "io/bytes.h"

#include <string.h>

enum : uint8_t {
    MARKER_SOF0 = 0xC0,
    MARKER_DHT = 0xC4,
    MARKER_JPG = 0xC8,
    MARKER_DAC = 0xCC,
    MARKER_SOF15 = 0xCF,
    MARKER_RST0 = 0xD0,
    MARKER_SOI = 0xD8,
    MARKER_EOI = 0xD9,
    MARKER_APP1 = 0xE1,
    MARKER_APP2 = 0xE2,
    MARKER_PREFIX = 0xFF
};

/* Sets `out` to the rest of `payload` if that starts with `identifier` and its terminator, and `out` is unset. */
static void match_identifier(bake_bytes payload, const char *identifier, bake_bytes *out) {
    const size_t size = strlen(identifier) + 1;
    if (!out->data && payload.size >= size && memcmp(payload.data, identifier, size) == 0)
        *out = skip_bytes(payload, size);
}

static void parse_segment(uint8_t marker, bake_bytes payload, jpeg_segments *out) {
    if (marker == MARKER_APP1) match_identifier(payload, "http://ns.adobe.com/xap/1.0/", &out->xmp);
    if (marker == MARKER_APP2) match_identifier(payload, "urn:iso:std:iso:ts:21496:-1", &out->iso_gain_map);
    const bool is_frame_header = marker >= MARKER_SOF0 && marker <= MARKER_SOF15 && marker != MARKER_DHT &&
                                 marker != MARKER_JPG && marker != MARKER_DAC;
    if (!is_frame_header || payload.size < 6 || out->component_count) return;
    out->height = read_big_endian(payload.data + 1, 2);
    out->width = read_big_endian(payload.data + 3, 2);
    out->component_count = payload.data[5];
}

bool parse_jpeg_segments(bake_bytes bytes, jpeg_segments *out) {
    *out = (jpeg_segments){};
    for (size_t offset = 0; offset + 1 < bytes.size;) {
        const uint8_t *prefix = memchr(bytes.data + offset, MARKER_PREFIX, bytes.size - offset - 1);
        if (!prefix) return false;
        const uint8_t marker = prefix[1];
        offset = (size_t)(prefix - bytes.data) + (marker == MARKER_PREFIX ? 1 : 2);
        if (marker == MARKER_EOI) {
            out->size = offset;
            return true;
        }
        /* Stuffed zeros, fill bytes, restart markers and SOI have no length. */
        if (marker < MARKER_SOF0 || marker == MARKER_PREFIX || (marker >= MARKER_RST0 && marker <= MARKER_SOI))
            continue;
        if (offset + 2 > bytes.size) return false;
        const size_t length = read_big_endian(bytes.data + offset, 2);
        if (length >= 2) parse_segment(marker, slice_bytes(bytes, offset + 2, length - 2), out);
        offset += length;
    }
    return false;
}
