/* Gives the peers the geometry of any scene file that bake reads. */
#include "cli/messages.h"
#include "cli/option.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "geometry/flatten.h"
#include "scene/import_options.h"
#include "scene/scene_file.h"

#include <stdio.h>

static const cli_command command = {.name = "export-triangles",
                                    .operands = "SCENE",
                                    .summary = "Prints the world-space corners of each triangle, nine numbers a line.",
                                    .example = "export-triangles level.glb",
                                    .min_operands = 1,
                                    .max_operands = 1};

int main(int argc, const char **argv) {
    cli_parse(&command, argc, argv);
    const char *path = cli.operands[0];
    scene_options options = default_scene_options;
    options.skips_textures = true;
    bake_scene scene;
    bake_surface surface;
    cli_check(read_scene(path, &options, &cli.io, &scene, nullptr, &cli.error), path);
    cli_check(flatten_scene(&scene, &surface, &cli.error), path);
    for (size_t i = 0; i < (size_t)3 * surface.triangle_count; i++) {
        const bake_vec3 corner = surface.positions[surface.indices[i]];
        printf("%.9g %.9g %.9g%c", corner.x, corner.y, corner.z, i % 3 == 2 ? '\n' : ' ');
    }
    bake_surface_free(&surface);
    bake_scene_free(&scene);
    return 0;
}
