#include "image/webp_decoder.h"

#include "core/status.h"

#include <stdlib.h>
#include <webp/decode.h>

typedef struct webp_image {
    bake_bytes bytes;
    WebPDecoderConfig config;
} webp_image;

static bake_status convert_webp_status(VP8StatusCode code, bake_error *error) {
    if (code == VP8_STATUS_OK) return BAKE_OK;
    if (code == VP8_STATUS_OUT_OF_MEMORY) return set_memory_error(error);
    return set_error(error, BAKE_ERROR_DATA, "cannot read the WebP image: it is %s",
                     code == VP8_STATUS_UNSUPPORTED_FEATURE ? "animated, or uses another unsupported feature"
                                                            : "corrupt or truncated");
}

static bake_status open_webp(const char *, bake_bytes bytes, uint32_t, void **out, image_info *info,
                             bake_error *error) {
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return set_error(error, BAKE_ERROR_INSTALLATION, "libwebp's ABI differs from the one that bake was built with");
    TRY(convert_webp_status(WebPGetFeatures(bytes.data, bytes.size, &config.input), error));
    webp_image *image = malloc(sizeof *image);
    if (!image) return set_memory_error(error);
    *image = (webp_image){bytes, config};
    *info = (image_info){.width = (uint32_t)config.input.width,
                         .height = (uint32_t)config.input.height,
                         .color_count = 3,
                         .type = SAMPLE_OTHER_INTEGER};
    *out = image;
    return BAKE_OK;
}

static bake_status read_webp_rgba8(void *handle, uint8_t *pixels, bake_error *error) {
    webp_image *image = handle;
    const int row_size = 4 * image->config.input.width;
    WebPDecBuffer *output = &image->config.output;
    output->colorspace = MODE_RGBA;
    output->is_external_memory = 1;
    output->u.RGBA = (WebPRGBABuffer){pixels, row_size, (size_t)row_size * (size_t)image->config.input.height};
    return convert_webp_status(WebPDecode(image->bytes.data, image->bytes.size, &image->config), error);
}

const image_decoder webp_decoder = {open_webp, nullptr, read_webp_rgba8, free};
