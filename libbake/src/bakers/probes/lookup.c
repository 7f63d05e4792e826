/* Irradiance volume lookup. shaders/probes.glsl implements the same on the GPU. */
#include <bake/color.h>

#include "bakers/probes/grid.h"
#include "bakers/probes/octahedral_map.h"
#include "bakers/probes/probe_sh.h"
#include "geometry/box.h"
#include "math/scalar.h"
#include "texture/bilinear.h"

/* Lengths are in cell diagonals. Visibility is evaluated PLANE_BIAS off the surface, and falls off over PLANE_TOLERANCE
 * behind a plane. */
constexpr float PLANE_BIAS = 0.02F;
constexpr float PLANE_TOLERANCE = 0.007F;
constexpr float TAP_SHARPNESS = 32;       /* A texel counts fully, except in this fraction of its bilinear footprint. */
constexpr float MIN_HIT_FRACTION = 0.67F; /* A plane does not hide points that are much nearer than its hit. */

/* A probe that is BEHIND_DISTANCE behind the surface, or that sees mostly back faces, is probably in a solid. Occlusion
 * counts 1 + SOLID_PENALTY times against it. */
constexpr float BEHIND_DISTANCE = 0.05F;
constexpr float SOLID_PENALTY = 15;

/* A point whose visibilities sum to less than RETRY_VISIBILITY also takes the probes around a second point, which is up
 * to RETRY_DISTANCE farther from the planes that hide it. */
constexpr float RETRY_VISIBILITY = 0.01F;
constexpr float RETRY_DISTANCE = 0.5F;

constexpr float DEPTH_BIAS = 0.2F;    /* The bias for depth maps, as a fraction of the cell's shortest side. */
constexpr float MIN_VARIANCE = 2e-4F; /* The precision limit of half floats. */

/* Nonzero, so that a point that sees only invalid probes gets their dark value. */
constexpr float INVALID_WEIGHT_BY_PLANES = 1e-3F;
constexpr float INVALID_WEIGHT_BY_DEPTHS = 0.1F;
constexpr float MIN_VISIBILITY = 1e-24F;

typedef struct shading_point {
    bake_vec3 position, normal;
    sh_basis lobe; /* Each radiance coefficient's weight in irradiance / pi. */
} shading_point;

typedef struct weighted_sum {
    bake_vec3 irradiance;
    float weight;
    float visibility; /* The trilinear mean of the probes' visibilities. */
} weighted_sum;

static shading_point make_shading_point(bake_vec3 position, bake_vec3 normal, uint32_t band_count) {
    return (shading_point){position, normal, evaluate_scaled_basis(normal, band_count, 2.0F / 3, 0.25F)};
}

static bake_vec3 evaluate_irradiance(const bake_probes *probes, uint32_t probe, const shading_point *point) {
    const bake_vec3 *coefficients = bake_probe_coefficients(probes, probe);
    bake_vec3 sum = {0, 0, 0};
    for (uint32_t i = 0; i < probes->band_count * probes->band_count; i++)
        sum = bake_add_scaled(sum, coefficients[i], point->lobe.values[i]);
    if (!probes->dominant_lights.texels) return bake_max(sum, bake_v3(0, 0, 0));
    const bake_vec3 *light = get_dominant_light(probes, probe);
    const float cosine = bake_dot(light[0], point->normal),
                approximation = probes->band_count == 2 ? 0.25F + cosine / 2
                                                        : 3.0F / 32 + cosine / 2 + 15.0F / 32 * cosine * cosine;
    return bake_add_scaled(bake_max(bake_add_scaled(sum, light[1], -approximation / PI_F), bake_v3(0, 0, 0)), light[1],
                           bake_maxf(cosine, 0) / PI_F);
}

bake_vec3 bake_probe_irradiance(const bake_probes *probes, uint32_t probe, bake_vec3 normal) {
    const shading_point point = make_shading_point((bake_vec3){}, normal, probes->band_count);
    return evaluate_irradiance(probes, probe, &point);
}

