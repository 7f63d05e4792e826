#include "image/gain_map_metadata.h"

#include "core/status.h"
#include "image/jpeg_segments.h"
#include "io/bytes.h"

#include <stdlib.h>
#include <string.h>

/* Returns `bytes` from the first occurrence of `text` on, or nullptr data if there is none. */
static bake_bytes find_text(bake_bytes bytes, const char *text) {
    const uint8_t *match = bytes.data ? memmem(bytes.data, bytes.size, text, strlen(text)) : nullptr;
    return match ? skip_bytes(bytes, (size_t)(match - bytes.data)) : (bake_bytes){};
}

/* Returns the text from the start of a property's value on, or nullptr data if the property is absent. */
static bake_bytes find_xmp_value(bake_bytes xmp, const char *name) {
    const bake_bytes rest = skip_white_space(skip_bytes(find_text(xmp, name), strlen(name)));
    if (!rest.data) return rest;
    if (starts_with(rest, "=")) return skip_bytes(skip_white_space(skip_bytes(rest, 1)), 1);
    return skip_white_space(skip_bytes(find_text(rest, ">"), 1));
}

static bool parse_number(bake_bytes text, float *out) {
    char copy[64] = {}, *end;
    if (!read_at(text, 0, copy, text.size < sizeof copy ? text.size : sizeof copy - 1)) return false;
    *out = strtof(copy, &end);
    return end != copy;
}

/* A property is an attribute, an element with one number, or an element with an rdf:Seq of one or three. */
static bake_status parse_xmp_channels(bake_bytes xmp, const char *name, float default_value, float out[3],
                                      bake_error *error) {
    bake_bytes value = find_xmp_value(xmp, name);
    out[0] = default_value;
    size_t count = 1;
    bool is_valid = true;
    if (starts_with(value, "<")) {
        value.size -= find_text(value, name).size; /* Ends at the closing tag. */
        for (count = 0; is_valid && count < 3 && (value = find_xmp_value(value, "<rdf:li")).data; count++)
            is_valid = parse_number(value, &out[count]);
    } else if (value.data) {
        is_valid = parse_number(value, &out[0]);
    }
    if (!is_valid || (count != 1 && count != 3))
        return set_error(error, BAKE_ERROR_DATA, "the gain map's %s must have 1 or 3 numbers", name);
    if (count == 1) out[1] = out[2] = out[0];
    return BAKE_OK;
}

static bake_status parse_xmp_metadata(bake_bytes xmp, gain_map *out, bake_error *error) {
    out->is_base_hdr = starts_with(find_xmp_value(xmp, "hdrgm:BaseRenditionIsHDR"), "True");
    TRY(parse_xmp_channels(xmp, "hdrgm:GainMapMin", 0, out->min_stops, error));
    TRY(parse_xmp_channels(xmp, "hdrgm:GainMapMax", NAN, out->max_stops, error));
    TRY(parse_xmp_channels(xmp, "hdrgm:Gamma", 1, out->gamma, error));
    TRY(parse_xmp_channels(xmp, "hdrgm:OffsetSDR", 1.0F / 64, out->sdr_offset, error));
    return parse_xmp_channels(xmp, "hdrgm:OffsetHDR", 1.0F / 64, out->hdr_offset, error);
}

static float read_rational(const uint8_t *bytes, bool is_signed) {
    const uint32_t numerator = read_big_endian(bytes, 4), denominator = read_big_endian(bytes + 4, 4);
    if (denominator == 0) return NAN;
    return (float)((is_signed ? (double)(int32_t)numerator : numerator) / denominator);
}

/* Two 16-bit versions, a byte of flags, the base and alternate headrooms, and five rationals for each channel. */
static bake_status parse_iso_metadata(bake_bytes payload, gain_map *out, bake_error *error) {
    constexpr size_t HEADER_SIZE = 21;
    constexpr size_t CHANNEL_SIZE = 40;
    constexpr int IS_MULTICHANNEL = 0x80;
    constexpr int RESERVED_FLAGS = 0x3F;
    const size_t channel_count = payload.size >= HEADER_SIZE && payload.data[4] & IS_MULTICHANNEL ? 3 : 1;
    if (payload.size < HEADER_SIZE + channel_count * CHANNEL_SIZE || read_big_endian(payload.data, 2) != 0 ||
        payload.data[4] & RESERVED_FLAGS)
        return set_error(error, BAKE_ERROR_DATA,
                         "the gain map's ISO 21496-1 metadata is truncated, or of an unsupported version");
    out->is_base_hdr = read_rational(payload.data + 5, false) > read_rational(payload.data + 13, false);
    for (size_t c = 0; c < 3; c++) {
        const uint8_t *channel = payload.data + HEADER_SIZE + c % channel_count * CHANNEL_SIZE;
        out->min_stops[c] = read_rational(channel, true);
        out->max_stops[c] = read_rational(channel + 8, true);
        out->gamma[c] = read_rational(channel + 16, false);
        out->sdr_offset[c] = read_rational(channel + 24, true);
        out->hdr_offset[c] = read_rational(channel + 32, true);
    }
    return BAKE_OK;
}

static bake_status validate_gain_map(const gain_map *map, bake_error *error) {
    constexpr float MAX_STOPS = 64;
    for (int c = 0; c < 3; c++)
        if (!(fabsf(map->min_stops[c]) <= MAX_STOPS && fabsf(map->max_stops[c]) <= MAX_STOPS && map->gamma[c] > 0 &&
              isfinite(map->gamma[c]) && isfinite(map->sdr_offset[c]) && isfinite(map->hdr_offset[c])))
            return set_error(error, BAKE_ERROR_DATA,
                             "the gain map has GainMapMin %g, GainMapMax %g, Gamma %g and offsets %g and %g; all must "
                             "be finite, the first two within %g stops of 0, and Gamma positive",
                             map->min_stops[c], map->max_stops[c], map->gamma[c], map->sdr_offset[c],
                             map->hdr_offset[c], MAX_STOPS);
    return BAKE_OK;
}

/* The images that follow the primary one are searched in order. The MPF index is not used, because metadata editors
 * leave its offsets stale. */
bake_status find_gain_map(bake_bytes file, gain_map *out, bake_error *error) {
    *out = (gain_map){};
    jpeg_segments segments;
    if (!parse_jpeg_segments(file, &segments)) return BAKE_OK;
    out->is_declared = segments.iso_gain_map.data || find_text(segments.xmp, "hdrgm:Version").data;
    while ((file = find_text(skip_bytes(file, segments.size), "\xff\xd8\xff")).data) {
        if (!parse_jpeg_segments(file, &segments))
            return out->is_declared ? set_error(error, BAKE_ERROR_DATA, "the gain map image is truncated") : BAKE_OK;
        const bool has_xmp = find_text(segments.xmp, "hdrgm:GainMapMax").data;
        if (!has_xmp && !segments.iso_gain_map.data) continue;
        out->jpeg = slice_bytes(file, 0, segments.size);
        TRY(has_xmp ? parse_xmp_metadata(segments.xmp, out, error)
                    : parse_iso_metadata(segments.iso_gain_map, out, error));
        return validate_gain_map(out, error);
    }
    return BAKE_OK;
}
