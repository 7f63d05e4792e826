#include "image/image_read.h"

#include <bake/color.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "image/color_conversion.h"
#include "image/gain_map.h"
#include "image/image_reader.h"

#include <stdlib.h>

static bool is_integer(const image_reader *reader) {
    return reader->info.type >= SAMPLE_UINT16;
}

/* Integer samples arrive as multiples of 1/65535, or of 1/255, which is 257 of those. */
constexpr int TRANSFER_STEPS = 65535;

typedef struct conversion_job {
    bake_texture *image;
    bool is_gray;
    float *transfer_table; /* The linear value of each step; nullptr for float samples. */
    bake_bitmap bitmap;    /* The samples, if the decoder does not produce floats. */
    color_conversion colors;
} conversion_job;

static bake_status convert_row(void *user, size_t row, uint32_t, bake_error *) {
    const conversion_job *job = user;
    const size_t width = job->image->width, stride = job->image->channel_count, count = stride * width;
    float *values = job->image->texels + row * count;
    if (job->bitmap.texels) {
        const uint8_t *rgba = job->bitmap.texels + 4 * row * width;
        for (size_t x = 0; x < width; x++)
            for (size_t c = 0; c < 3; c++) values[stride * x + c] = job->transfer_table[(size_t)257 * rgba[4 * x + c]];
        return BAKE_OK;
    }
    for (size_t i = 0; job->is_gray && i < count; i += stride) values[i + 1] = values[i + 2] = values[i];
    for (size_t i = 0; job->transfer_table && i < count; i++)
        values[i] = job->transfer_table[lrintf(bake_clampf(values[i], 0, 1) * TRANSFER_STEPS)];
    convert_colors(&job->colors, values, width, stride);
    return BAKE_OK;
}

static bake_status decode_and_convert(const image_reader *reader, const io_context *context, conversion_job *job,
                                      bake_error *error) {
    TRY(init_color_conversion(&reader->info.colors, &job->colors, error));
    if (is_integer(reader)) {
        job->transfer_table = malloc((TRANSFER_STEPS + 1) * sizeof(float));
        if (!job->transfer_table) return set_memory_error(error);
        const float gamma = reader->info.colors.gamma;
        for (int i = 0; i <= TRANSFER_STEPS; i++) {
            const float encoded = (float)i / TRANSFER_STEPS;
            job->transfer_table[i] = gamma > 0 ? powf(encoded, 1 / gamma) : bake_srgb_to_linear(encoded);
        }
    }
    TRY(reader->decoder->read_floats
            ? reader->decoder->read_floats(reader->image, job->image->channel_count, job->image->texels, error)
            : read_integer_bitmap(reader, &job->bitmap, error));
    return parallel_for(context->run, nullptr, job->image->height, convert_row, job, error);
}

/* `channel_count` is 3, or 4 for float samples with alpha. The caller frees `out` even on failure. */
static bake_status read_linear(const image_reader *reader, uint32_t channel_count, const io_context *context,
                               bake_texture *out, bake_error *error) {
    TRY(bake_texture_create(bake_image_shape(reader->info.width, reader->info.height, channel_count), out, error));
    conversion_job job = {.image = out, .is_gray = reader->info.color_count == 1};
    const bake_status status = decode_and_convert(reader, context, &job, error);
    free(job.transfer_table);
    free(job.bitmap.texels);
    return status;
}

bake_status read_image(const char *path, const io_context *context, bake_texture *out, exr_envmap *envmap,
                       bake_error *error) {
    *out = (bake_texture){};
    image_reader reader;
    TRY(open_image_reader(path, (bake_bytes){}, context, &reader, error));
    if (envmap) *envmap = reader.info.envmap;
    bake_status status = read_linear(&reader, 3, context, out, error);
    if (status == BAKE_OK && reader.type == FILE_JPEG) status = apply_gain_map(path, reader.file, context, out, error);
    close_image_reader(&reader);
    if (status != BAKE_OK) bake_texture_free(out);
    return status;
}

static bake_status encode_srgb(const bake_texture *linear, bool is_premultiplied, bake_bitmap *out, bake_error *error) {
    const size_t count = bake_texture_texel_count(linear);
    *out = (bake_bitmap){linear->width, linear->height, allocate_array(count, 4)};
    if (!out->texels) return set_memory_error(error);
    for (size_t i = 0; i < count; i++) {
        const float *pixel = linear->texels + i * linear->channel_count;
        const float alpha = linear->channel_count == 4 ? bake_clampf(pixel[3], 0, 1) : 1;
        const float divisor = is_premultiplied && alpha > 0 ? alpha : 1;
        for (size_t c = 0; c < 3; c++) out->texels[4 * i + c] = bake_linear_to_srgb8(pixel[c] / divisor);
        out->texels[4 * i + 3] = (uint8_t)lrintf(alpha * UINT8_MAX);
    }
    return BAKE_OK;
}

static bake_status read_float_bitmap(const image_reader *reader, const io_context *context, bake_bitmap *out,
                                     bake_error *error) {
    bake_texture linear = {};
    bake_status status = read_linear(reader, reader->info.has_alpha ? 4 : 3, context, &linear, error);
    if (status == BAKE_OK) status = encode_srgb(&linear, reader->info.is_premultiplied, out, error);
    bake_texture_free(&linear);
    return status;
}

bake_status read_bitmap(const char *path, bake_bytes bytes, const io_context *context, bake_bitmap *out,
                        bake_error *error) {
    *out = (bake_bitmap){};
    image_reader reader;
    TRY(open_image_reader(path, bytes, context, &reader, error));
    const bake_status status = is_integer(&reader) ? read_integer_bitmap(&reader, out, error)
                                                   : read_float_bitmap(&reader, context, out, error);
    close_image_reader(&reader);
    if (status == BAKE_OK) return BAKE_OK;
    free(out->texels);
    *out = (bake_bitmap){};
    return status;
}

bool has_basis_decoder(void) {
#ifdef BASIS_MODULE_FILE
    return true;
#else
    return false;
#endif
}