/* The planes of the four texels around a direction. */
typedef struct plane_quad {
    tile_taps taps;
    bake_vec3 planes[4];
} plane_quad;

/* Returns how far a point is behind the planes, and writes the mean normal of those that hide it. `offset` is
 * from the probe to the point, and `behind` in [0, 1] is how far the probe is behind the point's tangent plane. */
static float measure_occlusion(const plane_quad *quad, bake_vec3 offset, bake_vec3 normal, float behind,
                               bake_vec3 *mean_normal) {
    const tile_taps taps = quad->taps;
    float fades[4], plane_distances[4], surface_distance = 1;
    for (uint32_t tap = 0; tap < 4; tap++) {
        fades[tap] = bake_minf(TAP_SHARPNESS * (tap % 2 ? taps.right : 1 - taps.right), 1) *
                     bake_minf(TAP_SHARPNESS * (tap / 2 ? taps.bottom : 1 - taps.bottom), 1);
        plane_distances[tap] = 1 / bake_maxf(bake_length(quad->planes[tap]), 1e-6F);
        surface_distance = bake_minf(
            surface_distance, fabsf(bake_dot(quad->planes[tap], offset) - 1) * plane_distances[tap] + 1 - fades[tap]);
    }
    const bake_vec3 biased = bake_add_scaled(offset, normal, PLANE_BIAS);
    float max_depth = 0, depth_sum = 1e-9F;
    bake_vec3 normal_sum = {};
    for (uint32_t tap = 0; tap < 4; tap++) {
        float depth = (bake_dot(quad->planes[tap], biased) - 1) * plane_distances[tap];
        if (depth <= 0) continue;
        const bake_vec3 direction = get_tile_direction(BAKE_PLANE_SIDE, taps.column + tap % 2, taps.row + tap / 2);
        const float hit_distance = 1 / bake_maxf(bake_dot(quad->planes[tap], direction), 0.1F),
                    hit_height = hit_distance * bake_dot(direction, normal) - bake_dot(offset, normal);
        depth = bake_minf(depth, bake_dot(biased, direction) - MIN_HIT_FRACTION * hit_distance);
        /* If the point is on a surface that the probe sees, a hit below its tangent plane does not hide it. That is the
         * other face of a convex edge. */
        depth = bake_minf(depth, 3 * bake_maxf(hit_height, 0) + 2 * surface_distance + behind);
        depth = fades[tap] * bake_maxf(depth, 0);
        max_depth = bake_maxf(max_depth, depth);
        depth_sum += depth;
        normal_sum = bake_add_scaled(normal_sum, quad->planes[tap], depth * plane_distances[tap]);
    }
    *mean_normal = bake_scale(normal_sum, 1 / depth_sum);
    return max_depth;
}

/* Returns 1 if the point is in front of the planes around its direction. The falloff behind them is a power law, so
 * that a point that no probe sees takes the least occluded ones. */
static float weigh_by_planes(const bake_probes *probes, const probe_grid *grid, uint32_t probe, bake_vec3 to_point,
                             bake_vec3 normal, bake_vec3 *plane_normal) {
    const bake_vec3 offset = bake_scale(to_point, 1 / bake_length(grid->cell_size)),
                    biased = bake_add_scaled(offset, normal, PLANE_BIAS);
    const bake_vec3 *tile = (const bake_vec3 *)get_tile(&probes->planes, BAKE_PLANE_SIDE, probes->columns, probe);
    plane_quad quad = {.taps = get_tile_taps(BAKE_PLANE_SIDE, biased)};
    bool is_hidden = false;
    for (uint32_t tap = 0; tap < 4; tap++) {
        quad.planes[tap] = tile[(size_t)(quad.taps.row + tap / 2) * probes->planes.width + quad.taps.column + tap % 2];
        is_hidden |= bake_dot(quad.planes[tap], biased) > 1;
    }
    *plane_normal = (bake_vec3){};
    if (!is_hidden) return 1;
    const float behind = bake_clampf(bake_dot(offset, normal) / BEHIND_DISTANCE, 0, 1),
                penalty = SOLID_PENALTY * bake_maxf(behind, 1 - bake_probe_offset(probes, probe)[1].z),
                depth =
                    measure_occlusion(&quad, offset, normal, behind, plane_normal) * (1 + penalty) / PLANE_TOLERANCE,
                falloff = 1 / (1 + depth * depth), squared = falloff * falloff;
    return squared * squared * falloff;
}

