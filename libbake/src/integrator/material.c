#include "integrator/material.h"

size_t wrap_texel(int64_t texel, int64_t size, bake_wrap mode) {
    if (texel >= 0 && texel < size) return (size_t)texel;
    if (mode == BAKE_WRAP_CLAMP) return texel < 0 ? 0 : (size_t)size - 1;
    const int64_t period = mode == BAKE_WRAP_MIRROR ? 2 * size : size, position = (texel % period + period) % period;
    return (size_t)(position < size ? position : period - 1 - position);
}

bake_uv interpolate_uv(const bake_map *map, const material_point *point) {
    const bake_uv *uvs = map->uses_second_uvs ? point->mesh->second_uvs : point->mesh->uvs;
    if (!uvs) return (bake_uv){0, 0};
    const uint32_t *corners = point->mesh->indices + (size_t)3 * point->triangle;
    const bake_uv a = uvs[corners[0]], b = uvs[corners[1]], c = uvs[corners[2]];
    const float u = point->u, v = point->v, w = 1 - u - v;
    const bake_uv uv = {w * a.u + u * b.u + v * c.u, w * a.v + u * b.v + v * c.v}, *m = map->transform;
    if (!map->has_transform) return uv;
    return (bake_uv){uv.u * m[0].u + uv.v * m[1].u + m[2].u, uv.u * m[0].v + uv.v * m[1].v + m[2].v};
}

/* Samples three channels starting at `first`, decoded with `srgb` unless it is nullptr. Returns white if the
 * map has no bitmap. */
static bake_vec3 sample_map(const bake_map *map, const material_point *point, const srgb_table *srgb, size_t first) {
    const bake_bitmap *bitmap = map->bitmap;
    if (!bitmap) return bake_v3(1, 1, 1);
    const bake_uv uv = interpolate_uv(map, point);
    float x = bake_clampf(uv.u * (float)bitmap->width - 0.5F, -1e9F, 1e9F);
    float y = bake_clampf(uv.v * (float)bitmap->height - 0.5F, -1e9F, 1e9F);
    if (map->is_nearest) {
        x = floorf(x + 0.5F);
        y = floorf(y + 0.5F);
    }
    const float left = floorf(x), top = floorf(y);
    bake_vec3 sum = {0, 0, 0};
    for (int tap = 0; tap < 4; tap++) {
        const size_t column = wrap_texel((int64_t)left + tap % 2, bitmap->width, map->wrap_u);
        const size_t row = wrap_texel((int64_t)top + tap / 2, bitmap->height, map->wrap_v);
        const uint8_t *channels = bitmap->texels + (row * bitmap->width + column) * 4 + first;
        const float weight = (tap % 2 ? x - left : 1 - (x - left)) * (tap / 2 ? y - top : 1 - (y - top));
        const bake_vec3 texel = srgb ? decode_srgb_texel(srgb, channels)
                                     : bake_scale(bake_v3(channels[0], channels[1], channels[2]), 1.0F / 255);
        sum = bake_add_scaled(sum, texel, weight);
    }
    return sum;
}

bake_vec3 evaluate_albedo(const material_point *point) {
    const bake_mesh *mesh = point->mesh;
    bake_vec3 albedo = bake_mul(mesh->material.base_color, sample_map(&mesh->material.color, point, point->srgb, 0));
    if (mesh->colors) {
        const uint32_t *corners = mesh->indices + (size_t)3 * point->triangle;
        const bake_mat3 colors = {mesh->colors[corners[0]], mesh->colors[corners[1]], mesh->colors[corners[2]]};
        albedo = bake_mul(albedo, bake_apply(&colors, bake_v3(1 - point->u - point->v, point->u, point->v)));
    }
    return bake_min(bake_max(albedo, bake_v3(0, 0, 0)), bake_v3(1, 1, 1));
}

bake_vec3 evaluate_emission(const material_point *point) {
    const bake_material *material = &point->mesh->material;
    return bake_mul(bake_max(material->emission, bake_v3(0, 0, 0)),
                    sample_map(&material->emissive, point, point->srgb, 0));
}

float evaluate_opacity(const material_point *point) {
    const bake_material *material = &point->mesh->material;
    const bake_vec3 texel = sample_map(&material->alpha, point, nullptr, !material->alpha_is_red);
    float alpha = (1 - material->transparency) * (material->alpha_is_red ? texel.x : texel.z);
    if (point->mesh->alphas) {
        const uint32_t *corners = point->mesh->indices + (size_t)3 * point->triangle;
        const float *alphas = point->mesh->alphas, first = alphas[corners[0]];
        alpha *= bake_clampf(first + point->u * (alphas[corners[1]] - first) + point->v * (alphas[corners[2]] - first),
                             0, 1);
    }
    return material->alpha_cutoff > 0 ? (float)(alpha >= material->alpha_cutoff) : alpha;
}

void evaluate_metallic_roughness(const material_point *point, float *roughness, float *metalness) {
    const bake_material *material = &point->mesh->material;
    const bake_vec3 texel = sample_map(&material->finish, point, nullptr, 0);
    *roughness = bake_clampf(material->roughness * texel.y, 0, 1);
    *metalness = bake_clampf(material->metalness * texel.z, 0, 1);
}

float evaluate_transmission(const material_point *point) {
    const bake_material *material = &point->mesh->material;
    if (material->transmission <= 0) return 0;
    float roughness, metalness;
    evaluate_metallic_roughness(point, &roughness, &metalness);
    return material->transmission * sample_map(&material->transmissive, point, nullptr, 0).x * (1 - metalness);
}
