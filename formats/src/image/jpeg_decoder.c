#include "image/jpeg_decoder.h"

#include "core/status.h"
#include "image/jpeg_segments.h"

#include <stdlib.h>
#include <string.h>
#include <turbojpeg.h>

typedef struct jpeg_image {
    const uint8_t *data;
    jpeg_segments segments;
} jpeg_image;

/* The size comes from the frame header, because tjDecompressHeader3 rejects unusual sampling factors. */
static bake_status open_jpeg(const char *, bake_bytes bytes, uint32_t, void **out, image_info *info,
                             bake_error *error) {
    jpeg_segments segments;
    if (!parse_jpeg_segments(bytes, &segments) || !segments.component_count)
        return set_error(error, BAKE_ERROR_DATA, "cannot read the JPEG image: it is corrupt or truncated");
    jpeg_image *image = malloc(sizeof *image);
    if (!image) return set_memory_error(error);
    *image = (jpeg_image){bytes.data, segments};
    *info = (image_info){
        .width = segments.width, .height = segments.height, .color_count = 3, .type = SAMPLE_OTHER_INTEGER};
    *out = image;
    return BAKE_OK;
}

/* Whether libjpeg's warning is about a deviation that loses no pixels. libjpeg reports only the first warning. */
static bool is_benign_warning(const char *message) {
    return strstr(message, "extraneous bytes") || strstr(message, "unknown JFIF revision") ||
           strstr(message, "Invalid SOS parameters");
}

/* Adobe's CMYK files store 255 for no ink. */
static void convert_cmyk_to_rgba(uint8_t *pixels, size_t pixel_count) {
    for (uint8_t *pixel = pixels; pixel < pixels + 4 * pixel_count; pixel += 4) {
        for (int c = 0; c < 3; c++) pixel[c] = (uint8_t)((pixel[c] * pixel[3] + 127) / 255);
        pixel[3] = UINT8_MAX;
    }
}

static bake_status read_jpeg_rgba8(void *handle, uint8_t *pixels, bake_error *error) {
    const jpeg_image *image = handle;
    const jpeg_segments *segments = &image->segments;
    const bool is_cmyk = segments->component_count == 4;
    tjhandle decompressor = tjInitDecompress();
    if (!decompressor) return set_memory_error(error);
    const int result =
        tjDecompress2(decompressor, image->data, segments->size, pixels, (int)segments->width, 0, (int)segments->height,
                      is_cmyk ? TJPF_CMYK : TJPF_RGBA, TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS);
    const char *message = result == 0 ? nullptr : tjGetErrorStr2(decompressor);
    const bake_status status = !message || is_benign_warning(message)
                                   ? BAKE_OK
                                   : set_error(error, BAKE_ERROR_DATA, "cannot read the JPEG image: %s", message);
    tjDestroy(decompressor);
    if (status == BAKE_OK && is_cmyk) convert_cmyk_to_rgba(pixels, (size_t)segments->width * segments->height);
    return status;
}

const image_decoder jpeg_decoder = {open_jpeg, nullptr, read_jpeg_rgba8, free};
