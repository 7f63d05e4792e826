/* Adaptive subdivision, which prepares a scene for a PRT or wavelet bake. */
#pragma once
#include <bake/lighting.h>

#define BAKE_REFINE_BUDGET 32768U /* Triangles. */

typedef struct bake_refine_options {
    /* Adds at most this many triangles, plus a quarter of those to be baked. Default BAKE_REFINE_BUDGET. */
    uint32_t triangle_budget;
    /* The others should be those of the bake; see bake_prt_options. */
    uint32_t bounce_limit;
    bool shadowed;
    bool omits_constant_light;
    const bake_light *sun;
} bake_refine_options;

BAKE_API bake_refine_options bake_refine_default_options(void);

/* Bisects triangles where the environment's visibility, or the light of punctual lights and emissive surfaces, differs
 * from its interpolation between their vertices. Otherwise like bake_scene_subdivide. The run's shard is ignored. */
BAKE_API bake_status bake_scene_refine(bake_scene *scene, const bake_refine_options *options, const bake_run *run,
                                       bake_error *error);
