/* The options of the per-vertex bakes, PRT and wavelets. */
#pragma once
#include <bake/refine.h>

#include "cli/option.h"
#include "mesh/size_limit.h"
#include "scene/mesh_template.h"

extern const cli_option cli_mesh_options[];           /* --max-edge. */
extern const cli_option cli_constant_light_options[]; /* --no-constant-light, which sets cli_omits_constant_light. */
extern bool cli_omits_constant_light;

/* Validates --max-edge and the light options, and returns those. */
bake_refine_options cli_get_mesh_lighting(bool is_shadowed);

/* Reads a scene and the template for its output, and applies --max-edge. Fails if the output, with baked data of
 * `size`, the constant light and the optional vertex colors, would not fit in a GLB. */
bake_scene cli_read_mesh(const char *path, const bake_refine_options *lighting, bool has_vertex_colors,
                         baked_data_size size, mesh_template *mesh);

/* cli_get_settings, with the length of --max-edge as a number. The caller deletes the result. */
cJSON *cli_create_mesh_settings(void);
