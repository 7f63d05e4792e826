#include "bakers/probes/records.h"

#include "bakers/probes/grid.h"
#include "bakers/probes/probe_sh.h"
#include "core/memory.h"
#include "core/status.h"
#include "math/scalar.h"

constexpr uint32_t LIGHT_FLOAT_COUNT = 6;

static uint32_t get_record_size(const bake_probes *probes) {
    return probes->band_count * probes->band_count + 2;
}

bake_status create_probe_records(bake_probes *probes, bake_error *error) {
    const uint32_t row_count = divide_round_up(bake_probe_total_count(probes), probes->columns);
    TRY(bake_texture_create(bake_image_shape(probes->columns * get_record_size(probes), row_count, 3), &probes->records,
                            error));
    return bake_texture_create(bake_image_shape(probes->columns * 2, row_count, 3), &probes->dominant_lights, error);
}

bake_status bake_probes_pack_records(const bake_probes *probes, bake_texture *out, bake_error *error) {
    TRY(bake_texture_create(bake_image_shape(probes->records.width, probes->records.height, 4), out, error));
    for (size_t texel = 0; texel < bake_texture_texel_count(out); texel++)
        memcpy(out->texels + 4 * texel, probes->records.texels + 3 * texel, sizeof(bake_vec3));
    for (size_t probe = 0; probe < bake_probe_total_count(probes) && probes->dominant_lights.texels; probe++)
        for (size_t i = 0; i < LIGHT_FLOAT_COUNT; i++)
            out->texels[4 * (probe * get_record_size(probes) + i) + 3] =
                probes->dominant_lights.texels[probe * LIGHT_FLOAT_COUNT + i];
    return BAKE_OK;
}

bake_status unpack_probe_records(const bake_texture *packed, bake_probes *probes, bake_error *error) {
    TRY(create_probe_records(probes, error));
    for (size_t texel = 0; texel < bake_texture_texel_count(&probes->records); texel++)
        memcpy(probes->records.texels + 3 * texel, packed->texels + 4 * texel, sizeof(bake_vec3));
    for (size_t probe = 0; probe < bake_probe_total_count(probes); probe++)
        for (size_t i = 0; i < LIGHT_FLOAT_COUNT; i++)
            probes->dominant_lights.texels[probe * LIGHT_FLOAT_COUNT + i] =
                packed->texels[4 * (probe * get_record_size(probes) + i) + 3];
    return BAKE_OK;
}

/* The irradiance becomes 3 (1 + cos)^2 / 16 with three bands, and (1 + cos) / 4 with two. Both keep its mean. */
void soften_dominant_lights(const bake_probes *probes) {
    const float linear_factor = probes->band_count == 2 ? 0.5F : 0.75F, quadratic_factor = 0.4F;
    for (uint32_t probe = 0; probe < bake_probe_total_count(probes) && probes->dominant_lights.texels; probe++) {
        bake_vec3 *light = get_dominant_light(probes, probe), *coefficients = bake_probe_coefficients(probes, probe);
        const sh_basis change =
            evaluate_scaled_basis(light[0], probes->band_count, linear_factor - 1, quadratic_factor - 1);
        for (uint32_t i = 1; i < probes->band_count * probes->band_count; i++)
            coefficients[i] = bake_add_scaled(coefficients[i], light[1], change.values[i]);
        light[0] = light[1] = (bake_vec3){};
    }
}

/* Adds `neighbor` to the running mean of `count` probes. Directions are weighted by irradiance. */
static void blend_probe(const bake_probes *probes, uint32_t probe, uint32_t neighbor, uint32_t count) {
    bake_vec3 *coefficients = bake_probe_coefficients(probes, probe);
    const float fraction = 1 / (float)count;
    for (uint32_t i = 0; i < probes->band_count * probes->band_count; i++)
        coefficients[i] = bake_add_scaled(
            coefficients[i], bake_sub(bake_probe_coefficients(probes, neighbor)[i], coefficients[i]), fraction);
    if (!probes->dominant_lights.texels) return;
    bake_vec3 *light = get_dominant_light(probes, probe);
    const bake_vec3 *other = get_dominant_light(probes, neighbor);
    light[0] = bake_normalize(bake_add_scaled(bake_scale(light[0], (1 - fraction) * bake_sum(light[1])), other[0],
                                              fraction * bake_sum(other[1])));
    light[1] = bake_add_scaled(light[1], bake_sub(other[1], light[1]), fraction);
}

/* Dilates the valid probes, one layer per iteration. */
bake_status bake_probes_fill(const bake_probes *probes, bake_error *error) {
    const uint32_t count = bake_probe_total_count(probes);
    uint32_t *layers = allocate_array(count, sizeof *layers); /* 0 until the probe has a value. */
    if (!layers) return set_memory_error(error);
    for (uint32_t probe = 0; probe < count; probe++) layers[probe] = bake_probe_is_valid(probes, probe);
    for (uint32_t layer = 1, filled_count = 1; filled_count > 0; layer++) {
        filled_count = 0;
        for (uint32_t probe = 0; probe < count; probe++) {
            if (layers[probe] != 0) continue;
            const probe_grid grid = find_probe_grid(probes, probe);
            for (uint32_t direction = 0, neighbor_count = 0; direction < 6; direction++) {
                const uint32_t neighbor = get_neighbor(&grid, probe, direction);
                if (layers[neighbor] != layer) continue;
                blend_probe(probes, probe, neighbor, ++neighbor_count);
                layers[probe] = layer + 1;
                filled_count++;
            }
        }
    }
    free(layers);
    return BAKE_OK;
}

void bake_probes_free(bake_probes *probes) {
    bake_texture_free(&probes->records);
    bake_texture_free(&probes->depths);
    bake_texture_free(&probes->planes);
    bake_texture_free(&probes->dominant_lights);
    *probes = (bake_probes){};
}
