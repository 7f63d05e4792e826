/* Prefiltered radiance: the first half of the split sum. */
#pragma once
#include <bake/cube.h>
#include <bake/environment.h>
#include <bake/lobe.h>

/* How an engine picks a level of n for perceptual roughness r. */
typedef enum bake_roughness_curve {
    BAKE_CURVE_LINEAR,      /* (n - 1) r */
    BAKE_CURVE_QUADRATIC,   /* (n - 1) r (2 - r) */
    BAKE_CURVE_LOGARITHMIC, /* 0.8 log2(size r^2), whatever n */
} bake_roughness_curve;

typedef struct bake_prefilter_options {
    uint32_t size;              /* Texels along a face of level 0, [1, 8192]. Default 256. */
    uint32_t level_count;       /* From 1 to the full chain. Default 6. */
    bake_roughness_curve curve; /* Default linear. */
    bake_lobe lobe;             /* Default GGX. */
} bake_prefilter_options;

BAKE_API bake_prefilter_options bake_prefilter_default_options(void);

/* The roughness that a level is filtered for, and the level of detail to look up for a roughness. */
BAKE_API float bake_level_roughness(const bake_prefilter_options *options, uint32_t level);
BAKE_API float bake_roughness_lod(const bake_prefilter_options *options, float roughness);

/* Level 0 is the area-weighted environment. In other levels, the texel in direction n holds the mean radiance weighted
 * by D(h) (n.l), with n = v and alpha = roughness^2. The integration is deterministic, so there is no noise. */
BAKE_API bake_status bake_prefilter(const bake_environment *environment, const bake_prefilter_options *options,
                                    const bake_run *run, bake_texture *out, bake_error *error);

/* Filters a single level. `roughness` is in [0, 1], and 0 gives the area-weighted environment. */
BAKE_API bake_status bake_filter(const bake_environment *environment, uint32_t size, bake_lobe lobe, float roughness,
                                 const bake_run *run, bake_texture *out, bake_error *error);

/* Irradiance / pi for the normal at each texel. */
BAKE_API bake_status bake_irradiance(const bake_environment *environment, uint32_t size, const bake_run *run,
                                     bake_texture *out, bake_error *error);
