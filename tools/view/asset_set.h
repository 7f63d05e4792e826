/* The CPU-side data that the viewer draws. */
#pragma once
#include <bake/prefilter.h>
#include <bake/sh.h>
#include <bake/wavelet.h>

#include "options/camera_options.h"
#include "product/product.h"
#include "view/view_mode.h"

/* A mesh with its materials. Each submesh of `surface` has the index of its instance in `scene`. */
typedef struct mesh_asset {
    const bake_surface *surface;
    bake_scene scene;
} mesh_asset;

/* Members point to other members, so an asset_set cannot be copied or moved. */
typedef struct asset_set {
    /* An absent product is zeroed, so its path and its typed data, such as get_sdf(), are nullptr. */
    product products[PRODUCT_KIND_COUNT];
    const char *paths[PRODUCT_KIND_COUNT];
    const char *environment_source, *scene_path;
    mesh_asset meshes[VIEW_MODE_COUNT];
    bake_surface scene_surface, unlit_surface;
    float color_scale; /* Converts the baked vertex colors to radiance. */
    bounding_sphere bounds[VIEW_MODE_COUNT];
    camera_setup default_cameras[VIEW_MODE_COUNT];
    const bake_light *sun; /* The direct light that the probes do not contain, or nullptr. */
    bake_light option_sun; /* What `sun` points to if --sun was given or inherited. */

    /* prepare_lighting sets the remaining members. */
    bool has_environment; /* False if the procedural fallback is used. */
    bake_prefilter_options prefilter_options;
    bake_texture fallback_cube, fallback_tables[2]; /* Baked at load time if no file provides them. */
    const bake_texture *prefiltered_cube;
    const bake_texture *brdf_tables[2];           /* Indexed by bake_table_kind. */
    const bake_texture *skybox, *irradiance_cube; /* Optional. */
    bake_sh sh;
    bake_sh prt_light; /* Has the maximum band count of the PRT products. */
    float prt_window_strength;
    bake_wavelet_sky *wavelet_environment;
} asset_set;

static inline bool has_product(const asset_set *assets, product_kind kind) {
    return assets->paths[kind] != nullptr;
}
