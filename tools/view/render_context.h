/* The GPU resources and per-frame values that the passes share. */
#pragma once
#include "view/asset_set.h"
#include "view/gl_storage.h"
#include "view/view_mode.h"
#include "view/view_state.h"

typedef struct gpu_mesh {
    GLuint vertex_array;
    gl_texture constant_light;
    gl_texture *textures; /* A white texture, followed by one for each of the scene's bitmaps. */
} gpu_mesh;

/* Each pass uploads its resources on first use. */
typedef struct render_context {
    const asset_set *assets;
    bake_mat3 light_to_world;
    gpu_mesh meshes[VIEW_MODE_COUNT];
    gl_texture prefiltered_cube, skybox, irradiance_cube, sh_cube, brdf_tables[2];
    gl_texture sdf_distances, probe_records, probe_maps;
    gl_texture prt_transfer, prt_light, glossy_basis, glossy_weights, glossy_clusters, wavelet_irradiance;
    gl_texture shadow_map, sheet, comparison_image, overlay_text;
    float ground_height;            /* Of the plane below the SDF; 0 until it is computed. */
    bake_vec3 shadow_map_direction; /* The cache key of `shadow_map`. */
    view_state sheet_state;         /* The cache key of `sheet`. */
    bake_bitmap sheet_bitmap;       /* Only its width and height are valid. */
    float relative_error;           /* Against the reference image; negative if there is no comparison. */
    double frame_seconds;
    const char *load_error; /* The message of a failed reload, or nullptr. */
} render_context;
