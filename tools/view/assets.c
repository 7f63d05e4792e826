#include "view/assets.h"

#include "adapter/assimp_loader.h"
#include "cli/messages.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "container/container_registry.h"
#include "core/status.h"
#include "options/default_camera.h"
#include "options/environment_options.h"
#include "options/light_options.h"
#include "options/scene_options.h"
#include "product/probes_product.h"
#include "product/product_file.h"
#include "product/registry.h"
#include "product/sdf_product.h"
#include "scene/import_options.h"
#include "scene/scene_file.h"
#include "view/error_context.h"
#include "view/lighting.h"
#include "view/unlit_scene.h"
#include "view/view_state.h"

#include <stdlib.h>
#include <string.h>

static const cJSON *get_settings(const product *file) {
    return json_get(file->metadata, "settings");
}

static const cJSON *get_setting(const product *file, const char *name) {
    return json_get(get_settings(file), name);
}

static bool is_latlong_image(const product *file) {
    if (file->kind == PRODUCT_CUBE_IMAGE) return file->texture.width == 2 * file->texture.height;
    return file->kind == PRODUCT_RENDER && cJSON_IsArray(get_setting(file, "panorama"));
}

/* Leaves `out` without metadata if `path` must be read as an environment or a scene instead: an image or a GLB that has
 * no bake metadata, or a baked lat-long image. */
static bake_status read_optional_product(const char *path, product *out, bake_error *error) {
    *out = (product){};
    const file_type type = get_path_file_type(path);
    if (type != FILE_JSON && type != FILE_GLB && !find_container(type)) return BAKE_OK;
    const bake_status status = read_product(path, &cli.io, out, error);
    if (status == BAKE_ERROR_DATA && out->is_foreign && type != FILE_JSON) return BAKE_OK;
    TRY(add_error_context(status, path, error));
    if (out->kind == PRODUCT_SHARD) {
        free_product(out);
        return set_error(error, BAKE_ERROR_DATA, "%s is a shard; merge it first", path);
    }
    if (is_latlong_image(out)) free_product(out);
    return BAKE_OK;
}

static void replace_path(const char **current_path, const char *path) {
    if (*current_path && strcmp(*current_path, path) != 0)
        report_warning(&cli.io, "%s takes the place of %s", path, *current_path);
    *current_path = path;
}

static bool is_baked_environment(product_kind kind) {
    return kind == PRODUCT_SH || kind == PRODUCT_PREFILTERED || kind == PRODUCT_IRRADIANCE || kind == PRODUCT_SKYBOX;
}

/* Takes ownership of `file`, also on failure. */
static bake_status add_product(asset_set *assets, const char *path, const product *file, bake_error *error) {
    replace_path(&assets->paths[file->kind], path);
    free_product(&assets->products[file->kind]);
    assets->products[file->kind] = *file;
    if (is_baked_environment(file->kind))
        TRY(cli_try_reject_options(cli_environment_options, CLI_ALREADY_BAKED, error));
    const char *set_id = cJSON_GetStringValue(get_setting(file, "set"));
    for (int kind = 0; kind < PRODUCT_KIND_COUNT && set_id; kind++) {
        const char *other_set_id = cJSON_GetStringValue(get_setting(&assets->products[kind], "set"));
        if (other_set_id && strcmp(set_id, other_set_id) != 0)
            report_warning(&cli.io, "%s and %s come from different bakes", path, assets->paths[kind]);
    }
    return BAKE_OK;
}

/* Reads a product, or records `path` as the scene or the environment, which are read after all products. */
static bake_status add_path(asset_set *assets, const char *path, bake_error *error) {
    product file;
    TRY(read_optional_product(path, &file, error));
    if (file.metadata) return add_product(assets, path, &file, error);
    replace_path(is_scene_path(path) ? &assets->scene_path : &assets->environment_source, path);
    return BAKE_OK;
}

static void frame_surface(asset_set *assets, view_mode mode, const bake_surface *surface) {
    assets->bounds[mode] = compute_bounding_sphere(surface);
    assets->default_cameras[mode] = choose_default_camera(surface);
}

