#include "options/scene_options.h"

#include "cli/messages.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "scene/scene_file.h"

static scene_options options = {.albedo = -1,
                                .roughness = -1,
                                .metalness = -1,
                                .only.label = "--only",
                                .occluder.label = "--occluder",
                                .exclude.label = "--exclude"};
static const char *const up_names[] = {"file", "y", "z", nullptr};
static const char *const normal_names[] = {"file", "smooth", "flip", nullptr};

const cli_option cli_scene_options[] = {
    {"up", CLI_CHOICE, &options.up, "AXIS", "the scene's up axis, which becomes +Y", .choices = up_names},
    {"scale", CLI_NUMBERS, &options.scale, "S", "multiply lengths: 0.01 for centimeters", .low = 1e-12, .high = 1e12,
     .default_text = "the file's unit"},
    {"only", CLI_TEXTS, &options.only, "PATTERN", .help = "bake just the nodes that match; the rest become occluders"},
    {"occluder", CLI_TEXTS, &options.occluder, "PATTERN",
     .help = "nodes that block and bounce light but are not baked"},
    {"exclude", CLI_TEXTS, &options.exclude, "PATTERN",
     .help = "nodes to leave out; patterns take * ? [] and may be repeated"},
    {}};

const cli_option cli_albedo_options[] = {
    {"normals", CLI_CHOICE, &options.normals, "HOW", "take the file's, compute them, or turn the mesh inside out",
     .choices = normal_names},
    {"albedo", CLI_NUMBERS, &options.albedo, "A", "one gray for every surface, ignoring textures", 0, 1,
     .default_text = "the materials'"},
    {}};

static bool allows_missing_textures;

const cli_option cli_missing_texture_options[] = {
    {"allow-missing-textures", CLI_FLAG, &allows_missing_textures,
     .help = "warn about a texture that cannot be read, and bake without it", .is_unrecorded = true},
    {}};

const cli_option cli_specular_options[] = {
    {"roughness", CLI_NUMBERS, &options.roughness, "R", "for every surface", 0, 1, .default_text = "the materials'"},
    {"metalness", CLI_NUMBERS, &options.metalness, "M", "for every surface", 0, 1, .default_text = "the materials'"},
    {}};

static double bounds[6] = {NAN};

const cli_option cli_bounds_options[] = {{"bounds", CLI_NUMBERS, bounds, "X0,Y0,Z0,X1,Y1,Z1", "the grid's outer box",
                                          -1e30, 1e30, 6, .default_text = "around the scene", .is_double = true},
                                         {}};

bool cli_get_relative_bounds(bake_box *box, double origin[3]) {
    if (!cli_get_bounds(box)) return false;
    for (int axis = 0; axis < 3; axis++) origin[axis] = bounds[axis];
    *box = (bake_box){
        .high = {(float)(bounds[3] - bounds[0]), (float)(bounds[4] - bounds[1]), (float)(bounds[5] - bounds[2])}};
    return true;
}

bool cli_get_bounds(bake_box *box) {
    *box = (bake_box){{(float)bounds[0], (float)bounds[1], (float)bounds[2]},
                      {(float)bounds[3], (float)bounds[4], (float)bounds[5]}};
    if (cli_is_given("bounds") && !(bounds[0] < bounds[3] && bounds[1] < bounds[4] && bounds[2] < bounds[5]))
        cli_fail_usage("--bounds: X1, Y1 and Z1 must be greater than X0, Y0 and Z0");
    return cli_is_given("bounds");
}

scene_options cli_get_scene_options(scene_detail detail, uint32_t max_texture_size) {
    scene_options requested = options;
    requested.detail = detail;
    requested.uses_origin = detail == DETAIL_GEOMETRY; /* Only bake-sdf asks for that. */
    requested.max_texture_size = max_texture_size;
    return requested;
}

scene_options cli_get_bake_options(scene_detail detail, uint32_t max_texture_size) {
    scene_options requested = cli_get_scene_options(detail, max_texture_size);
    requested.requires_textures = !allows_missing_textures;
    requested.texture_override_label = "--allow-missing-textures";
    return requested;
}

bake_scene cli_read_scene(const char *path, scene_detail detail, uint32_t max_texture_size) {
    const scene_options requested = cli_get_bake_options(detail, max_texture_size);
    bake_scene scene;
    cli_check(read_scene(path, &requested, &cli.io, &scene, nullptr, &cli.error), path);
    return scene;
}
