/* Generates the example assets procedurally, because the files would take megabytes in the repository. */

#include "cli/files.h"
#include "cli/finish.h"
#include "cli/messages.h"
#include "cli/option.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "image/image_write.h"
#include "preview/landscape.h"

#include <stdio.h>
#include <string.h>

constexpr float TWO_PI = 2 * (float)BAKE_PI;

static void write_environment(FILE *file) {
    bake_environment environment = generate_landscape(512);
    cli_check(write_hdr_image(file, &environment.image, &cli.error), nullptr);
    bake_environment_free(&environment);
}

/* Writes an OBJ object of column_count x row_count quads over [0, 1]^2, with normal d/du x d/dv. */
static void write_patch(FILE *file, const char *name, const char *material, int column_count, int row_count,
                        bake_vec3 (*evaluate_point)(const void *shape, float u, float v), const void *shape) {
    fprintf(file, "o %s\nusemtl %s\n", name, material);
    for (int row = 0; row <= row_count; row++)
        for (int column = 0; column <= column_count; column++) {
            const bake_vec3 p =
                evaluate_point(shape, (float)column / (float)column_count, (float)row / (float)row_count);
            fprintf(file, "v %.5f %.5f %.5f\n", p.x, p.y, p.z);
        }
    for (int row = 0; row < row_count; row++)
        for (int column = 0; column < column_count; column++) {
            const int relative_index = (row - row_count - 1) * (column_count + 1) + column;
            fprintf(file, "f %d %d %d %d\n", relative_index, relative_index + 1, relative_index + column_count + 2,
                    relative_index + column_count + 1);
        }
}

static bake_vec3 evaluate_knot_curve(float angle) {
    const float radius = 0.5F + 0.22F * cosf(3 * angle);
    return bake_v3(radius * sinf(2 * angle), 0.81F + radius * cosf(2 * angle), 0.22F * sinf(3 * angle));
}

/* A fluted tube around a trefoil knot, resting on y = 0. */
static bake_vec3 evaluate_knot_surface(const void *, float u, float v) {
    const float curve_angle = TWO_PI * fmodf(v, 1), tube_angle = TWO_PI * fmodf(u, 1);
    const bake_vec3 next_point = evaluate_knot_curve(curve_angle + 0.01F),
                    previous_point = evaluate_knot_curve(curve_angle - 0.01F);
    const bake_vec3 tangent = bake_normalize(bake_sub(next_point, previous_point));
    const bake_vec3 torus_normal = {cosf(3 * curve_angle) * sinf(2 * curve_angle),
                                    cosf(3 * curve_angle) * cosf(2 * curve_angle), sinf(3 * curve_angle)};
    const bake_vec3 binormal = bake_normalize(bake_cross(tangent, torus_normal)),
                    normal = bake_cross(tangent, binormal);
    const float radius = 0.125F + 0.016F * cosf(5 * tube_angle + 6 * curve_angle);
    return bake_add_scaled(bake_add_scaled(evaluate_knot_curve(curve_angle), binormal, radius * cosf(tube_angle)),
                           normal, radius * sinf(tube_angle));
}

/* `shape` is a bake_mat3 whose columns are the u edge, the v edge and the origin. */
static bake_vec3 evaluate_parallelogram(const void *shape, float u, float v) {
    return bake_apply(shape, bake_v3(u, v, 1));
}

static void write_knot(FILE *file) {
    fputs("mtllib materials.mtl\n", file);
    write_patch(file, "knot", "plaster", 50, 400, evaluate_knot_surface, nullptr);
}

/* The room has no ceiling or front wall, and is tessellated finely enough for per-vertex shadows. */
static void write_room(FILE *file) {
    write_knot(file);
    write_patch(file, "floor", "plaster", 64, 64, evaluate_parallelogram,
                &(bake_mat3){{3, 0, 0}, {0, 0, -2.4F}, {-1.5F, 0, 1.4F}});
    write_patch(file, "back", "plaster", 64, 40, evaluate_parallelogram,
                &(bake_mat3){{3, 0, 0}, {0, 1.8F, 0}, {-1.5F, 0, -1}});
    write_patch(file, "left", "red", 48, 40, evaluate_parallelogram,
                &(bake_mat3){{0, 0, -2.4F}, {0, 1.8F, 0}, {-1.5F, 0, 1.4F}});
    write_patch(file, "right", "teal", 48, 40, evaluate_parallelogram,
                &(bake_mat3){{0, 0, 2.4F}, {0, 1.8F, 0}, {1.5F, 0, -1}});
}

int main(int argc, const char **argv) {
    const cli_command command = {.name = "make-asset",
                                 .operands = "sky|knot|room -o FILE",
                                 .summary = "Generates an example asset.",
                                 .example = "make-asset sky -o sky.hdr",
                                 .min_operands = 1,
                                 .max_operands = 1,
                                 .output_help = "the .hdr or .obj file to write"};
    cli_parse(&command, argc, argv);
    const char *name = cli.operands[0];
    if (strcmp(name, "sky") == 0)
        write_environment(cli_stage_output(cli.output));
    else if (strcmp(name, "knot") == 0)
        write_knot(cli_stage_output(cli.output));
    else if (strcmp(name, "room") == 0)
        write_room(cli_stage_output(cli.output));
    else
        cli_fail_usage("'%s' is not an asset; use sky, knot or room", name);
    cli_finish("%s", name);
    return 0;
}
