/* Decodes AVIF with libavif. It is a module because that library's codecs are slow to load. */
#include "core/status.h"
#include "image/image_decoder.h"

#include <avif/avif.h>

static bake_status convert_avif_result(avifResult result, bake_error *error) {
    if (result == AVIF_RESULT_OK) return BAKE_OK;
    return set_error(error, BAKE_ERROR_DATA, "cannot read the AVIF image: %s", avifResultToString(result));
}

static bake_status parse_avif(avifDecoder *decoder, bake_bytes bytes, bake_error *error) {
    TRY(convert_avif_result(avifDecoderSetIOMemory(decoder, bytes.data, bytes.size), error));
    TRY(convert_avif_result(avifDecoderParse(decoder), error));
    /* The AV1 frame may differ from the container in size and transfer function, so it is decoded first. */
    TRY(convert_avif_result(avifDecoderNextImage(decoder), error));
    const avifTransferCharacteristics transfer = decoder->image->transferCharacteristics;
    if (transfer != AVIF_TRANSFER_CHARACTERISTICS_SMPTE2084 && transfer != AVIF_TRANSFER_CHARACTERISTICS_HLG)
        return BAKE_OK;
    return set_error(error, BAKE_ERROR_DATA, "the AVIF image has a PQ or HLG transfer function; convert it to EXR");
}

static void close_avif(void *handle) {
    avifDecoderDestroy(handle);
}

static bake_status open_avif(const char *, bake_bytes bytes, uint32_t thread_count, void **out, image_info *info,
                             bake_error *error) {
    avifDecoder *decoder = avifDecoderCreate();
    if (!decoder) return set_memory_error(error);
    decoder->maxThreads = (int)thread_count;
    decoder->strictFlags = AVIF_STRICT_DISABLED; /* Older encoders omit boxes that strict mode requires. */
    const bake_status status = parse_avif(decoder, bytes, error);
    if (status != BAKE_OK) {
        close_avif(decoder);
        return status;
    }
    *info = (image_info){.width = decoder->image->width,
                         .height = decoder->image->height,
                         .color_count = 3,
                         .type = SAMPLE_OTHER_INTEGER};
    *out = decoder;
    return BAKE_OK;
}

static bake_status read_avif_rgba8(void *handle, uint8_t *pixels, bake_error *error) {
    const avifDecoder *decoder = handle;
    avifRGBImage rgba;
    avifRGBImageSetDefaults(&rgba, decoder->image);
    rgba.depth = 8;
    rgba.pixels = pixels;
    rgba.rowBytes = 4 * rgba.width;
    return convert_avif_result(avifImageYUVToRGB(decoder->image, &rgba), error);
}

BAKE_API const image_decoder module_decoder = {open_avif, nullptr, read_avif_rgba8, close_avif};