/* For files without planes. Both tails of the visibility fall off like Chebyshev's bound, so a texel that is half
 * occluded does not count as fully visible. A probe behind the surface contributes only if its visibility is close to
 * 1, as for objects that were not in the bake. */
static float weigh_by_depths(const bake_probes *probes, const probe_grid *grid, uint32_t probe, bake_vec3 to_point,
                             bake_vec3 normal) {
    const float min_side = get_min_component(grid->cell_size);
    const bake_vec3 biased =
        bake_scale(bake_add_scaled(to_point, normal, DEPTH_BIAS * min_side), 1 / bake_length(grid->cell_size));
    float moments[2];
    sample_tile(get_tile(&probes->depths, BAKE_DEPTH_SIDE, probes->columns, probe), probes->depths.width, 2,
                get_tile_taps(BAKE_DEPTH_SIDE, biased), moments);
    const float clearance = moments[0] - bake_minf(bake_length(biased), DEPTH_RANGE - 0.1F),
                variance = bake_maxf(moments[1] - moments[0] * moments[0], MIN_VARIANCE),
                behind = bake_maxf(bake_dot(to_point, normal) / min_side, 0);
    return powf(0.5F + 0.5F * clearance / sqrtf(variance + clearance * clearance), 6 + bake_minf(2000 * behind, 100));
}

/* Adds the eight probes around `position`, trilinearly and by visibility. Returns the mean normal of the planes that
 * hide it, which points away from their probes and not into the surface. `scale` is below 1 for a second point. */
static bake_vec3 accumulate_cell(const bake_probes *probes, const probe_grid *grid, const shading_point *point,
                                 bake_vec3 position, float scale, weighted_sum *sum) {
    /* A small bias, so that a surface in a plane of probes also interpolates the probes in front of it. */
    const bake_vec3 coordinates = divide_components(bake_add_scaled(bake_sub(position, grid->bounds.low), point->normal,
                                                                    0.02F * get_min_component(grid->cell_size)),
                                                    bake_sub(grid->bounds.high, grid->bounds.low));
    const linear_taps x = get_linear_taps(coordinates.x, grid->size[0]),
                      y = get_linear_taps(coordinates.y, grid->size[1]),
                      z = get_linear_taps(coordinates.z, grid->size[2]);
    const float invalid_weight = probes->planes.texels ? INVALID_WEIGHT_BY_PLANES : INVALID_WEIGHT_BY_DEPTHS;
    /* Short loops over the corners, so that their cache misses overlap. */
    uint32_t corners[8];
    bake_vec3 to_point[8], irradiances[8], away = {};
    float weights[8];
    for (uint32_t c = 0; c < 8; c++) {
        const uint32_t i = c & 1, j = c >> 1 & 1, k = c >> 2;
        const probe_cell cell = {{x.index[i], y.index[j], z.index[k]}};
        corners[c] = get_probe_index(grid, cell);
        to_point[c] = bake_sub(position, bake_add(get_cell_center(grid, cell), *bake_probe_offset(probes, corners[c])));
        weights[c] = x.weight[i] * y.weight[j] * z.weight[k];
    }
    for (uint32_t c = 0; c < 8; c++) irradiances[c] = evaluate_irradiance(probes, corners[c], point);
    for (uint32_t c = 0; c < 8; c++) {
        const bool is_valid = bake_probe_is_valid(probes, corners[c]);
        float visibility;
        if (probes->planes.texels) {
            bake_vec3 plane_normal;
            visibility = weigh_by_planes(probes, grid, corners[c], to_point[c], point->normal, &plane_normal);
            away = bake_add_scaled(away, plane_normal, weights[c] * (1 - visibility));
            /* A hidden probe that is invalid must not win by being the least hidden, or by seeing a second point
             * that has moved into its solid. */
            if (!is_valid) visibility = scale < 1 ? 0 : bake_maxf(2 * visibility - 1, 0);
        } else {
            visibility = weigh_by_depths(probes, grid, corners[c], to_point[c], point->normal);
        }
        sum->visibility += weights[c] * visibility;
        weights[c] *= scale * (visibility + MIN_VISIBILITY) * (is_valid ? 1 : invalid_weight);
    }
    for (uint32_t c = 0; c < 8; c++) {
        sum->irradiance = bake_add_scaled(sum->irradiance, irradiances[c], weights[c]);
        sum->weight += weights[c];
    }
    return bake_add_scaled(away, point->normal, -bake_minf(bake_dot(away, point->normal), 0));
}