/* Reads a baked GLB again as a scene, for its materials. */
static bake_status load_baked_mesh(asset_set *assets, view_mode mode, product_kind kind, bake_error *error) {
    if (!has_product(assets, kind)) return BAKE_OK;
    const char *path = assets->paths[kind];
    mesh_asset *mesh = &assets->meshes[mode];
    bake_surface *surface = assets->products[kind].surface;
    mesh->surface = surface;
    scene_options options = default_scene_options;
    options.detail = DETAIL_SPECULAR;
    options.albedo = (float)json_get_number(get_settings(&assets->products[kind]), "albedo", -1);
    TRY(add_error_context(read_scene(path, &options, &cli.io, &mesh->scene, nullptr, error), path, error));
    for (uint32_t i = 0; i < surface->part_count; i++)
        if (surface->parts[i].instance >= mesh->scene.instance_count)
            return set_error(error, BAKE_ERROR_DATA, "%s changed while it was being read", path);
    for (uint32_t i = 0; options.albedo >= 0 && i < surface->vertex_count; i++)
        surface->paints[i].color = bake_v3(1, 1, 1);
    frame_surface(assets, mode, surface);
    return BAKE_OK;
}

/* Does nothing unless the product has baked vertex colors and no other product supplied them. */
static bake_status load_unlit_mesh(asset_set *assets, product_kind kind, bake_error *error) {
    const product *file = &assets->products[kind];
    const char *path = assets->paths[kind];
    mesh_asset *mesh = &assets->meshes[VIEW_UNLIT];
    if (mesh->surface || !json_get(file->metadata, "color_scale")) return BAKE_OK;
    assets->color_scale = (float)json_get_number(file->metadata, "color_scale", 1);
    TRY(add_error_context(read_unlit_scene(path, &mesh->scene, error), path, error));
    for (uint32_t i = 0; i < mesh->scene.instance_count; i++) mesh->scene.instances[i].occluder = true;
    for (uint32_t i = 0; i < file->surface->part_count; i++) {
        const uint32_t instance = file->surface->parts[i].instance;
        if (instance < mesh->scene.instance_count) mesh->scene.instances[instance].occluder = false;
    }
    TRY(add_error_context(bake_surface_from_scene(&mesh->scene, &assets->unlit_surface, error), path, error));
    mesh->surface = &assets->unlit_surface;
    frame_surface(assets, VIEW_UNLIT, mesh->surface);
    return BAKE_OK;
}

/* Precedence: --sun, none if the probes contain direct light, the probes' sun, the scene's first directional light. */
static bake_status select_sun(asset_set *assets, bake_error *error) {
    const cJSON *settings = get_settings(&assets->products[PRODUCT_PROBES]);
    const char *baked_light = cJSON_GetStringValue(json_get(settings, "light"));
    if (baked_light && strcmp(baked_light, "all") == 0 && !cli_is_given("sun")) return BAKE_OK;
    TRY(cli_try_inherit_option("sun-color", settings, error));
    TRY(cli_try_inherit_option("sun", settings, error));
    if (cli_is_given_or_inherited("sun", settings)) {
        assets->sun = &assets->option_sun;
        return cli_try_get_sun(&assets->option_sun, error);
    }
    const bake_scene *scene = &assets->meshes[VIEW_SCENE].scene;
    for (uint32_t i = 0; i < scene->light_count && !assets->sun; i++)
        if (scene->lights[i].kind == BAKE_DIRECTIONAL_LIGHT) assets->sun = &scene->lights[i];
    return BAKE_OK;
}

static bake_status load_scene(asset_set *assets, bake_error *error) {
    const char *path = assets->scene_path;
    mesh_asset *mesh = &assets->meshes[VIEW_SCENE];
    const cJSON *settings = get_settings(&assets->products[PRODUCT_PROBES]);
    TRY(cli_try_inherit_option("scale", settings, error));
    TRY(cli_try_inherit_option("albedo", settings, error));
    const scene_options options = cli_get_scene_options(DETAIL_EMISSION, 0);
    TRY(add_error_context(read_scene(path, &options, &cli.io, &mesh->scene, nullptr, error), path, error));
    /* Occluders are drawn, but do not affect the bounds or the camera. */
    TRY(add_error_context(bake_surface_from_scene(&mesh->scene, &assets->scene_surface, error), path, error));
    frame_surface(assets, VIEW_SCENE, &assets->scene_surface);
    bake_surface_free(&assets->scene_surface);
    for (uint32_t i = 0; i < mesh->scene.instance_count; i++) mesh->scene.instances[i].occluder = false;
    TRY(add_error_context(bake_surface_from_scene(&mesh->scene, &assets->scene_surface, error), path, error));
    mesh->surface = &assets->scene_surface;
    return select_sun(assets, error);
}

