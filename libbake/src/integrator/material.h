/* Material evaluation at a surface point. (u, v) are the barycentric weights of the triangle's second and third vertex.
 */
#pragma once
#include <bake/scene.h>

#include "texture/srgb_table.h"

typedef struct material_point {
    const bake_mesh *mesh;
    const srgb_table *srgb;
    uint32_t triangle;
    float u, v;
} material_point;

/* Maps any texel index to one in [0, size). */
size_t wrap_texel(int64_t texel, int64_t size, bake_wrap mode);
bake_uv interpolate_uv(const bake_map *map, const material_point *point); /* Includes the map's transform. */

bake_vec3 evaluate_albedo(const material_point *point); /* In [0, 1]. */
bake_vec3 evaluate_emission(const material_point *point);
float evaluate_opacity(const material_point *point); /* The alpha coverage, in [0, 1]. */
void evaluate_metallic_roughness(const material_point *point, float *roughness, float *metalness);

/* The fraction of the light within the alpha coverage that passes through the surface. */
float evaluate_transmission(const material_point *point);

static inline bool is_translucent(const bake_mesh *mesh) {
    const bake_material *material = &mesh->material;
    return material->transparency > 0 || material->alpha.bitmap || mesh->alphas || material->transmission > 0;
}
