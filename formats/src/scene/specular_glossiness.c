/* The conversion that Khronos publishes with the extension. */
#include "scene/specular_glossiness.h"

#include <bake/color.h>

#include "core/status.h"
#include "io/json.h"
#include "scene/bitmap.h"
#include "texture/srgb_table.h"

#include <string.h>

constexpr float DIELECTRIC_REFLECTANCE = 0.04F;

static float compute_brightness(bake_vec3 color) {
    return sqrtf(bake_dot(bake_mul(color, color), bake_v3(0.299F, 0.587F, 0.114F)));
}

/* Solves diffuse = color (1 - F0) (1 - metalness) and specular = mix(F0, color, metalness). The color follows the
 * equation that is better conditioned. */
static bake_vec3 solve_base_color(bake_vec3 diffuse, bake_vec3 specular, float *metalness) {
    constexpr float F0 = DIELECTRIC_REFLECTANCE;
    const bake_vec3 dielectric = bake_scale(diffuse, (1 - bake_largest(specular)) / (1 - F0));
    const float brightness = compute_brightness(specular), b = compute_brightness(dielectric) + brightness - 2 * F0,
                c = F0 - brightness;
    const float m = *metalness = c >= 0 ? 0 : bake_clampf((sqrtf(b * b - 4 * F0 * c) - b) / (2 * F0), 0, 1);
    const bake_vec3 from_diffuse = bake_scale(dielectric, 1 / bake_maxf(1 - m, 1e-6F));
    const bake_vec3 from_specular =
        bake_scale(bake_add_scaled(specular, bake_v3(F0, F0, F0), m - 1), 1 / bake_maxf(m, 1e-6F));
    return bake_add_scaled(bake_scale(from_diffuse, 1 - m * m), from_specular, m * m);
}

bake_status convert_specular_glossiness(const cJSON *extension, const bake_map *specular_map, bake_material *material,
                                        bake_bitmap *storage, bake_error *error) {
    bake_vec3 specular;
    if (!json_read_vec3(json_get(extension, "specularFactor"), &specular)) specular = bake_v3(1, 1, 1);
    const float glossiness = (float)json_get_number(extension, "glossinessFactor", 1);
    material->roughness = 1 - glossiness;
    if (!specular_map->bitmap && (!material->color.bitmap || compute_brightness(specular) <= DIELECTRIC_REFLECTANCE)) {
        material->base_color = solve_base_color(material->base_color, specular, &material->metalness);
        return BAKE_OK;
    }
    TRY(create_merged_bitmap(material->color.bitmap, specular_map->bitmap, storage, error));
    srgb_table srgb;
    init_srgb_table(&srgb);
    float metalness;
    const size_t count = (size_t)storage->width * storage->height;
    double metalness_sum = 0, glossiness_sum = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *d = get_matching_texel(material->color.bitmap, storage, i),
                      *s = get_matching_texel(specular_map->bitmap, storage, i);
        const bake_vec3 color = solve_base_color(bake_mul(material->base_color, decode_srgb_texel(&srgb, d)),
                                                 bake_mul(specular, decode_srgb_texel(&srgb, s)), &metalness);
        memcpy(storage->texels + 4 * i,
               (uint8_t[]){bake_linear_to_srgb8(color.x), bake_linear_to_srgb8(color.y), bake_linear_to_srgb8(color.z),
                           255},
               4);
        metalness_sum += metalness;
        glossiness_sum += s[3] / 255.0;
    }
    if (!material->color.bitmap) material->color = *specular_map;
    material->color.bitmap = storage;
    material->base_color = bake_v3(1, 1, 1);
    material->metalness = (float)(metalness_sum / (double)count);
    material->roughness = 1 - glossiness * (float)(glossiness_sum / (double)count);
    return BAKE_OK;
}
