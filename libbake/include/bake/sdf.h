/* Signed distance to the nearest triangle, on a regular grid. */
#pragma once
#include <bake/scene.h>
#include <bake/texture.h>

#define BAKE_SDF_MAX_SIZE 2048U
#define BAKE_SDF_MAX_VOXELS 2147483648U

/* In voxels. The filtered distance to a sheet may not fall below half a voxel, so ray marching must stop slightly above
 * that. */
#define BAKE_SDF_HIT_THRESHOLD 0.55F

/* The meaning of a surface that faces inward and is not a cavity in a solid. */
typedef enum bake_sdf_inward {
    /* A room if it contains something, is wide open, or has an opening and a floor; otherwise an inverted solid. */
    BAKE_SDF_INWARD_AUTO,
    BAKE_SDF_INWARD_ROOM, /* A sheet, with air on both sides. */
    BAKE_SDF_INWARD_SOLID /* An inverted solid, in which outward-facing surfaces are cavities. */
} bake_sdf_inward;

typedef struct bake_sdf_options {
    uint32_t size;           /* Voxels along the longest axis, [2, 2048]. Default 64. */
    float voxel_size;        /* If above 0, overrides `size`. Default 0. */
    bool has_bounds;         /* Default false: the mesh's box, padded. */
    bake_box bounds;         /* In world space. Grows evenly to fit cubic voxels. */
    float padding;           /* On each side, as a fraction of the mesh's longest side, [0, 10]. Default 0.05. */
    float thickness;         /* Given to sheets, in scene units. Default 0: they have exact distances and no inside. */
    bool is_unsigned;        /* Treat every surface as a sheet. Default false. */
    bake_sdf_inward inward;  /* Default BAKE_SDF_INWARD_AUTO. */
    double bounds_origin[3]; /* Added to `bounds`, for coordinates that a float cannot resolve. Default 0. */
} bake_sdf_options;

/* Mesh statistics. A component is a set of connected triangles. */
typedef struct bake_sdf_report {
    uint32_t open_edge_count, duplicate_count;
    uint32_t turned_count; /* Triangles whose winding was flipped. */
    uint32_t sheet_count;  /* Components that enclose no volume. */
    uint32_t filled_count; /* Inward-facing shells that were taken for inverted solids. */
} bake_sdf_report;

typedef struct bake_sdf {
    /* One channel, in scene units, negative inside. Exact within three voxels of a surface, and within 0.1 voxel
     * elsewhere. */
    bake_texture distances;
    double low[3]; /* The world-space corner of the box. Samples sit at the centers of the voxels. */
    double voxel_size;
    bake_sdf_report report;
} bake_sdf;

BAKE_API bake_sdf_options bake_sdf_default_options(void);

/* Occluders are ignored. */
BAKE_API bake_status bake_sdf_from_scene(const bake_scene *scene, const bake_sdf_options *options, const bake_run *run,
                                         bake_sdf *out, bake_error *error);
BAKE_API void bake_sdf_free(bake_sdf *sdf);

/* Trilinear. Beyond the outer samples it gives a lower bound, which is safe to march by. */
BAKE_API float bake_sdf_sample(const bake_sdf *sdf, const double point[3]);
