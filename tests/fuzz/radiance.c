/* Decodes a Radiance picture. */
#include "image/radiance_decoder.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    constexpr uint64_t MAX_PIXEL_COUNT = 1 << 16;
    const bake_bytes bytes = {(uint8_t *)data, size};
    void *image;
    image_info info;
    if (size == 0 || radiance_decoder.open("input", bytes, 1, &image, &info, nullptr) != BAKE_OK) return 0;
    const uint64_t pixel_count = (uint64_t)info.width * info.height;
    float *pixels = pixel_count <= MAX_PIXEL_COUNT ? calloc(pixel_count, 3 * sizeof *pixels) : nullptr;
    if (pixels) radiance_decoder.read_floats(image, 3, pixels, nullptr);
    free(pixels);
    radiance_decoder.close(image);
    return 0;
}
