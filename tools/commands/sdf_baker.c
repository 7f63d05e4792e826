#include "cli/files.h"
#include "cli/finish.h"
#include "cli/messages.h"
#include "cli/option.h"
#include "cli/parser.h"
#include "cli/report.h"
#include "cli/state.h"
#include "commands/baker.h"
#include "io/file.h"
#include "io/file_type.h"
#include "io/path.h"
#include "options/scene_options.h"
#include "options/texture_options.h"
#include "product/engine_target.h"
#include "product/product.h"
#include "product/sdf_product.h"
#include "product/texture_output.h"
#include "scene/import_options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const format_names[] = {"r32f", "r16f", "r16", "r8", nullptr};
static const char *const inward_names[] = {"auto", "room", "solid", nullptr};

static bake_sdf_options grid;
static float range;
static texture_output output;
static uint32_t format, target_index;

static const char *get_target_name(uint32_t index) {
    return cli_get_target_name(TARGET_SDF, index);
}

static const cli_option options[] = {
    {"size", CLI_COUNT, &grid.size, "N", "voxels along the longest axis", .low = 2, .high = BAKE_SDF_MAX_SIZE},
    {"voxel-size", CLI_NUMBERS, &grid.voxel_size, "S", "a voxel's side in scene units", 1e-30, 1e30,
     .default_text = "from --size"},
    {"padding", CLI_NUMBERS, &grid.padding, "P", "margin on each side, as a fraction of the longest", .high = 10},
    {"thickness", CLI_NUMBERS, &grid.thickness, "T", "give sheets an inside this thick, in scene units", .high = 1e30},
    {"unsigned", CLI_FLAG, &grid.is_unsigned, .help = "treat every surface as a sheet"},
    {"inward", CLI_CHOICE, &grid.inward, "KIND", "what a surface that faces inward encloses", .choices = inward_names},
    {"format", CLI_CHOICE, &format, "NAME", "floats, or normalised integers", .choices = format_names,
     .default_text = "r32f, or the target's"},
    {"range", CLI_NUMBERS, &range, "R",
     "clamp distances to this, to give integer formats more precision near the surface", 1e-30, 1e30,
     .default_text = "none"},
    {"target", CLI_CHOICE, &target_index, "ENGINE", "store data as an engine wants it", .get_choice = get_target_name},
    {}};

static const cli_command command = {
    .name = "bake-sdf",
    .operands = "SCENE -o FILE",
    .summary = "Bakes a signed distance volume, negative inside. The mesh need not be clean or closed.\n"
               "SCENE is glTF, OBJ, FBX, PLY, STL, ...",
    .example = "bake-sdf statue.obj -o statue.sdf.ktx2 --size 128",
    .min_operands = 1,
    .max_operands = 1,
    .output_help = "the volume: .ktx2 or .dds; .vf for Unity; .exr, an atlas of slices, for Godot",
    .tables = {options, cli_bounds_options, cli_compress_options, cli_scene_options, shard_options}};

static void set_defaults(void) {
    grid = bake_sdf_default_options();
}

static bool validate_options(void) {
    if (cli_is_given("size") && cli_is_given("voxel-size")) cli_fail_usage("give --size or --voxel-size, not both");
    if (cli_is_given("bounds") && cli_is_given("padding")) cli_fail_usage("give --bounds or --padding, not both");
    grid.has_bounds = cli_get_relative_bounds(&grid.bounds, grid.bounds_origin);
    return true;
}

static void stage_output(void) {
    cli_require_container("-o", cli.output, ".ktx2 .dds .vf .exr ");
    /* Only Unity reads .vf, so that name implies the target. */
    if (!cli_is_given("target") && has_extension(cli.output, ".vf"))
        while (!get_engine_target(TARGET_SDF, target_index)->sdf.has_unit_box) target_index++;
    const engine_target *engine = get_engine_target(TARGET_SDF, target_index);
    if (!cli_is_given("format")) format = cli_find_choice(format_names, engine->sdf.format);
    if (engine->sdf.extension && !has_extension(cli.output, engine->sdf.extension))
        report_warning(&cli.io, "%s: --target %s is known to read only %s", cli.output, engine->name,
                       engine->sdf.extension);
    output = cli_stage_texture(cli.output, format_names[format], engine);
}

/* Godot needs the atlas's slice count in an .import file. It adds its own keys, which an update preserves. */
static void stage_godot_import(uint32_t depth) {
    static const char key[] = "slices/vertical=";
    char *path = cli_format("%s.import", cli.output);
    bake_bytes existing;
    if (read_file_bytes(path, &(io_context){}, &existing, nullptr) == BAKE_ERROR_MEMORY) cli_fail("out of memory");
    const char *text = existing.data
                           ? (const char *)existing.data
                           : "[remap]\n\nimporter=\"3d_texture\"\ntype=\"CompressedTexture3D\"\n\n[params]\n\n"
                             "compress/mode=3\ncompress/channel_pack=1\nmipmaps/generate=false\n"
                             "slices/horizontal=1\nslices/vertical=0\n";
    const char *entry = strstr(text, key);
    if (entry)
        fprintf(cli_stage_output(path), "%.*s%s%u%s", (int)(entry - text), text, key, depth,
                entry + strcspn(entry, "\r\n"));
    else
        report_warning(
            &cli.io,
            "%s has no slice count; import it as a Texture3D with %u vertical slices, or delete it and bake again",
            path, depth);
    free(existing.data);
    free(path);
}

static void append_count(char *text, size_t size, const char *label, uint32_t count, const char *noun) {
    if (count)
        snprintf(text + strlen(text), size - strlen(text), ", %s%u %s%s", label, count, noun, count == 1 ? "" : "s");
}

static void bake(product *result) {
    bake_scene scene = cli_read_scene(cli.operands[0], DETAIL_GEOMETRY, 0);
    cli_check(bake_sdf_from_scene(&scene, &grid, &cli.run, get_sdf(result), &cli.error), cli.operands[0]);
    bake_scene_free(&scene);
}

static void save(product *result) {
    bake_sdf sdf = *get_sdf(result);
    output.settings = cli_get_settings();
    cli_record_estimate("distance", (float)(0.1 * sdf.voxel_size));
    cli_check(write_sdf_product(&output, &sdf, range, &cli.error), cli.output);
    const bake_texture *volume = &sdf.distances;
    if (output.engine->sdf.has_import_file && output.container->type == FILE_EXR) stage_godot_import(volume->depth);

    if (sdf.report.filled_count && grid.inward == BAKE_SDF_INWARD_AUTO)
        report_warning(&cli.io,
                       "filled %u inward-facing shell%s as solid; give --inward room to keep the air inside, or "
                       "--inward solid to confirm",
                       sdf.report.filled_count, sdf.report.filled_count == 1 ? "" : "s");

    char notes[200] = "";
    append_count(notes, sizeof notes, "the mesh is open along ", sdf.report.open_edge_count, "edge");
    append_count(notes, sizeof notes, "no inside in ", sdf.report.sheet_count, "sheet");
    append_count(notes, sizeof notes, "turned ", sdf.report.turned_count, "triangle");
    cli_finish("%u x %u x %u, box %.5g x %.5g x %.5g, %s%s", volume->width, volume->height, volume->depth,
               volume->width * sdf.voxel_size, volume->height * sdf.voxel_size, volume->depth * sdf.voxel_size,
               format_names[format], notes);
}

const baker sdf_baker = {PRODUCT_SDF, &command, set_defaults, validate_options, stage_output, bake, save};
