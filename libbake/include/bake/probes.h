/* Irradiance volumes: nested grids of SH probes, each with a map of the surfaces around it for visibility. */
#pragma once
#include <bake/lighting.h>

#define BAKE_PROBES_MAX_COUNT 800000U
#define BAKE_PROBES_MAX_GRIDS 16U
#define BAKE_PROBES_MAX_SAMPLES 1048576U

/* A depth map is 16 x 16 and octahedral, with a border that lets a GPU filter it. */
enum { BAKE_DEPTH_SIDE = 16, BAKE_DEPTH_TILE = BAKE_DEPTH_SIDE + 2 };

/* A plane map has the same layout, at 12 x 12. */
enum { BAKE_PLANE_SIDE = 12, BAKE_PLANE_TILE = BAKE_PLANE_SIDE + 2 };

typedef enum bake_probe_light {
    BAKE_LIGHT_ALL,
    BAKE_LIGHT_INDIRECT, /* Without the direct light of point, spot and directional lights. */
    BAKE_LIGHT_BOUNCED,  /* Also without the direct light of the environment and of emissive surfaces. */
} bake_probe_light;

typedef struct bake_probes_options {
    uint32_t grid[3]; /* Default 0: from `spacing`. */
    float spacing;    /* Default 0: nested grids that follow the scene. */
    bool has_bounds;  /* Default false: around all instances except occluders. */
    bake_box bounds;
    uint32_t band_count;   /* 2 or 3. Default 3. */
    uint32_t sample_count; /* Paths per probe, rounded up to a multiple of 1024. Default 0: sample to `noise`. */
    bake_probe_light light;
    bool is_windowed; /* Window each probe's SH until its irradiance is non-negative. Default false: lookups clamp at 0.
                       */
    bake_lighting lighting;
    float noise; /* The target for each probe's standard error, relative to its mean irradiance. Default 0.03. */
    uint32_t max_sample_count; /* Paths per probe at which `noise` is given up. Default 65536. */
    bool is_single_grid; /* Without `grid` and `spacing`: one grid of about 4096 probes, where the scene needs them. */
} bake_probes_options;

/* Probes sit at the centers of the box's cells, x fastest. */
typedef struct bake_probe_grid {
    uint32_t grid[3];
    bake_box bounds;
} bake_probe_grid;

/* `grid` and `bounds` are the base grid, which covers the volume. Its probes come first, and then those of each nested
 * grid. Every texture holds them in rows of `columns`. */
typedef struct bake_probes {
    uint32_t grid[3], band_count, columns;
    bake_box bounds;
    /* RGB. For each probe: its radiance coefficients, its offset from the cell's center, and (1, 1, f) or, if it is
     * inside geometry, zeros. f is 0 if the surfaces around it are mostly back faces, and otherwise 1. */
    bake_texture records;
    /* A tile for each probe of the base grid, of the mean distance and the mean squared distance, in units of a cell's
     * diagonal. Lookups read it only if `planes` is empty. */
    bake_texture depths;
    /* RGB. A tile for each probe, of the plane of the nearest surface: the vector m with dot(m, p) = 1 at its points p,
     * which are relative to the probe and in units of a cell's diagonal. Zero where no surface is in range. */
    bake_texture planes;
    /* RGB, or empty. For each probe: the unit direction toward its strongest light, and that light's irradiance, which
     * the coefficients include. Lookups replace its SH approximation with the clamped cosine. */
    bake_texture dominant_lights;
    uint32_t nested_count;
    bake_probe_grid nested[BAKE_PROBES_MAX_GRIDS - 1]; /* Within its bounds, each overrides those before it. */
} bake_probes;

BAKE_API bake_probes_options bake_probes_default_options(void);
BAKE_API bake_status bake_probes_from_scene(const bake_scene *scene, const bake_probes_options *options,
                                            const bake_run *run, bake_probes *out, bake_error *error);
BAKE_API void bake_probes_free(bake_probes *probes);

/* Irradiance / pi, never negative. `normal` has unit length. */
BAKE_API bake_vec3 bake_probes_irradiance(const bake_probes *probes, bake_vec3 point, bake_vec3 normal);

/* The same from one probe alone. */
BAKE_API bake_vec3 bake_probe_irradiance(const bake_probes *probes, uint32_t probe, bake_vec3 normal);

/* Returns the cube-root mean of the valid, lit probes' luminance, for automatic exposure. */
BAKE_API float bake_probes_typical_light(const bake_probes *probes);

/* Fills invalid probes from their valid neighbors, for engines that interpolate probes without visibility. */
BAKE_API bake_status bake_probes_fill(const bake_probes *probes, bake_error *error);

/* Creates the RGBA texture that shaders/probes.glsl reads: `records`, with each probe's dominant light in the alpha of
 * its first six texels. */
BAKE_API bake_status bake_probes_pack_records(const bake_probes *probes, bake_texture *out, bake_error *error);

/* Of the base grid. */
static inline uint32_t bake_probe_count(const bake_probes *probes) {
    return probes->grid[0] * probes->grid[1] * probes->grid[2];
}

/* Of all grids. */
static inline uint32_t bake_probe_total_count(const bake_probes *probes) {
    uint32_t count = bake_probe_count(probes);
    for (uint32_t i = 0; i < probes->nested_count; i++)
        count += probes->nested[i].grid[0] * probes->nested[i].grid[1] * probes->nested[i].grid[2];
    return count;
}

static inline bake_vec3 *bake_probe_coefficients(const bake_probes *probes, size_t probe) {
    return (bake_vec3 *)probes->records.texels + probe * (probes->band_count * probes->band_count + 2);
}

static inline bake_vec3 *bake_probe_offset(const bake_probes *probes, size_t probe) {
    return bake_probe_coefficients(probes, probe + 1) - 2;
}

static inline bool bake_probe_is_valid(const bake_probes *probes, size_t probe) {
    return bake_probe_offset(probes, probe)[1].x > 0;
}