/* The corner of a room can be in a cell whose probes are all outside the room. */
static void accumulate_grid(const bake_probes *probes, const probe_grid *grid, const shading_point *point,
                            float coverage, weighted_sum *sum) {
    weighted_sum cell = {};
    const bake_vec3 away = accumulate_cell(probes, grid, point, point->position, 1, &cell);
    if (probes->planes.texels && cell.visibility < RETRY_VISIBILITY)
        accumulate_cell(probes, grid, point,
                        bake_add_scaled(point->position, away, RETRY_DISTANCE * bake_length(grid->cell_size)),
                        RETRY_VISIBILITY - cell.visibility, &cell);
    sum->irradiance = bake_add_scaled(sum->irradiance, cell.irradiance, coverage);
    sum->weight += coverage * cell.weight;
}

/* Returns 1 inside a nested grid's bounds, and fades to 0 over one cell outside them. */
static float get_coverage(const probe_grid *grid, bake_vec3 point) {
    const bake_vec3 outside = get_outside_distances(grid->bounds, point);
    const float t = bake_clampf(1 - bake_largest(divide_components(outside, grid->cell_size)), 0, 1);
    return t * t * (3 - 2 * t);
}

/* All grids share one normalization, so where two blend, the probes that see the point still outweigh the others. */
bake_vec3 bake_probes_irradiance(const bake_probes *probes, bake_vec3 point, bake_vec3 normal) {
    const shading_point shading = make_shading_point(point, normal, probes->band_count);
    weighted_sum sum = {};
    float remaining = 1;
    for (uint32_t i = probes->nested_count, end = bake_probe_total_count(probes); i-- > 0 && remaining > 0;) {
        probe_grid grid = make_probe_grid(probes->nested[i].grid, probes->nested[i].bounds, 0);
        grid.first = end -= grid.count;
        const float coverage = remaining * get_coverage(&grid, point);
        if (coverage > 0) accumulate_grid(probes, &grid, &shading, coverage, &sum);
        remaining -= coverage;
    }
    const probe_grid base = make_probe_grid(probes->grid, probes->bounds, 0);
    if (remaining > 0) accumulate_grid(probes, &base, &shading, remaining, &sum);
    return bake_scale(sum.irradiance, 1 / sum.weight);
}

float bake_probes_typical_light(const bake_probes *probes) {
    double sum = 0, count = 0;
    for (uint32_t probe = 0; probe < bake_probe_total_count(probes); probe++) {
        const float luminance = bake_luminance(*bake_probe_coefficients(probes, probe)) / sqrtf(4 * PI_F);
        if (!(luminance > 0) || !bake_probe_is_valid(probes, probe)) continue;
        sum += cbrtf(luminance);
        count++;
    }
    return count > 0 ? (float)pow(sum / count, 3) : 1;
}
