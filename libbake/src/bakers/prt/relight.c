/* Relighting with baked transfer. It is separate from the baker so that programs that only relight need no Embree. */
#include <bake/prt.h>

#include "bakers/mesh/constant_light.h"
#include "core/memory.h"
#include "core/status.h"
#include "math/ggx.h"
#include "math/sampling.h"
#include "math/scalar.h"
#include "sh/sh_kernels.h"
#include "simd/dispatch.h"
#include "simd/sphere_samples.h"

#include <stdlib.h>

constexpr int LOBE_SAMPLES = 32;

void bake_prt_free(bake_prt *prt) {
    bake_surface_free(&prt->surface);
    free(prt->transfer);
    free(prt->glossy.clusters);
    free(prt->glossy.weights);
    free(prt->glossy.values);
    free(prt->glossy.scales);
    free(prt->occlusions);
    free(prt->bent_normals);
    free(prt->constant_light);
    *prt = (bake_prt){};
}

static uint32_t get_common_coefficient_count(const bake_prt *prt, const bake_sh *light) {
    const uint32_t band_count = min_u32(prt->band_count, light->band_count);
    return band_count * band_count;
}

static void apply_matrix(const bake_prt *prt, size_t matrix, const bake_sh *light, bake_vec3 *out) {
    const size_t count = (size_t)prt->band_count * prt->band_count,
                 common_count = get_common_coefficient_count(prt, light);
    const int16_t *row = prt->glossy.values + matrix * bake_glossy_matrix_size(prt->band_count);
    for (size_t i = 0; i < count; i++, row += 3 * count) {
        bake_vec3 sum = {0, 0, 0};
        for (size_t k = 0; k < common_count; k++)
            sum = bake_add(sum, bake_mul(bake_v3(row[3 * k], row[3 * k + 1], row[3 * k + 2]), light->coefficients[k]));
        out[i] = bake_scale(sum, prt->glossy.scales[matrix]);
    }
}

void bake_glossy_apply(const bake_prt *prt, const bake_sh *light, bake_vec3 *lit) {
    for (size_t i = 0; i < bake_glossy_matrix_count(&prt->glossy); i++)
        apply_matrix(prt, i, light, lit + i * prt->band_count * prt->band_count);
}

static size_t get_first_matrix(const bake_glossy *glossy, uint32_t vertex) {
    return glossy->clusters ? (size_t)glossy->clusters[vertex] * (1 + glossy->weight_count) : vertex;
}

static void blend_components(const bake_prt *prt, const bake_vec3 *cluster_radiance, uint32_t vertex, bake_sh *out) {
    const size_t count = (size_t)prt->band_count * prt->band_count, weight_count = prt->glossy.weight_count;
    out->band_count = prt->band_count;
    for (size_t i = 0; i < count; i++) out->coefficients[i] = cluster_radiance[i];
    for (size_t k = 0; k < weight_count; k++) {
        const float weight = (float)prt->glossy.weights[vertex * weight_count + k] / INT8_MAX;
        for (size_t i = 0; i < count; i++)
            out->coefficients[i] = bake_add_scaled(out->coefficients[i], cluster_radiance[(k + 1) * count + i], weight);
    }
}

void bake_glossy_arriving(const bake_prt *prt, const bake_vec3 *lit, uint32_t vertex, bake_sh *out) {
    blend_components(prt, lit + get_first_matrix(&prt->glossy, vertex) * prt->band_count * prt->band_count, vertex,
                     out);
    /* Uniform radiance L has irradiance / pi = L, and the first coefficient 2 sqrt(pi) L. */
    if (prt->constant_light)
        out->coefficients[0] = bake_add_scaled(out->coefficients[0], prt->constant_light[vertex], 2 * sqrtf(PI_F));
}

/* `cluster_radiance` points to the products of the light and the matrices of the vertex's cluster. */
static bake_vec3 compute_glossy_irradiance(const bake_prt *prt, const bake_vec3 *cluster_radiance, uint32_t vertex) {
    bake_sh arriving;
    blend_components(prt, cluster_radiance, vertex, &arriving);
    bake_sh_convolve_cosine(&arriving);
    return add_constant_light(bake_max(bake_sh_evaluate(&arriving, prt->surface.normals[vertex]), bake_v3(0, 0, 0)),
                              prt->constant_light, vertex);
}

