#include "image/png_decoder.h"

#include "core/memory.h"
#include "core/status.h"

#include <math.h>
#include <spng.h>
#include <stdlib.h>
#include <string.h>

typedef struct png_image {
    spng_ctx *context;
    struct spng_ihdr header;
    uint32_t color_count;
} png_image;

static bake_status convert_png_error(int code, bake_error *error) {
    if (code == SPNG_OK) return BAKE_OK;
    if (code == SPNG_EMEM) return set_memory_error(error);
    return set_error(error, BAKE_ERROR_DATA, "cannot read the image: it is corrupt or truncated (%s)",
                     spng_strerror(code));
}

/* Only chunks before the pixels are available, which is where bake writes its own. */
static const char *find_metadata_text(spng_ctx *context) {
    constexpr uint32_t MAX_TEXT_COUNT = 16;
    struct spng_text texts[MAX_TEXT_COUNT];
    uint32_t count = 0;
    if (spng_get_text(context, nullptr, &count) || count > MAX_TEXT_COUNT || spng_get_text(context, texts, &count))
        return nullptr;
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(texts[i].keyword, "bake") == 0) return texts[i].text;
    return nullptr;
}

/* Returns 0 for sRGB. sRGB and iCCP chunks override gAMA, and writers use a gAMA of about 1/2.2 to approximate sRGB. */
static float get_file_gamma(spng_ctx *context) {
    uint8_t rendering_intent;
    struct spng_iccp profile;
    double gamma;
    if (spng_get_gama(context, &gamma) != SPNG_OK || spng_get_srgb(context, &rendering_intent) == SPNG_OK ||
        spng_get_iccp(context, &profile) == SPNG_OK)
        return 0;
    return fabs(2.2 * gamma - 1) < 0.02 ? 0 : (float)gamma;
}

static void close_png(void *handle) {
    png_image *image = handle;
    if (image) spng_ctx_free(image->context);
    free(image);
}

static bake_status open_png(const char *, bake_bytes bytes, uint32_t, void **out, image_info *info, bake_error *error) {
    png_image *image = calloc(1, sizeof *image);
    if (image) image->context = spng_ctx_new(0);
    int code = image && image->context ? spng_set_png_buffer(image->context, bytes.data, bytes.size) : SPNG_EMEM;
    if (code == SPNG_OK) code = spng_get_ihdr(image->context, &image->header);
    if (code != SPNG_OK) {
        close_png(image);
        return convert_png_error(code, error);
    }
    image->color_count = image->header.color_type & SPNG_COLOR_TYPE_TRUECOLOR ? 3 : 1;
    *info = (image_info){.width = image->header.width,
                         .height = image->header.height,
                         .color_count = image->color_count,
                         .type = image->header.bit_depth == 16 ? SAMPLE_UINT16 : SAMPLE_OTHER_INTEGER,
                         .colors.gamma = get_file_gamma(image->context),
                         .metadata = find_metadata_text(image->context)};
    *out = image;
    return BAKE_OK;
}

static int decode_rgba(const png_image *image, int format, void *pixels) {
    size_t size;
    int code = spng_decoded_image_size(image->context, format, &size);
    if (code == SPNG_OK) code = spng_decode_image(image->context, pixels, size, format, SPNG_DECODE_TRNS);
    return code == SPNG_OK ? spng_decode_chunks(image->context) : code;
}

static bake_status read_png_rgba8(void *handle, uint8_t *pixels, bake_error *error) {
    return convert_png_error(decode_rgba(handle, SPNG_FMT_RGBA8, pixels), error);
}

static bake_status read_png_floats(void *handle, size_t stride, float *pixels, bake_error *error) {
    const png_image *image = handle;
    const size_t count = (size_t)image->header.width * image->header.height;
    uint16_t (*rgba)[4] = allocate_array(count, sizeof *rgba);
    const int code = rgba ? decode_rgba(image, SPNG_FMT_RGBA16, rgba) : SPNG_EMEM;
    for (size_t i = 0; code == SPNG_OK && i < count; i++)
        for (size_t c = 0; c < image->color_count; c++)
            pixels[i * stride + c] = (float)rgba[i][c] * (1.0F / UINT16_MAX);
    free(rgba);
    return convert_png_error(code, error);
}

const image_decoder png_decoder = {open_png, read_png_floats, read_png_rgba8, close_png};
