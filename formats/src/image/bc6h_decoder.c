/* Endpoints are expanded to 16 bits and interpolated as integers. Scaled by 31/64, or 31/32 if signed, the result is
 * the bit pattern of a finite half float. */
#include "image/bc6h_decoder.h"

#include "image/bc6h_tables.h"

#include <stdlib.h>
#include <string.h>

typedef struct bit_reader {
    uint64_t low, high;
} bit_reader;

/* Removes and returns the lowest `count` bits, from 1 to 31. */
static int32_t read_bits(bit_reader *reader, int count) {
    const int32_t value = (int32_t)(reader->low & ((1U << count) - 1));
    reader->low = reader->low >> count | reader->high << (64 - count);
    reader->high >>= count;
    return value;
}

/* `value` is in [0, 2^bit_count). */
static int32_t extend_sign(int32_t value, int bit_count) {
    const int32_t sign_bit = 1 << (bit_count - 1);
    return (value ^ sign_bit) - sign_bit;
}

static int32_t unquantize_endpoint(int32_t value, int bit_count, bool is_signed) {
    if (bit_count == 16 || value == 0) return value;
    const int magnitude_bits = bit_count - is_signed, target_bits = 16 - is_signed;
    const int32_t magnitude = abs(value) >= (1 << magnitude_bits) - 1
                                  ? (1 << target_bits) - 1
                                  : ((abs(value) << target_bits) + (1 << (target_bits - 1))) >> magnitude_bits;
    return value < 0 ? -magnitude : magnitude;
}

/* `endpoints` is zeroed. */
static void read_endpoints(bit_reader *reader, const bc6h_mode *mode, bool is_signed, int32_t endpoints[4][3]) {
    for (const bc6h_field *field = mode->fields; field < mode->fields + mode->field_count; field++) {
        int32_t *value = &endpoints[field->endpoint][field->channel];
        if (field->last_bit >= field->first_bit)
            *value |= read_bits(reader, field->last_bit - field->first_bit + 1) << field->first_bit;
        else
            for (int bit = field->first_bit; bit >= field->last_bit; bit--) *value |= read_bits(reader, 1) << bit;
    }
    for (int c = 0; c < 3; c++) {
        const int32_t base = endpoints[0][c];
        for (int i = 0; i < 2 * mode->region_count; i++) {
            int32_t value = endpoints[i][c];
            if (i > 0 && mode->is_transformed)
                value = (base + extend_sign(value, mode->delta_bits[c])) & ((1 << mode->endpoint_bits) - 1);
            if (is_signed) value = extend_sign(value, mode->endpoint_bits);
            endpoints[i][c] = unquantize_endpoint(value, mode->endpoint_bits, is_signed);
        }
    }
}

static uint16_t convert_to_half(int32_t value, bool is_signed) {
    if (!is_signed) return (uint16_t)(value * 31 >> 6);
    return (uint16_t)((value < 0 ? 0x8000 : 0) | abs(value) * 31 >> 5);
}

static const bc6h_mode *find_mode(uint8_t first_byte) {
    for (const bc6h_mode *mode = bc6h_modes; mode < bc6h_modes + BC6H_MODE_COUNT; mode++)
        if ((first_byte & ((1 << mode->code_bits) - 1)) == mode->code) return mode;
    return nullptr;
}

void decode_bc6h_block(const uint8_t *block, bool is_signed, uint16_t texels[16][3]) {
    const bc6h_mode *mode = find_mode(block[0]);
    if (!mode) {
        memset(texels, 0, 16 * sizeof *texels);
        return;
    }
    bit_reader reader;
    static_assert(sizeof reader == BC6H_BLOCK_BYTES);
    memcpy(&reader, block, sizeof reader);
    read_bits(&reader, mode->code_bits);
    int32_t endpoints[4][3] = {};
    read_endpoints(&reader, mode, is_signed, endpoints);
    const bool has_two_regions = mode->region_count == 2;
    const int32_t partition = has_two_regions ? read_bits(&reader, BC6H_PARTITION_BITS) : 0;
    for (int texel = 0; texel < 16; texel++) {
        const bool is_anchor = texel == 0 || (has_two_regions && texel == bc6h_anchors[partition]);
        const int32_t weight = has_two_regions ? bc6h_weights_3[read_bits(&reader, 3 - is_anchor)]
                                               : bc6h_weights_4[read_bits(&reader, 4 - is_anchor)];
        const int first = has_two_regions ? 2 * (bc6h_partitions[partition] >> texel & 1) : 0;
        for (int c = 0; c < 3; c++)
            texels[texel][c] = convert_to_half(
                (endpoints[first][c] * (64 - weight) + endpoints[first + 1][c] * weight + 32) >> 6, is_signed);
    }
}