bake_vec3 bake_prt_relight(const bake_prt *prt, uint32_t vertex, const bake_sh *light) {
    const size_t count = (size_t)prt->band_count * prt->band_count;
    if (!prt->transfer) {
        bake_vec3 cluster_radiance[(1 + BAKE_GLOSSY_MAX_WEIGHTS) * BAKE_GLOSSY_MAX_BANDS * BAKE_GLOSSY_MAX_BANDS];
        for (size_t k = 0; k <= prt->glossy.weight_count; k++)
            apply_matrix(prt, get_first_matrix(&prt->glossy, vertex) + k, light, cluster_radiance + k * count);
        return compute_glossy_irradiance(prt, cluster_radiance, vertex);
    }
    bake_vec3 sum = {0, 0, 0};
    for (uint32_t i = 0; i < get_common_coefficient_count(prt, light); i++)
        sum = bake_add(sum, bake_mul(prt->transfer[vertex * count + i], light->coefficients[i]));
    return add_constant_light(bake_max(sum, bake_v3(0, 0, 0)), prt->constant_light, vertex);
}

bake_status bake_prt_relight_all(const bake_prt *prt, const bake_sh *light, bake_vec3 *out, bake_error *error) {
    const size_t count = (size_t)prt->band_count * prt->band_count;
    bake_vec3 *lit = allocate_array(bake_glossy_matrix_count(&prt->glossy), count * sizeof *lit);
    if (!lit) return set_memory_error(error);
    bake_glossy_apply(prt, light, lit);
    for (uint32_t i = 0; i < prt->surface.vertex_count; i++)
        out[i] = prt->transfer ? bake_prt_relight(prt, i, light)
                               : compute_glossy_irradiance(prt, lit + get_first_matrix(&prt->glossy, i) * count, i);
    free(lit);
    return BAKE_OK;
}

/* Integrates with a fixed Fibonacci set of visible normals, each weighted by G2 / G1. The radiance is band-limited, so
 * few samples suffice, and the lobe keeps its true shape at grazing angles. */
bake_vec3 bake_glossy_reflect(const bake_sh *arriving, bake_vec3 normal, bake_vec3 view, float roughness) {
    const float alpha = bake_maxf(roughness * roughness, 1e-3F), a2 = alpha * alpha,
                view_cosine = bake_dot(normal, view);
    const bake_vec3 clamped_view = bake_normalize(bake_add_scaled(view, normal, bake_maxf(0.01F - view_cosine, 0)));
    const bake_vec3 bitangent = bake_normalize(bake_cross(normal, clamped_view));
    const bake_mat3 frame = bake_length(bitangent) > 0 ? (bake_mat3){bake_cross(bitangent, normal), bitangent, normal}
                                                       : build_orthonormal_frame(normal);
    const float mu = bake_dot(normal, clamped_view), view_area = compute_ggx_projected_area(a2, mu);

    float storage[FLOATS_PER_SAMPLE * LOBE_SAMPLES], weights[LOBE_SAMPLES], total = 1e-20F;
    sphere_samples samples = init_samples(storage, LOBE_SAMPLES);
    for (uint32_t i = 0; i < LOBE_SAMPLES; i++) {
        const float turns = (float)i * 0.618034F;
        const bake_vec3 direction = sample_ggx_reflection(
            &frame, clamped_view, alpha, (sample_point){((float)i + 0.5F) / LOBE_SAMPLES, turns - floorf(turns)});
        const float light_cosine = bake_maxf(bake_dot(direction, normal), 0);
        total += weights[i] =
            light_cosine / (mu * compute_ggx_projected_area(a2, light_cosine) + light_cosine * view_area);
        append_sample(&samples, direction, normal);
    }
    get_sh_kernels(select_simd_target(nullptr))->evaluate_sh(arriving->coefficients, arriving->band_count, &samples);
    bake_vec3 sum = {0, 0, 0};
    for (uint32_t i = 0; i < LOBE_SAMPLES; i++)
        sum = bake_add_scaled(sum, get_sample_value(&samples, i), weights[i] / total);
    return bake_max(sum, bake_v3(0, 0, 0));
}
