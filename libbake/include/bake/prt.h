/* Precomputed radiance transfer (Sloan, Kautz and Snyder 2002), and its compression (Sloan et al. 2003). */
#pragma once
#include <bake/lighting.h>
#include <bake/sh.h>
#include <bake/surface.h>

#define BAKE_PRT_MAX_BANDS 16U
#define BAKE_GLOSSY_MAX_BANDS 8U
#define BAKE_GLOSSY_MAX_WEIGHTS 48U
#define BAKE_PRT_MAX_SAMPLES 1048576U
#define BAKE_PRT_MAX_BYTES 4e9     /* Of diffuse transfer. */
#define BAKE_GLOSSY_MAX_BYTES 64e9 /* Of matrices, before compression. */

typedef struct bake_prt_options {
    uint32_t band_count;       /* [1, 16], or [1, 8] if glossy. Default 3. */
    bool is_glossy;            /* Bake a matrix for each vertex. Default false. */
    bool shadowed;             /* Default true. Without shadows no rays are traced and nothing bounces. */
    uint32_t bounce_limit;     /* 0 is direct light with shadows. Default BAKE_BOUNCES_CONVERGED. */
    uint32_t sample_count;     /* Paths per vertex, up to 1048576. Default 0, which samples each vertex to `noise`. */
    uint32_t seed;             /* Default 0. */
    const bake_light *sun;     /* Optional: a punctual light in addition to the scene's. */
    bool omits_constant_light; /* Ignore punctual lights and emissive surfaces. Default false. */
    /* The target for the standard error of each vertex's irradiance under a sky of radiance 1 + cos(angle to an axis),
     * as an RMS over all axes. It is relative to the irradiance under a sky of radiance 1, or to 2% of the unshadowed
     * irradiance if that is more. [1e-5, 1]. Default 0.01. */
    float noise;
    uint32_t max_sample_count; /* The limit on a vertex's paths if sample_count is 0. Default 4096. */
} bake_prt_options;

/* Matrices from environment radiance to a vertex's incident radiance, both as SH in world space. For vertex v in
 * cluster c, M_v = M_c0 + sum_k (w_vk / 127) M_ck, with k from 1 to weight_count. */
typedef struct bake_glossy {
    uint32_t cluster_count; /* Each has 1 + weight_count matrices. */
    uint32_t weight_count;  /* 0 before compression, when each vertex is a cluster. */
    uint32_t *clusters;     /* For each vertex; NULL before compression. */
    int8_t *weights;
    int16_t *values; /* Indexed by matrix, incident coefficient, environment coefficient and channel. */
    float *scales;   /* Multiplies each matrix's values. */
    float error;     /* See bake_prt_compress. */
} bake_glossy;

typedef struct bake_prt {
    bake_surface surface;
    uint32_t band_count;
    /* band_count^2 RGB weights for each vertex, or NULL if glossy. Summing weight x radiance coefficient gives
     * irradiance / pi; the vertex's own albedo is not multiplied in. */
    bake_vec3 *transfer;
    bake_glossy glossy;
    float *occlusions;       /* The cosine-weighted unoccluded fraction of the hemisphere: 1 is unoccluded. */
    bake_vec3 *bent_normals; /* The mean unoccluded direction, with unit length. */
    /* For each vertex, irradiance / pi from punctual lights and emissive surfaces, with its bounces; NULL if there are
     * none. Relighting adds it. To leave it out, relight a copy of this struct in which it is NULL. */
    bake_vec3 *constant_light;
} bake_prt;

BAKE_API bake_prt_options bake_prt_default_options(void);
BAKE_API bake_status bake_prt_from_scene(const bake_scene *scene, const bake_prt_options *options, const bake_run *run,
                                         bake_prt *out, bake_error *error);
BAKE_API void bake_prt_free(bake_prt *prt);

/* Irradiance / pi at a vertex under `light`, clamped at 0, plus the constant light. Only the bands that both have are
 * used. */
BAKE_API bake_vec3 bake_prt_relight(const bake_prt *prt, uint32_t vertex, const bake_sh *light);

/* The same for every vertex, which for glossy transfer is far faster than one by one. */
BAKE_API bake_status bake_prt_relight_all(const bake_prt *prt, const bake_sh *light, bake_vec3 *out, bake_error *error);

/* Clustered PCA of glossy matrices. `tolerance` is the relative RMS error of the shaded color: at roughness 0.5, over
 * all vertices and reflected directions, under a uniform environment plus a sun of equal power in any direction. The
 * matrices are unchanged on failure, or if no smaller representation meets the tolerance. */
BAKE_API bake_status bake_prt_compress(bake_prt *prt, float tolerance, const bake_run *run, bake_error *error);

static inline size_t bake_glossy_matrix_count(const bake_glossy *glossy) {
    return (size_t)glossy->cluster_count * (1 + glossy->weight_count);
}

static inline size_t bake_glossy_matrix_size(uint32_t band_count) {
    return (size_t)3 * band_count * band_count * band_count * band_count;
}

/* Call once per light: multiplies it by every matrix, and writes band_count^2 coefficients per matrix to `lit`. */
BAKE_API void bake_glossy_apply(const bake_prt *prt, const bake_sh *light, bake_vec3 *lit);

/* Then call per vertex: computes its incident radiance from `lit`. The constant light counts as uniform radiance. */
BAKE_API void bake_glossy_arriving(const bake_prt *prt, const bake_vec3 *lit, uint32_t vertex, bake_sh *out);

/* The mean radiance under the GGX lobe, clamped at 0. It replaces a prefiltered cube lookup. `view` points to the eye,
 * and both vectors have unit length. */
BAKE_API bake_vec3 bake_glossy_reflect(const bake_sh *arriving, bake_vec3 normal, bake_vec3 view, float roughness);