static bounding_sphere compute_box_sphere(bake_box box) {
    return (bounding_sphere){bake_box_center(box), bake_length(bake_sub(box.high, box.low)) / 2};
}

static bake_box compute_sdf_box(const bake_sdf *sdf) {
    const bake_vec3 low = {(float)sdf->low[0], (float)sdf->low[1], (float)sdf->low[2]};
    const bake_vec3 resolution = {(float)sdf->distances.width, (float)sdf->distances.height,
                                  (float)sdf->distances.depth};
    return (bake_box){low, bake_add_scaled(low, resolution, (float)sdf->voxel_size)};
}

/* A view mode without geometry gets the unit sphere. Loading a mesh replaces the bounds and the camera of its mode. */
static void init_framing(asset_set *assets) {
    const bake_sdf *sdf = get_sdf(&assets->products[PRODUCT_SDF]);
    const bake_probes *probes = get_probes(&assets->products[PRODUCT_PROBES]);
    for (view_mode mode = 0; mode < VIEW_MODE_COUNT; mode++) {
        assets->bounds[mode].radius = 1;
        assets->default_cameras[mode] = exterior_camera;
    }
    assets->default_cameras[VIEW_SPHERES] = (camera_setup){{0, 10}, 1.4F, 40, {NAN}};
    if (sdf) assets->bounds[VIEW_SDF] = compute_box_sphere(compute_sdf_box(sdf));
    if (probes) assets->bounds[VIEW_SCENE] = compute_box_sphere(probes->bounds);
}

static bake_status read_files(asset_set *assets, const char *const *paths, size_t path_count, bake_error *error) {
    for (size_t i = 0; i < path_count; i++) TRY(add_path(assets, paths[i], error));
    init_framing(assets);
    TRY(load_baked_mesh(assets, VIEW_PRT, PRODUCT_PRT, error));
    TRY(load_baked_mesh(assets, VIEW_GLOSSY, PRODUCT_GLOSSY, error));
    TRY(load_baked_mesh(assets, VIEW_WAVELET, PRODUCT_WAVELET, error));
    TRY(load_unlit_mesh(assets, PRODUCT_PRT, error));
    TRY(load_unlit_mesh(assets, PRODUCT_GLOSSY, error));
    if (assets->scene_path) TRY(load_scene(assets, error));
    return prepare_lighting(assets, error);
}

bake_status load_assets(const char *const *paths, size_t path_count, asset_set **out, bake_error *error) {
    asset_set *assets = cli_allocate(1, sizeof *assets);
    const bake_status status = read_files(assets, paths, path_count, error);
    *out = status == BAKE_OK ? assets : nullptr;
    if (status != BAKE_OK) free_assets(assets);
    return status;
}

void free_assets(asset_set *assets) {
    if (!assets) return;
    for (int kind = 0; kind < PRODUCT_KIND_COUNT; kind++) free_product(&assets->products[kind]);
    for (view_mode mode = 0; mode < VIEW_MODE_COUNT; mode++) bake_scene_free(&assets->meshes[mode].scene);
    bake_surface_free(&assets->scene_surface);
    bake_surface_free(&assets->unlit_surface);
    bake_texture_free(&assets->fallback_cube);
    bake_texture_free(&assets->fallback_tables[0]);
    bake_texture_free(&assets->fallback_tables[1]);
    bake_wavelet_sky_free(assets->wavelet_environment);
    free(assets);
}

product_kind get_selected_sheet_kind(const asset_set *assets) {
    product_kind selected_kind = PRODUCT_KIND_COUNT;
    for (uint32_t kind = 0, count = 0; kind < PRODUCT_KIND_COUNT && count < state.sheet_index; kind++) {
        count += has_product(assets, kind);
        if (has_product(assets, kind)) selected_kind = kind;
    }
    return selected_kind;
}

bool is_display_referred(const asset_set *assets) {
    return state.mode == VIEW_UNLIT && !has_product(assets, PRODUCT_RENDER);
}

bool is_view_mode_available(const asset_set *assets, view_mode mode) {
    if (mode == VIEW_SHEET) return get_selected_sheet_kind(assets) < PRODUCT_KIND_COUNT;
    if (mode == VIEW_SDF) return has_product(assets, PRODUCT_SDF);
    return mode <= VIEW_SPHERES || assets->meshes[mode].surface ||
           (mode == VIEW_SCENE && has_product(assets, PRODUCT_PROBES));
}
