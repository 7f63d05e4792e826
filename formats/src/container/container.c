#include "container/container.h"

#include "core/status.h"
#include "io/bytes.h"

#include <stdlib.h>

size_t get_padded_size(const texture_file *content, const bake_texture *subresource, size_t row_alignment) {
    return align_up(get_block_row_size(content->format, subresource->width), row_alignment) *
           get_block_row_count(content->format, subresource->height) * subresource->depth * subresource->face_count;
}

size_t get_stored_size(const texture_file *content, const bake_texture *subresource) {
    return get_padded_size(content, subresource, 1);
}

bake_status write_texels(FILE *file, const texture_file *content, const bake_texture *subresource, const bake_run *run,
                         bake_error *error) {
    return write_pixels(file, content->format, subresource->texels, subresource->channel_count,
                        bake_texture_texel_count(subresource), run, error);
}

bake_status pack_texels(const texture_file *content, const bake_texture *subresource, const bake_run *run,
                        bake_bytes *out, bake_error *error) {
    char *data = nullptr;
    size_t size = 0;
    *out = (bake_bytes){};
    FILE *memory = open_memstream(&data, &size);
    if (!memory) return set_memory_error(error);
    bake_status status = write_texels(memory, content, subresource, run, error);
    fclose(memory);
    if (status == BAKE_OK && size != get_stored_size(content, subresource)) status = set_memory_error(error);
    if (status == BAKE_OK)
        *out = (bake_bytes){(uint8_t *)data, size};
    else
        free(data);
    return status;
}

bake_status create_stored_texture(bake_texture shape, size_t available, texture_file *out, bake_error *error) {
    shape.height = shape.height ? shape.height : 1;
    shape.depth = shape.depth ? shape.depth : 1;
    shape.level_count = shape.level_count ? shape.level_count : 1;
    shape.channel_count = out->format->channel_count == 4 && !out->keeps_alpha ? 3 : out->format->channel_count;
    const bool is_cube = shape.face_count == 6 && shape.width == shape.height && shape.depth == 1;
    if (shape.face_count != 1 && !is_cube)
        return set_corrupt_error(error, "a texture must have 1 face, or 6 square ones");
    const double row_count = (double)get_block_row_count(out->format, shape.height) * shape.depth * shape.face_count;
    if (row_count * (double)get_block_row_size(out->format, shape.width) > (double)available)
        return set_corrupt_error(error, "texels are missing");
    const bake_status status = bake_texture_create(shape, &out->texture, error);
    return status == BAKE_ERROR_ARGUMENT ? set_corrupt_error(error, error ? error->message : "") : status;
}

bake_status read_padded_texels(bake_bytes bytes, const texture_file *content, const bake_texture *subresource,
                               size_t row_alignment, bake_error *error) {
    if (!bytes.data || bytes.size != get_padded_size(content, subresource, row_alignment))
        return set_corrupt_error(error, "texels are missing");
    const size_t row_pitch = align_up(get_block_row_size(content->format, subresource->width), row_alignment);
    const size_t image_count = (size_t)subresource->depth * subresource->face_count;
    bake_texture image = bake_image_shape(subresource->width, subresource->height, subresource->channel_count);
    for (size_t i = 0; i < image_count; i++) {
        image.texels = subresource->texels + i * image.width * image.height * image.channel_count;
        decode_image(content->format, bytes.data + i * (bytes.size / image_count), row_pitch, &image);
    }
    return BAKE_OK;
}

bake_status read_texels(bake_bytes bytes, const texture_file *content, const bake_texture *subresource,
                        bake_error *error) {
    return read_padded_texels(bytes, content, subresource, 1, error);
}
