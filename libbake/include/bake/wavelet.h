/* All-frequency diffuse relighting in the Haar basis (Ng, Ramamoorthi and Hanrahan 2003).
 *
 * A basis function is +1 or -1 over a square of one cube face. Terms 0 to 5 are whole faces. Where a face is cut into
 * n x n squares, square (x, y) has the terms 6 n^2 + 3 ((face n + y) n + x) + k: left minus right for k = 0, top minus
 * bottom for 1, and the product of the two for 2. So a term means the same at any size.
 *
 * Direct transport is stored as visibility alone, which is flat wherever a cosine would slope. The cosine is linear in
 * the direction, so it comes back exactly from the light's first moments. */
#pragma once
#include <bake/lighting.h>
#include <bake/surface.h>

#define BAKE_WAVELET_MIN_SIZE 16U
#define BAKE_WAVELET_MAX_SIZE 128U
#define BAKE_WAVELET_MAX_SAMPLES 1048576U
#define BAKE_WAVELET_BOUNCE_SIZE 8U
#define BAKE_WAVELET_BLOCK 256U /* Vertices. */

typedef struct bake_wavelet_options {
    uint32_t size; /* Texels along a face: 16, 32, 64 or 128. Default 64. */
    /* Bound on the error from dropping and quantizing terms at a vertex, averaged over sun directions, relative to that
     * vertex's mean irradiance. [0, 0.5]. Default 0.01. */
    float error;
    uint32_t bounce_limit; /* 0 is direct light with shadows. Default BAKE_BOUNCES_CONVERGED. */
    /* Paths per vertex, for bounces and the constant light, up to 1048576. Default 0, which samples to `noise`. */
    uint32_t sample_count;
    uint32_t seed;
    const bake_light *sun;     /* Optional: a punctual light in addition to the scene's. */
    bool omits_constant_light; /* Ignore punctual lights and emissive surfaces. Default false. */
    float noise;               /* As in bake_prt_options. Default 0.01. */
    uint32_t max_sample_count; /* The limit on a vertex's paths if sample_count is 0. Default 4096. */
} bake_wavelet_options;

/* BAKE_WAVELET_BLOCK rows of the transport matrix, in compressed sparse column form. With T = 6 size^2, a column c
 * below T is term c of the visibility, and T + 3 t + k is term t of the bounces' green, red minus green, or blue minus
 * green. */
typedef struct bake_wavelet_block {
    uint32_t column_count;
    uint32_t *columns; /* In ascending order. */
    uint32_t *starts;  /* Each column's first entry, and then the number of entries. */
    int32_t *entries;  /* 256 x the value + the row within the block. Rows ascend within a column. */
} bake_wavelet_block;

#define BAKE_WAVELET_MAX_VALUE 0x7fffff

/* A coefficient is its value x its vertex's step / the fraction of a face that its term covers. */
typedef struct bake_wavelet_steps {
    float visibility, bounces;
} bake_wavelet_steps;

typedef struct bake_wavelet {
    bake_surface surface;
    uint32_t size;
    bake_wavelet_steps *steps;
    bake_wavelet_block *blocks;
    float *errors;             /* Each vertex's bound. NULL when read from a file. */
    bake_vec3 *constant_light; /* As in bake_prt. */
} bake_wavelet;

BAKE_API bake_wavelet_options bake_wavelet_default_options(void);
BAKE_API bake_status bake_wavelet_from_scene(const bake_scene *scene, const bake_wavelet_options *options,
                                             const bake_run *run, bake_wavelet *out, bake_error *error);
BAKE_API void bake_wavelet_free(bake_wavelet *wavelet);

/* Zeroed arrays, which bake_wavelet_free releases. Returns false when memory runs out. */
BAKE_API bool bake_wavelet_block_create(uint32_t column_count, size_t entry_count, bake_wavelet_block *out);

static inline uint32_t bake_wavelet_block_count(const bake_wavelet *wavelet) {
    return (wavelet->surface.vertex_count + BAKE_WAVELET_BLOCK - 1) / BAKE_WAVELET_BLOCK;
}

static inline uint32_t bake_wavelet_term_count(uint32_t size) {
    return 6 * size * size;
}

/* Integrals of the radiance x one basis function. */
typedef struct bake_light_term {
    uint32_t index;
    bake_vec3 energy;
    bake_mat3 moments; /* The same, times the direction's x, y and z. */
} bake_light_term;

typedef struct bake_wavelet_light {
    uint32_t size, term_count;
    bake_light_term *terms; /* The most important first: by magnitude, weighted by area. */
} bake_wavelet_light;

/* An environment preprocessed for fast rotation and Haar transforms. */
typedef struct bake_wavelet_sky bake_wavelet_sky;

BAKE_API bake_status bake_wavelet_sky_create(const bake_environment *environment, uint32_t size, const bake_run *run,
                                             bake_wavelet_sky **out, bake_error *error);
BAKE_API void bake_wavelet_sky_free(bake_wavelet_sky *sky);

/* Moves the radiance at direction d to rotation * d, applies the Haar transform, and keeps at most `term_limit` terms.
 * `rotation` is optional. Release the terms with free(). */
BAKE_API bake_status bake_wavelet_light_from_sky(const bake_wavelet_sky *sky, const bake_mat3 *rotation,
                                                 uint32_t term_limit, bake_wavelet_light *out, bake_error *error);

/* For a light with all of its terms: the relative RMS error of the radiance from the first `term_count`. */
BAKE_API float bake_wavelet_light_error(const bake_wavelet_light *light, uint32_t term_count);

/* The radiance that the terms add up to, clamped at 0. */
BAKE_API bake_status bake_wavelet_light_to_cube(const bake_wavelet_light *light, bake_texture *out, bake_error *error);

/* Writes irradiance / pi for every vertex, clamped at 0, plus the constant light. Only the terms that both have are
 * used. */
BAKE_API bake_status bake_wavelet_relight(const bake_wavelet *wavelet, const bake_wavelet_light *light,
                                          const bake_run *run, bake_vec3 *out, bake_error *error);
