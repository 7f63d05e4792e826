#include "core/memory.h"
#include "core/status.h"
#include "math/scalar.h"
#include "texture/bilinear.h"

#include <stdlib.h>

bake_texture bake_image_shape(uint32_t width, uint32_t height, uint32_t channel_count) {
    return (bake_texture){width, height, 1, 1, 1, channel_count, nullptr};
}

bake_texture bake_cube_shape(uint32_t size, uint32_t level_count) {
    return (bake_texture){size, size, 1, 6, level_count, 3, nullptr};
}

uint32_t bake_full_level_count(uint32_t size) {
    uint32_t count = 1;
    while (size >>= 1) count++;
    return count;
}

bake_status bake_texture_create(bake_texture shape, bake_texture *out, bake_error *error) {
    const uint32_t max_size = max_u32(shape.width, max_u32(shape.height, shape.depth)), limit = 65536;
    *out = (bake_texture){};
    TRY(check_range("width", shape.width, 1, limit, error));
    TRY(check_range("height", shape.height, 1, limit, error));
    TRY(check_range("depth", shape.depth, 1, limit, error));
    TRY(check_range("face_count", shape.face_count, 1, 6, error));
    TRY(check_range("level_count", shape.level_count, 1, bake_full_level_count(max_size), error));
    TRY(check_range("channel_count", shape.channel_count, 1, 4, error));
    shape.texels = allocate_array(bake_texture_texel_count(&shape), shape.channel_count * sizeof(float));
    if (!shape.texels) return set_memory_error(error);
    *out = shape;
    return BAKE_OK;
}

void bake_texture_free(bake_texture *texture) {
    free(texture->texels);
    *texture = (bake_texture){};
}

size_t bake_texture_texel_count(const bake_texture *texture) {
    size_t count = 0;
    for (uint32_t level = 0; level < texture->level_count; level++)
        count += (size_t)max_u32(texture->width >> level, 1) * max_u32(texture->height >> level, 1) *
                 max_u32(texture->depth >> level, 1);
    return count * texture->face_count;
}

bake_texture bake_texture_level(const bake_texture *texture, uint32_t level) {
    bake_texture view = *texture;
    view.level_count = level;
    if (view.texels) view.texels += bake_texture_texel_count(&view) * view.channel_count;
    view.width = max_u32(view.width >> level, 1);
    view.height = max_u32(view.height >> level, 1);
    view.depth = max_u32(view.depth >> level, 1);
    view.level_count = 1;
    return view;
}

bake_texture bake_texture_face(const bake_texture *level, uint32_t face) {
    bake_texture view = *level;
    view.face_count = 1;
    if (view.texels) view.texels += face * bake_texture_texel_count(&view) * view.channel_count;
    return view;
}

void bake_texture_sample(const bake_texture *texture, float u, float v, float *channels) {
    sample_bilinear(texture, texture->channel_count, u, v, channels);
}
