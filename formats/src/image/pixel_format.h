/* Pixel formats, with their identifiers in each container. */
#pragma once
#include <bake/texture.h>

#include <stdio.h>

typedef enum pixel_packing {
    PACK_FLOAT,
    PACK_HALF,
    PACK_R11G11B10,
    PACK_RGB9E5,
    PACK_UNORM16,
    PACK_UNORM8,
    /* The rest are only read. */
    PACK_SRGB8,
    PACK_SRGB8_BGR,
    PACK_BC1_SRGB,
    PACK_BC6H_UNSIGNED,
    PACK_BC6H_SIGNED
} pixel_packing;

typedef struct pixel_format {
    const char *name;
    pixel_packing packing;
    uint32_t channel_count;
    uint32_t block_width, block_height, block_bytes;     /* A block of an uncompressed format is one texel. */
    float max_value;                                     /* The maximum representable value. */
    uint32_t vk_format, gl_internal_format, dxgi_format; /* 0 where there is none. */
} pixel_format;

/* Ends with a nullptr name. */
extern const pixel_format pixel_formats[];

/* nullptr if there is none. */
const pixel_format *find_pixel_format(const char *name);

/* The size in bytes of one row of blocks of an image that is `width` texels wide. */
static inline size_t get_block_row_size(const pixel_format *format, uint32_t width) {
    return ((size_t)width + format->block_width - 1) / format->block_width * format->block_bytes;
}

static inline size_t get_block_row_count(const pixel_format *format, uint32_t height) {
    return ((size_t)height + format->block_height - 1) / format->block_height;
}

/* Rounds to nearest. Channels that the source lacks are 0, or 1 for alpha. NaN and values out of range are errors. */
bake_status write_pixels(FILE *file, const pixel_format *format, const float *texels, uint32_t channel_count,
                         size_t texel_count, const bake_run *run, bake_error *error);

/* For uncompressed formats. Keeps the first `channel_count` channels. sRGB is converted to linear. */
void decode_pixels(const pixel_format *format, const uint8_t *bytes, size_t texel_count, uint32_t channel_count,
                   float *texels);

/* The same for any format, into the 2D texture `image`. Rows of blocks start `row_pitch` bytes apart. */
void decode_image(const pixel_format *format, const uint8_t *bytes, size_t row_pitch, const bake_texture *image);
