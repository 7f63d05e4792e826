#include "image/image_write.h"

#include "core/status.h"
#include "io/compression.h"

#include <stdlib.h>

/* stb's DEFLATE is slower than rendering most previews. */
static uint8_t *deflate_rows(uint8_t *rows, int size, int *packed_size, int) {
    bake_bytes packed;
    const bool done = compress_bytes(COMPRESS_ZLIB, (bake_bytes){rows, (size_t)size}, &packed);
    *packed_size = (int)packed.size;
    if (done) return packed.data;
    free(packed.data);
    return nullptr;
}

#define STBIW_ZLIB_COMPRESS deflate_rows
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

static void write_bytes(void *file, void *data, int size) {
    fwrite(data, 1, (size_t)size, file);
}

bake_status write_png_bitmap(FILE *file, const bake_bitmap *bitmap, bake_error *error) {
    stbi_write_force_png_filter = 2; /* Differences from the row above, in place of trying all five filters. */
    if (stbi_write_png_to_func(write_bytes, file, (int)bitmap->width, (int)bitmap->height, 4, bitmap->texels, 0))
        return BAKE_OK;
    return set_memory_error(error);
}

bake_status encode_png_bitmap(const bake_bitmap *bitmap, bake_bytes *out, bake_error *error) {
    char *data = nullptr;
    size_t size = 0;
    FILE *memory = open_memstream(&data, &size);
    const bool is_written = memory && write_png_bitmap(memory, bitmap, error) == BAKE_OK;
    const bool is_closed = memory && (ferror(memory) | fclose(memory)) == 0 && data;
    *out = (bake_bytes){(uint8_t *)data, size};
    return is_written && is_closed ? BAKE_OK : set_memory_error(error);
}

bake_status write_hdr_image(FILE *file, const bake_texture *image, bake_error *error) {
    if (stbi_write_hdr_to_func(write_bytes, file, (int)image->width, (int)image->height, (int)image->channel_count,
                               image->texels))
        return BAKE_OK;
    return set_memory_error(error);
}
