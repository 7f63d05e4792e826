/* Computes the unoccluded fraction of each texel of a cube around a point. */
#pragma once
#include "bakers/wavelet/occluder_bvh.h"
#include "integrator/traced_scene.h"
#include "raytrace/tracer.h"
#include "simd/dispatch.h"

/* Bounced and tinted transport use a separate, coarse cube. */
constexpr int BOUNCE_SIZE = BAKE_WAVELET_BOUNCE_SIZE;
constexpr int BOUNCE_TEXELS = 6 * BOUNCE_SIZE * BOUNCE_SIZE;

typedef struct visibility_rasterizer {
    const traced_scene *scene;
    simd_target simd;
    occluder_bvhs occluders;
} visibility_rasterizer;

/* Writes each texel's count of unoccluded samples above the horizon, out of SAMPLES_PER_TEXEL. Returns false without
 * writing if the entire face is below the horizon. Colored glass counts with its minimum channel, and the
 * cosine-weighted remainder is added to the optional `tint_cube` of BOUNCE_TEXELS texels. */
bool rasterize_visibility(const visibility_rasterizer *rasterizer, const ray *normal_ray, uint32_t size, uint32_t face,
                          uint8_t *coverage, bake_vec3 *tint_cube);
