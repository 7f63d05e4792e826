/* Each set is a Fibonacci spiral, which is a rank-1 lattice in height and azimuth. A random shift of both makes its
 * mean unbiased. On an integrand with edges, such as visibility, it has about half the variance of Sobol points. */
#include "integrator/hemisphere.h"

#include "core/memory.h"
#include "math/sampling.h"
#include "math/scalar.h"
#include "math/trigonometry.h"

#include <stdlib.h>

constexpr int DIRECTION_BUDGET = 8192; /* Approximate total direction count of all sets, chosen to fit the L2 cache. */
constexpr int MAX_SET_COUNT = 8;
constexpr int HILBERT_SIZE = 1 << 12;

typedef struct ordered_point {
    uint32_t hilbert_index;
    sample_point point;
} ordered_point;

static uint32_t encode_hilbert(uint32_t x, uint32_t y) {
    uint32_t index = 0;
    for (uint32_t bit = HILBERT_SIZE / 2; bit > 0; bit /= 2) {
        const bool is_right = x & bit, is_upper = y & bit;
        index = 4 * index + (is_right ? 3U - is_upper : is_upper);
        if (is_upper) continue;
        const uint32_t previous_x = x;
        x = is_right ? ~y : y;
        y = is_right ? ~previous_x : previous_x;
    }
    return index;
}

/* Maps the disk of radius sqrt(u) and azimuth v to concentric squares, which preserves area. */
static uint32_t compute_hilbert_index(sample_point point) {
    const float radius = sqrtf(point.u), offset = radius * (2 * (4 * point.v - floorf(4 * point.v)) - 1);
    const float sides[4][2] = {{radius, offset}, {-offset, radius}, {-radius, -offset}, {offset, -radius}},
                *square = sides[(int)(4 * point.v) % 4];
    return encode_hilbert((uint32_t)((square[0] + 1) / 2 * (HILBERT_SIZE - 1)),
                          (uint32_t)((square[1] + 1) / 2 * (HILBERT_SIZE - 1)));
}

static int compare_hilbert_indices(const void *a, const void *b) {
    const ordered_point *first = a, *second = b;
    if (first->hilbert_index != second->hilbert_index) return first->hilbert_index > second->hilbert_index ? 1 : -1;
    return (first->point.u > second->point.u) - (first->point.u < second->point.u);
}

bool create_hemisphere_sets(uint32_t direction_count, bool is_cosine_weighted, uint32_t seed, hemisphere_sets *out) {
    *out = (hemisphere_sets){min_u32(divide_round_up(DIRECTION_BUDGET, direction_count), MAX_SET_COUNT),
                             direction_count, nullptr};
    ordered_point *points = allocate_array(direction_count, sizeof *points);
    if (!points) return false;
    out->directions = allocate_array((size_t)out->set_count * direction_count, sizeof(bake_vec3));
    for (uint32_t set = 0; out->directions && set < out->set_count; set++) {
        const double shift = (set + (double)convert_to_unit_float(hash_pair(seed, set))) / out->set_count;
        for (uint32_t i = 0; i < direction_count; i++) {
            const sample_point point = {bake_minf((float)((i + shift) / direction_count), 0x1.fffffep-1F),
                                        convert_to_unit_float(i * 0x9e3779b9U)}; /* 2^32 / the golden ratio. */
            points[i] = (ordered_point){compute_hilbert_index(point), point};
        }
        qsort(points, direction_count, sizeof *points, compare_hilbert_indices);
        for (uint32_t i = 0; i < direction_count; i++)
            out->directions[(size_t)set * direction_count + i] =
                is_cosine_weighted ? sample_cosine_hemisphere(points[i].point)
                                   : sample_uniform_sphere(1 - points[i].point.u / 2.0, points[i].point.v);
    }
    free(points);
    return out->directions != nullptr;
}

void generate_hemisphere_rays(const hemisphere_sets *sets, const ray *normal_ray, uint32_t seed, uint32_t first,
                              path_batch *paths) {
    const bake_mat3 base_frame = build_orthonormal_frame(normal_ray->direction);
    const float rotation = convert_to_unit_float(hash_pair(seed, 0)), cosine = cos_turns(rotation),
                sine = sin_turns(rotation);
    const bake_mat3 frame = {bake_apply(&base_frame, bake_v3(cosine, sine, 0)),
                             bake_apply(&base_frame, bake_v3(-sine, cosine, 0)), normal_ray->direction};
    const bake_vec3 *directions =
        sets->directions + (size_t)(hash_pair(seed, 1) % sets->set_count) * sets->direction_count + first;
    const bake_vec3 origin = normal_ray->origin;
    paths->count = min_u32(sets->direction_count - first, PATH_BATCH_SIZE);
    for (size_t i = 0; i < paths->count; i++) paths->rays[i] = make_ray(origin, bake_apply(&frame, directions[i]));
}

/* Half the sum of the squared differences at `lag`, extrapolated to `count` terms. */
static float compute_variogram(const float *values, size_t count, size_t component_count, size_t lag) {
    const float *shifted = values + lag * component_count;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < (count - lag) * component_count; i++)
        sum += (shifted[i] - values[i]) * (shifted[i] - values[i]);
    return sum / 2 * (float)count / (float)(count - lag);
}

/* For independent samples the variogram is the variance, at every lag. Where it grows with the lag, the integrand has
 * edges or gradients, and the lattice removes most of their variance. One lattice admits no unbiased estimate, so the
 * constants are fitted to the variance over seeds in statues, rooms and foliage, with and without bounces. */
float estimate_hemisphere_variance(const float *values, size_t count, size_t component_count) {
    constexpr size_t FAR_LAG = 8;
    if (count == 1) return values[0] * values[0];
    const float variogram = compute_variogram(values, count, component_count, 1);
    if (count <= FAR_LAG || variogram == 0) return variogram;
    const float near_ratio = bake_clampf(variogram / compute_variogram(values, count, component_count, 2), 0.6F, 1),
                far_ratio =
                    bake_clampf(variogram / compute_variogram(values, count, component_count, FAR_LAG), 0.3F, 1);
    /* Paths also stratify their bounces, and more so in a larger batch: 0.76 for 256 paths, and 0.58 for 1024. */
    const float stratified_fraction = bake_minf(2.3F * powf((float)count, -0.2F), 1);
    return stratified_fraction * variogram * near_ratio * near_ratio * near_ratio * far_ratio;
}
