/* The options for SCENE operands. */
#pragma once
#include <bake/scene.h>

#include "cli/option.h"
#include "scene/import_options.h"

extern const cli_option cli_scene_options[];    /* --up, --scale, --only, --occluder and --exclude. */
extern const cli_option cli_albedo_options[];   /* --normals and --albedo. */
extern const cli_option cli_specular_options[]; /* --roughness and --metalness. */
extern const cli_option cli_bounds_options[];   /* --bounds. */

/* --allow-missing-textures, for the bakers that sample textures. */
extern const cli_option cli_missing_texture_options[];

/* With these options, a texture that cannot be read is only a warning. */
scene_options cli_get_scene_options(scene_detail detail, uint32_t max_texture_size);

/* With these, it is an error unless --allow-missing-textures is given. */
scene_options cli_get_bake_options(scene_detail detail, uint32_t max_texture_size);

bake_scene cli_read_scene(const char *path, scene_detail detail, uint32_t max_texture_size);

/* Returns whether --bounds was given. */
bool cli_get_bounds(bake_box *box);

/* As cli_get_bounds, with `box` relative to `origin`, which keeps the precision of large coordinates. */
bool cli_get_relative_bounds(bake_box *box, double origin[3]);
