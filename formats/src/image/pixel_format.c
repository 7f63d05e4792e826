#include "image/pixel_format.h"

#include <bake/color.h>
#include <bake/vec3.h>

#include "core/parallel.h"
#include "core/status.h"
#include "image/bc1_decoder.h"
#include "image/bc6h_decoder.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const pixel_format pixel_formats[] = {
    {"rgba16f", PACK_HALF, 4, 1, 1, 8, 65504, 97, 0x881A, 10},
    {"rgba32f", PACK_FLOAT, 4, 1, 1, 16, FLT_MAX, 109, 0x8814, 2},
    {"r11g11b10f", PACK_R11G11B10, 3, 1, 1, 4, 64512, 122, 0x8C3A, 26},
    {"rgb9e5", PACK_RGB9E5, 3, 1, 1, 4, 65408, 123, 0x8C3D, 67},
    {"rg16f", PACK_HALF, 2, 1, 1, 4, 65504, 83, 0x822F, 34},
    {"rg32f", PACK_FLOAT, 2, 1, 1, 8, FLT_MAX, 103, 0x8230, 16},
    {"r32f", PACK_FLOAT, 1, 1, 1, 4, FLT_MAX, 100, 0x822E, 41},
    {"r16f", PACK_HALF, 1, 1, 1, 2, 65504, 76, 0x822D, 54},
    {"r16", PACK_UNORM16, 1, 1, 1, 2, 1, 70, 0x822A, 56},
    {"r8", PACK_UNORM8, 1, 1, 1, 1, 1, 9, 0x8229, 61},
    {"rgb16", PACK_UNORM16, 3, 1, 1, 6, 1, 0, 0, 0},
    {"rgb16f", PACK_HALF, 3, 1, 1, 6, 65504, 90, 0x881B, 0},
    {"rgb32f", PACK_FLOAT, 3, 1, 1, 12, FLT_MAX, 106, 0x8815, 6},
    {"rgb8-srgb", PACK_SRGB8, 3, 1, 1, 3, 1, 29, 0x8C41, 0},
    {"rgba8-srgb", PACK_SRGB8, 4, 1, 1, 4, 1, 43, 0x8C43, 29},
    {"bgr8-srgb", PACK_SRGB8_BGR, 3, 1, 1, 3, 1, 36, 0, 0},
    {"bgra8-srgb", PACK_SRGB8_BGR, 4, 1, 1, 4, 1, 50, 0, 91},
    {"bc1-srgb", PACK_BC1_SRGB, 3, 4, 4, 8, 1, 132, 0x8C4C, 0},
    {"bc1a-srgb", PACK_BC1_SRGB, 4, 4, 4, 8, 1, 134, 0x8C4D, 72},
    {"bc6h", PACK_BC6H_UNSIGNED, 3, 4, 4, 16, 65504, 143, 0x8E8F, 95},
    {"bc6h-signed", PACK_BC6H_SIGNED, 3, 4, 4, 16, 65504, 144, 0x8E8E, 96},
    {},
};

const pixel_format *find_pixel_format(const char *name) {
    for (const pixel_format *format = pixel_formats; format->name; format++)
        if (strcmp(format->name, name) == 0) return format;
    return nullptr;
}

static inline uint32_t get_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The magnitude as a float with 5 exponent bits, rounded to nearest even. */
static inline uint32_t pack_small_float(float value, uint32_t mantissa_bits) {
    const uint32_t dropped_bits = 23 - mantissa_bits, bits = get_float_bits(fabsf(value));
    const uint32_t normal =
        (bits - ((127 - 15) << 23) + (1U << (dropped_bits - 1)) - 1 + (bits >> dropped_bits & 1)) >> dropped_bits;
    /* Adding a float whose ULP equals the denormal step performs the rounding. */
    const float magic = (float)(1U << (dropped_bits - 6)) / 256;
    const uint32_t denormal = get_float_bits(fabsf(value) + magic) - get_float_bits(magic);
    return bits < (127 - 14) << 23 ? denormal : normal;
}

static inline float unpack_small_float(uint32_t bits, uint32_t mantissa_bits) {
    const uint32_t exponent = bits >> mantissa_bits & 31, mantissa = bits & ((1U << mantissa_bits) - 1);
    if (exponent == 0) return (float)mantissa / (float)(1U << (14 + mantissa_bits));
    const uint32_t float_pattern = (exponent == 31 ? 255 : exponent + 127 - 15) << 23 | mantissa
                                                                                            << (23 - mantissa_bits);
    float value;
    memcpy(&value, &float_pattern, sizeof value);
    return value;
}

