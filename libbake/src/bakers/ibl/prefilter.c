/* The mip chain of Karis's split sum (2013). */
#include <bake/cube.h>
#include <bake/prefilter.h>

#include "bakers/ibl/convolve.h"
#include "bakers/ibl/radiance_quadtree.h"
#include "core/status.h"
#include "environment/latlong.h"
#include "environment/resample.h"
#include "math/scalar.h"
#include "microfacet/ndf.h"

#include <stdlib.h>

constexpr float LOD_SCALE = 0.8F;  /* Babylon.js's default. */
constexpr float MIN_ALPHA = 2e-4F; /* A narrower lobe is narrower than the largest cube's texels. */

bake_prefilter_options bake_prefilter_default_options(void) {
    return (bake_prefilter_options){
        .size = 256, .level_count = 6, .curve = BAKE_CURVE_LINEAR, .lobe = {BAKE_LOBE_GGX, 1}};
}

float bake_level_roughness(const bake_prefilter_options *options, uint32_t level) {
    if (level == 0) return 0;
    if (options->curve == BAKE_CURVE_LOGARITHMIC)
        return bake_minf(sqrtf(exp2f((float)level / LOD_SCALE) / (float)options->size), 1);
    const float fraction = (float)level / (float)(options->level_count - 1);
    return options->curve == BAKE_CURVE_QUADRATIC ? 1 - sqrtf(1 - fraction) : fraction;
}

float bake_roughness_lod(const bake_prefilter_options *options, float roughness) {
    const float r = bake_clampf(roughness, 0, 1), last = (float)(options->level_count - 1);
    if (options->curve == BAKE_CURVE_LOGARITHMIC)
        return bake_clampf(LOD_SCALE * log2f((float)options->size * r * r), 0, last);
    return last * (options->curve == BAKE_CURVE_QUADRATIC ? r * (2 - r) : r);
}

/* `roughnesses` has one value per level, in ascending order. */
static bake_status filter_levels(const bake_environment *environment, bake_lobe lobe, const float *roughnesses,
                                 const bake_run *run, bake_texture *cube, bake_error *error) {
    radiance_quadtree tree = {};
    bake_status status = BAKE_OK;
    for (uint32_t i = 0; i < cube->level_count && status == BAKE_OK; i++) {
        /* With n = v, the half vector is at most 45 degrees from the normal. */
        const ndf_parameters ndf = {lobe, roughnesses[i] * roughnesses[i], 0.5F};
        bake_texture level = bake_texture_level(cube, i);
        if (ndf.alpha < MIN_ALPHA) {
            status = resample_to_cube(environment, run, &level, error);
            continue;
        }
        if (!tree.nodes) status = build_radiance_quadtree(environment, get_equivalent_alpha(&ndf), run, &tree, error);
        if (status == BAKE_OK) status = convolve_environment(&tree, &ndf, run, &level, error);
    }
    free(tree.nodes);
    return status;
}

static bake_status create_filtered_cube(const bake_environment *environment, bake_texture shape, bake_lobe lobe,
                                        const float *roughnesses, const bake_run *run, bake_texture *out,
                                        bake_error *error) {
    TRY(check_environment(environment, error));
    TRY(check_lobe(lobe, error));
    TRY(check_range("size", shape.width, 1, BAKE_CUBE_MAX_SIZE, error));
    TRY(bake_texture_create(shape, out, error));
    const bake_status status = filter_levels(environment, lobe, roughnesses, run, out, error);
    if (status != BAKE_OK) bake_texture_free(out);
    return status;
}

bake_status bake_prefilter(const bake_environment *environment, const bake_prefilter_options *options,
                           const bake_run *run, bake_texture *out, bake_error *error) {
    constexpr int MAX_LEVELS = 16;
    *out = (bake_texture){};
    TRY(check_range("curve", options->curve, 0, BAKE_CURVE_LOGARITHMIC, error));
    float roughnesses[MAX_LEVELS] = {};
    for (uint32_t i = 0; i < min_u32(options->level_count, MAX_LEVELS); i++)
        roughnesses[i] = bake_level_roughness(options, i);
    return create_filtered_cube(environment, bake_cube_shape(options->size, options->level_count), options->lobe,
                                roughnesses, run, out, error);
}

bake_status bake_filter(const bake_environment *environment, uint32_t size, bake_lobe lobe, float roughness,
                        const bake_run *run, bake_texture *out, bake_error *error) {
    *out = (bake_texture){};
    if (!(roughness >= 0 && roughness <= 1))
        return set_error(error, BAKE_ERROR_ARGUMENT, "roughness must be in [0, 1], got %g", roughness);
    return create_filtered_cube(environment, bake_cube_shape(size, 1), lobe, &roughness, run, out, error);
}

/* At alpha = 1, GGX's D is constant and only the cosine is left. */
bake_status bake_irradiance(const bake_environment *environment, uint32_t size, const bake_run *run, bake_texture *out,
                            bake_error *error) {
    return bake_filter(environment, size, (bake_lobe){.kind = BAKE_LOBE_GGX}, 1, run, out, error);
}
