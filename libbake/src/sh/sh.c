/* Operations on SH functions. Ramamoorthi and Hanrahan 2001 give the cosine lobe, and Sloan's "Deringing Spherical
 * Harmonics" (2017) the window. */
#include <bake/sh.h>

#include "math/quadrature.h"
#include "math/sampling.h"
#include "math/scalar.h"
#include "sh/sh_kernels.h"
#include "simd/dispatch.h"
#include "simd/sphere_samples.h"

bake_vec3 bake_sh_evaluate(const bake_sh *sh, bake_vec3 direction) {
    float storage[FLOATS_PER_SAMPLE];
    sphere_samples sample = init_samples(storage, 1);
    append_sample(&sample, direction, bake_v3(0, 0, 0));
    get_sh_kernels(select_simd_target(nullptr))->evaluate_sh(sh->coefficients, sh->band_count, &sample);
    return get_sample_value(&sample, 0);
}

bake_vec3 bake_sh_mean(const bake_sh *sh) {
    return bake_scale(sh->coefficients[0], 1 / sqrtf(4 * PI_F));
}

/* Samples the function on a grid that integrates products of two basis functions exactly, rotates the grid, and
 * projects again. Unlike recurrences for SH rotation matrices, this stays accurate in high bands. */
void bake_sh_rotate(bake_sh *sh, const bake_mat3 *rotation) {
    constexpr int CAPACITY = 2 * BAKE_SH_MAX_BANDS * BAKE_SH_MAX_BANDS;
    const uint32_t ring_count = sh->band_count, azimuth_count = 2 * ring_count;
    double nodes[BAKE_SH_MAX_BANDS], weights[BAKE_SH_MAX_BANDS];
    compute_gauss_legendre(ring_count, nodes, weights);
    float storage[FLOATS_PER_SAMPLE * CAPACITY];
    sphere_samples grid = init_samples(storage, CAPACITY);
    for (uint32_t i = 0; i < ring_count * azimuth_count; i++)
        append_sample(&grid,
                      sample_uniform_sphere(nodes[i / azimuth_count], (double)(i % azimuth_count) / azimuth_count),
                      bake_v3(0, 0, 0));
    simd_target simd = select_simd_target(nullptr);
    get_sh_kernels(simd)->evaluate_sh(sh->coefficients, sh->band_count, &grid);
    for (uint32_t i = 0; i < grid.count; i++) {
        const float solid_angle = (float)(4 * BAKE_PI * weights[i / azimuth_count] / azimuth_count);
        set_sample_direction(&grid, i, bake_normalize(bake_apply(rotation, get_sample_direction(&grid, i))));
        set_sample_value(&grid, i, bake_scale(get_sample_value(&grid, i), solid_angle));
    }
    get_sh_kernels(simd)->project_sh(&grid, sh->band_count, sh->coefficients);
}

double bake_sh_cosine_factor(uint32_t band) {
    if (band % 2) return band == 1 ? 2.0 / 3 : 0;
    double factor = 1;
    for (uint32_t l = 2; l <= band; l += 2) factor *= (3.0 - l) / (l + 2.0);
    return factor;
}

static void scale_band(bake_sh *sh, uint32_t band, double factor) {
    for (uint32_t i = band * band; i < (band + 1) * (band + 1); i++)
        sh->coefficients[i] = bake_scale(sh->coefficients[i], (float)factor);
}

void bake_sh_convolve_cosine(bake_sh *sh) {
    for (uint32_t band = 0; band < sh->band_count; band++) scale_band(sh, band, bake_sh_cosine_factor(band));
}

void bake_sh_window(bake_sh *sh, float strength) {
    for (uint32_t band = 1; band < sh->band_count && strength > 0; band++) {
        const double angle = BAKE_PI * band * strength;
        scale_band(sh, band, angle < BAKE_PI ? pow(sin(angle) / angle, 4) : 0);
    }
}

constexpr int SEARCH_BATCH = 256;

/* The minimum of one channel found so far. */
typedef struct channel_minimum {
    float value;
    bake_vec3 direction;
} channel_minimum;

static void update_minima(const bake_sh *sh, const sphere_samples *batch, channel_minimum minima[3]) {
    get_sh_kernels(select_simd_target(nullptr))->evaluate_sh(sh->coefficients, sh->band_count, batch);
    for (int c = 0; c < 3; c++)
        for (size_t i = 0; i < batch->count; i++)
            if (batch->rgb[c][i] < minima[c].value)
                minima[c] = (channel_minimum){batch->rgb[c][i], get_sample_direction(batch, i)};
}

/* Samples a Fibonacci spiral much finer than the highest band, and then refines each channel's minimum locally. */
static bool is_negative_somewhere(const bake_sh *sh) {
    const uint32_t count = SEARCH_BATCH * sh->band_count * max_u32(sh->band_count / 2, 4);
    channel_minimum minima[3] = {{INFINITY, {0, 0, 1}}, {INFINITY, {0, 0, 1}}, {INFINITY, {0, 0, 1}}};
    float storage[FLOATS_PER_SAMPLE * SEARCH_BATCH];
    for (uint32_t first = 0; first < count; first += SEARCH_BATCH) {
        sphere_samples batch = init_samples(storage, SEARCH_BATCH);
        for (uint32_t i = first; i < first + SEARCH_BATCH; i++)
            append_sample(&batch, sample_fibonacci_sphere(i, count), bake_v3(0, 0, 0));
        update_minima(sh, &batch, minima);
    }
    for (int step = 0; step < 6; step++) {
        const float radius = (step < 3 ? 4 : 0.5F) / sqrtf((float)count);
        sphere_samples batch = init_samples(storage, SEARCH_BATCH);
        for (uint32_t i = 0; i < SEARCH_BATCH; i++) {
            const bake_vec3 perturbed =
                bake_add_scaled(minima[step % 3].direction, sample_fibonacci_sphere(i, SEARCH_BATCH), radius);
            append_sample(&batch, bake_normalize(perturbed), bake_v3(0, 0, 0));
        }
        update_minima(sh, &batch, minima);
    }
    return minima[0].value < 0 || minima[1].value < 0 || minima[2].value < 0;
}

float bake_sh_least_window(const bake_sh *sh) {
    if (!is_negative_somewhere(sh)) return 0;
    float low = 0, high = 1;
    for (int step = 0; step < 14; step++) {
        const float middle = (low + high) / 2;
        bake_sh windowed = *sh;
        bake_sh_window(&windowed, middle);
        *(is_negative_somewhere(&windowed) ? &low : &high) = middle;
    }
    return high;
}