static inline float unpack_half(uint16_t bits) {
    return (bits >> 15 ? -1.0F : 1.0F) * unpack_small_float(bits, 10);
}

static inline float make_power_of_two(uint32_t biased_exponent) {
    const uint32_t bits = biased_exponent << 23;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Three 9-bit mantissas in steps of 2^(exponent - 24), with the exponent of the maximum channel after rounding. */
static inline uint32_t pack_shared_exponent(const float *rgb) {
    const float max_value = bake_maxf(bake_maxf(rgb[0], rgb[1]), bake_maxf(rgb[2], 0x1p-16F));
    const uint32_t exponent = ((get_float_bits(max_value) + (1U << 14)) >> 23) - (127 - 16);
    uint32_t word = exponent << 27;
    for (int c = 0; c < 3; c++)
        word |= (uint32_t)(bake_maxf(rgb[c], 0) * make_power_of_two(127 + 24 - exponent) + 0.5F) << 9 * c;
    return word;
}

/* `values` has the format's own channels. */
static void encode_pixels(const pixel_format *format, const float *restrict values, size_t texel_count,
                          void *restrict bytes) {
    const size_t count = texel_count * format->channel_count;
    uint16_t *shorts = bytes;
    uint32_t *words = bytes;
    switch (format->packing) {
    case PACK_FLOAT:
        memcpy(bytes, values, count * sizeof(float));
        break;
    case PACK_HALF:
        for (size_t i = 0; i < count; i++)
            shorts[i] = (uint16_t)(pack_small_float(values[i], 10) | (get_float_bits(values[i]) >> 16 & 0x8000));
        break;
    case PACK_R11G11B10:
        for (size_t i = 0; i < texel_count; i++)
            words[i] = pack_small_float(values[3 * i], 6) | pack_small_float(values[3 * i + 1], 6) << 11 |
                       pack_small_float(values[3 * i + 2], 5) << 22;
        break;
    case PACK_RGB9E5:
        for (size_t i = 0; i < texel_count; i++) words[i] = pack_shared_exponent(values + 3 * i);
        break;
    case PACK_UNORM16:
        for (size_t i = 0; i < count; i++) shorts[i] = (uint16_t)lrintf(bake_maxf(values[i], 0) * 65535);
        break;
    case PACK_UNORM8:
        for (size_t i = 0; i < count; i++) ((uint8_t *)bytes)[i] = (uint8_t)lrintf(bake_maxf(values[i], 0) * 255);
        break;
    default: /* can_store_format rejects the packings that are only read. */
        break;
    }
}

static float unpack_channel(const pixel_format *format, const uint8_t *texel, uint32_t channel) {
    uint16_t half;
    uint32_t word;
    float value = 0;
    switch (format->packing) {
    case PACK_FLOAT:
        memcpy(&value, texel + channel * sizeof value, sizeof value);
        break;
    case PACK_HALF:
        memcpy(&half, texel + channel * sizeof half, sizeof half);
        value = unpack_half(half);
        break;
    case PACK_R11G11B10:
        memcpy(&word, texel, sizeof word);
        value = unpack_small_float(word >> 11 * channel, channel == 2 ? 5 : 6);
        break;
    case PACK_RGB9E5:
        memcpy(&word, texel, sizeof word);
        value = (float)(word >> 9 * channel & 511) * make_power_of_two(127 - 24 + (word >> 27));
        break;
    case PACK_UNORM16:
        memcpy(&half, texel + channel * sizeof half, sizeof half);
        value = (float)half / 65535;
        break;
    case PACK_UNORM8:
        value = (float)texel[channel] / 255;
        break;
    case PACK_SRGB8:
    case PACK_SRGB8_BGR:
        value = (float)texel[format->packing == PACK_SRGB8_BGR && channel < 3 ? 2 - channel : channel] / 255;
        if (channel < 3) value = bake_srgb_to_linear(value);
        break;
    default: /* decode_block handles the compressed packings. */
        break;
    }
    return value;
}

void decode_pixels(const pixel_format *format, const uint8_t *bytes, size_t texel_count, uint32_t channel_count,
                   float *texels) {
    for (size_t i = 0; i < texel_count; i++)
        for (uint32_t c = 0; c < channel_count; c++)
            *texels++ = unpack_channel(format, bytes + i * format->block_bytes, c);
}

static void decode_block(const pixel_format *format, const uint8_t *block, float texels[16][3]) {
    if (format->packing == PACK_BC1_SRGB) {
        decode_bc1_block(block, texels);
        for (int i = 0; i < 16; i++)
            for (int c = 0; c < 3; c++) texels[i][c] = bake_srgb_to_linear(texels[i][c]);
        return;
    }
    uint16_t halves[16][3];
    decode_bc6h_block(block, format->packing == PACK_BC6H_SIGNED, halves);
    for (int i = 0; i < 16; i++)
        for (int c = 0; c < 3; c++) texels[i][c] = unpack_half(halves[i][c]);
}

/* Decodes the 4 x 4 blocks whose first row of texels is `top` into the RGB `image`. */
static void decode_block_row(const pixel_format *format, const uint8_t *blocks, size_t top, const bake_texture *image) {
    for (size_t left = 0; left < image->width; left += 4, blocks += format->block_bytes) {
        float texels[16][3];
        decode_block(format, blocks, texels);
        const size_t column_count = image->width - left < 4 ? image->width - left : 4;
        for (size_t y = 0; y < 4 && top + y < image->height; y++)
            memcpy(image->texels + 3 * ((top + y) * image->width + left), texels + 4 * y,
                   column_count * sizeof *texels);
    }
}

void decode_image(const pixel_format *format, const uint8_t *bytes, size_t row_pitch, const bake_texture *image) {
    for (size_t y = 0; y < image->height; y += format->block_height, bytes += row_pitch)
        if (format->block_height > 1)
            decode_block_row(format, bytes, y, image);
        else
            decode_pixels(format, bytes, image->width, image->channel_count,
                          image->texels + y * image->width * image->channel_count);
}

/* Texels are packed a batch at a time, so that no second copy of a large texture is held. */
constexpr int TASK_TEXELS = 2048;
constexpr int BATCH_TEXELS = 64 * TASK_TEXELS;

typedef struct pack_job {
    const pixel_format *format;
    const float *texels;
    uint32_t channel_count;
    size_t texel_count;
    uint8_t *bytes;

} pack_job;

static bake_status pack_task(void *user, size_t item, uint32_t, bake_error *error) {
    pack_job *job = user;
    const size_t first = item * TASK_TEXELS, remaining = job->texel_count - first;
    const size_t count = remaining < TASK_TEXELS ? remaining : TASK_TEXELS, source_channels = job->channel_count;
    const size_t target_channels = job->format->channel_count;
    const float *values = job->texels + first * source_channels, max_value = job->format->max_value;
    uint32_t is_out_of_range = 0;
    for (size_t i = 0; i < count * source_channels; i++) is_out_of_range |= !(fabsf(values[i]) <= max_value);
    if (is_out_of_range)
        return set_error(error, BAKE_ERROR_DATA, "a value is NaN or too large for %s, whose maximum is %g",
                         job->format->name, max_value);
    float padded[TASK_TEXELS * 4] = {};
    for (size_t c = 0; c < target_channels && source_channels != target_channels; c++)
        for (size_t i = 0; i < count; i++)
            padded[i * target_channels + c] = c < source_channels ? values[i * source_channels + c] : (float)(c == 3);
    encode_pixels(job->format, source_channels == target_channels ? values : padded, count,
                  job->bytes + first * job->format->block_bytes);
    return BAKE_OK;
}

bake_status write_pixels(FILE *file, const pixel_format *format, const float *texels, uint32_t channel_count,
                         size_t texel_count, const bake_run *run, bake_error *error) {
    pack_job job = {format, texels, channel_count, 0, malloc((size_t)BATCH_TEXELS * format->block_bytes)};
    bake_status status = job.bytes ? BAKE_OK : set_memory_error(error);
    for (size_t first = 0; first < texel_count && status == BAKE_OK; first += BATCH_TEXELS) {
        job.texels = texels + first * channel_count;
        job.texel_count = texel_count - first < BATCH_TEXELS ? texel_count - first : BATCH_TEXELS;
        status = parallel_for(run, nullptr, (job.texel_count + TASK_TEXELS - 1) / TASK_TEXELS, pack_task, &job, error);

        fwrite(job.bytes, format->block_bytes, job.texel_count, file);
    }
    free(job.bytes);
    return status;
}
