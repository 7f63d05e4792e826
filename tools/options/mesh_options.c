#include "options/mesh_options.h"

#include "cli/messages.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "integrator/light_sources.h"
#include "io/json.h"
#include "options/light_options.h"
#include "options/scene_options.h"
#include "scene/scene_file.h"

#include <string.h>

static const char *max_edge_text = "auto";
static float max_edge; /* 0 unless a length is given. */
bool cli_omits_constant_light;

const cli_option cli_mesh_options[] = {
    {"max-edge", CLI_TEXT, &max_edge_text, "LENGTH",
     .help = "halve longer edges; auto subdivides where the light needs it, and none keeps the triangles"},
    {}};

const cli_option cli_constant_light_options[] = {
    {"no-constant-light", CLI_FLAG, &cli_omits_constant_light,
     .help = "leave out a mesh's light from punctual lights, emissive surfaces and the bake's sun"},
    {}};

static void parse_max_edge(void) {
    if (strcmp(max_edge_text, "auto") == 0 || strcmp(max_edge_text, "none") == 0) return;
    const cli_option length = {"max-edge", CLI_NUMBERS, &max_edge, .low = 1e-30, .high = 1e30};
    if (try_parse_value(&length, max_edge_text, &cli.error) != BAKE_OK)
        cli_fail_usage("%s, auto or none", cli.error.message);
}

bake_refine_options cli_get_mesh_lighting(bool is_shadowed) {
    parse_max_edge();
    if (cli_omits_constant_light) cli_reject_options(cli_sun_options, "has no effect with --no-constant-light");
    bake_refine_options options = bake_refine_default_options();
    options.bounce_limit = is_shadowed ? cli_lighting.bounce_limit : 0;
    options.shadowed = is_shadowed;
    options.omits_constant_light = cli_omits_constant_light;
    options.sun = cli_read_sun();
    return options;
}

bake_scene cli_read_mesh(const char *path, const bake_refine_options *lighting, bool has_vertex_colors,
                         baked_data_size size, mesh_template *mesh) {
    const scene_detail detail = lighting->omits_constant_light ? DETAIL_ALBEDO : DETAIL_EMISSION;
    scene_options requested = cli_get_bake_options(detail, DIFFUSE_TEXTURE_SIZE);
    requested.needs_unlit_materials = has_vertex_colors;
    bake_scene scene;
    cli_check(read_scene(path, &requested, &cli.io, &scene, mesh, &cli.error), path);
    if (max_edge > 0) {
        const bake_status status = bake_scene_subdivide(&scene, max_edge, &cli.error);
        cli_check(status, status == BAKE_ERROR_ARGUMENT ? "--max-edge" : path);
    } else if (strcmp(max_edge_text, "auto") == 0) {
        cli_check(bake_scene_refine(&scene, lighting, &cli.run, &cli.error), path);
    }
    if (!lighting->omits_constant_light && has_light_sources(&scene, lighting->sun))
        size.per_primitive_vertex += sizeof(bake_vec3);
    if (has_vertex_colors) size.per_primitive_vertex += sizeof(float[4]);
    cli_check(check_baked_mesh_size(mesh, &scene, size, &cli.error), path);
    return scene;
}

cJSON *cli_create_mesh_settings(void) {
    cJSON *settings = cJSON_Duplicate(cli_get_settings(), true);
    if (max_edge > 0) json_set(settings, "max-edge", json_create_float(max_edge));
    return settings;
}
