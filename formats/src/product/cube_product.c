#include "product/cube_product.h"

#include <bake/cube.h>

#include "core/status.h"
#include "environment/face_names.h"
#include "io/bytes.h"
#include "io/metadata.h"
#include "product/sh_product.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const curve_names[] = {"(levels - 1) r", "(levels - 1) r (2 - r)", "0.8 log2(size r^2)"};
constexpr int CURVE_COUNT = sizeof curve_names / sizeof *curve_names;
constexpr int SH_TEXT_SIZE = 9 * 3 * 17 + 1;

/* Nine lines of "r g b". */
static void format_filament_sh(const bake_sh *radiance, sh_style style, char text[SH_TEXT_SIZE]) {
    const bake_sh stored = apply_sh_style(radiance, style);
    for (size_t i = 0, length = 0; i < 9; i++) {
        const bake_vec3 c = stored.coefficients[i];
        length += (size_t)snprintf(text + length, SH_TEXT_SIZE - length, "%.7g %.7g %.7g\n", c.x, c.y, c.z);
    }
}

static cJSON *describe_cube(const texture_output *output, const cube_content *content, const product_type *type) {
    cJSON *metadata = create_metadata(type->name, output->settings), *conventions = get_conventions(metadata);
    cJSON_AddStringToObject(conventions, "quantity", quantity_names[content->type == &irradiance_cube_product]);
    cJSON_AddStringToObject(conventions, "lookup", lookup_names[output->engine->cube.lookup]);
    if (!content->prefilter_options) return metadata;
    cJSON_AddStringToObject(conventions, "lod", curve_names[content->prefilter_options->curve]);
    cJSON *roughness = cJSON_AddArrayToObject(metadata, "roughness");
    for (uint32_t i = 0; i < content->cube->level_count; i++)
        cJSON_AddItemToArray(roughness, json_create_float(bake_level_roughness(content->prefilter_options, i)));
    return metadata;
}

/* Level 0 is area-weighted, to conserve a sun's energy. Smooth levels are filtered bilinearly, to hide their texels. */
static bake_status unwrap_level(const bake_texture *level, bool is_smooth, const bake_run *run, bake_environment *out,
                                bake_error *error) {
    const uint32_t height = 2 * level->width;
    if (!is_smooth) return bake_environment_from_cube(level, height, run, out, error);
    *out = (bake_environment){};
    TRY(bake_texture_create(bake_image_shape(2 * height, height, 3), &out->image, error));
    bake_vec3 *pixel = (bake_vec3 *)out->image.texels;
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < 2 * height; x++)
            *pixel++ = bake_cube_sample(level, bake_environment_direction(out, x, y), 0);
    return BAKE_OK;
}

char *make_level_path(const char *base_path, uint32_t level) {
    if (level == 0) return strdup(base_path);
    const char *extension = strrchr(base_path, '.');
    char *path;
    return asprintf(&path, "%.*s_m%u%s", (int)(extension - base_path), base_path, level, extension) < 0 ? nullptr
                                                                                                        : path;
}

static bake_status open_level_file(const texture_output *output, bool as_faces, uint32_t level, uint32_t face,
                                   FILE **file, bake_error *error) {
    char *base = as_faces ? make_face_path(output->path, face) : strdup(output->path);
    char *name = base ? make_level_path(base, level) : nullptr;
    bake_status status = name ? BAKE_OK : set_memory_error(error);
    *file = output->file;
    if (name && strcmp(name, output->path) != 0) status = output->open_file(output->user, name, file, error);
    free(base);
    free(name);
    return status;
}

static bake_status write_level_image(const texture_output *output, const cube_content *content, bool as_faces,
                                     uint32_t level_index, uint32_t face, bake_error *error) {
    const bake_texture level = bake_texture_level(content->cube, level_index);
    FILE *file;
    TRY(open_level_file(output, as_faces, level_index, face, &file, error));
    bake_environment unwrapped = {};
    if (!as_faces) {
        TRY(unwrap_level(&level, level_index > 0 || content->type == &irradiance_cube_product, output->run, &unwrapped,
                         error));
        bake_image_expose(&unwrapped.image, 1,
                          output->format->max_value * (1 - 1e-6F)); /* A mean can round past the limit. */
    }
    const texture_file image = {.texture = as_faces ? bake_texture_face(&level, face) : unwrapped.image,
                                .format = output->format,
                                .metadata = describe_cube(output, content, &cube_image_product)};
    cJSON_AddStringToObject(image.metadata, "picture", as_faces ? face_labels[face] : "lat-long");
    cJSON_AddNumberToObject(image.metadata, "level", level_index);
    const bake_status status = output->container->write(file, &image, output->run, error);
    cJSON_Delete(image.metadata);
    bake_environment_free(&unwrapped);
    return status;
}

static bake_status write_level_images(const texture_output *output, const cube_content *content, bake_error *error) {
    const bool as_faces = has_face_name(output->path);
    for (uint32_t level = 0; level < content->cube->level_count; level++)
        for (uint32_t face = 0; face < (as_faces ? 6U : 1U); face++)
            TRY(write_level_image(output, content, as_faces, level, face, error));
    return BAKE_OK;
}

bake_status write_cube_product(const texture_output *output, const cube_content *content, bake_error *error) {
    const bake_status clamp_status = bake_cube_spread_highlights(content->cube, output->format->max_value, error);
    if (clamp_status == BAKE_ERROR_DATA)
        return set_error(error, clamp_status, "the environment's mean radiance exceeds the range of %s",
                         output->format->name);
    TRY(clamp_status);
    if (!output->container->stores_cubes) {
        /* No engine samples these images as a cube, so they stay in the world frame. */
        texture_output unflipped = *output;
        unflipped.engine = get_engine_target(TARGET_IBL, 0);
        return write_level_images(&unflipped, content, error);
    }
    const bake_mat3 flip = get_lookup_matrix(output->engine->cube.lookup);
    TRY(bake_cube_transform(content->cube, &flip, error));
    char sh_text[SH_TEXT_SIZE];
    const bool has_sh = content->radiance && output->engine->cube.is_cmgen_compatible;
    if (has_sh) format_filament_sh(content->radiance, output->engine->sh, sh_text);
    const texture_file file = {*content->cube,
                               output->format,
                               describe_cube(output, content, content->type),
                               output->compression,
                               output->engine->cube.is_cmgen_compatible,
                               has_sh ? sh_text : nullptr,
                               output->path,
                               false};
    const bake_status status = output->container->write(output->file, &file, output->run, error);
    cJSON_Delete(file.metadata);
    return status;
}

static bake_status read_cube(const product_source *, product *out, bake_error *error) {
    uint32_t curve = BAKE_CURVE_LINEAR;
    if (out->texture.face_count != 6 || out->texture.channel_count != 3)
        return set_corrupt_error(error, "it is not an RGB cube map");
    if (out->kind == PRODUCT_PREFILTERED &&
        !json_read_choice(json_get(get_conventions(out->metadata), "lod"), curve_names, CURVE_COUNT, &curve))
        return set_corrupt_error(error, "unknown conventions");
    *get_prefilter_options(out) = (bake_prefilter_options){
        .size = out->texture.width, .level_count = out->texture.level_count, .curve = (bake_roughness_curve)curve};
    return convert_cube_to_world(out->metadata, &out->texture, error);
}

static size_t evaluate_cube(const product *file, const double *query, float *result) {
    bake_vec3 direction;
    if (!read_query_direction(query, &direction)) return 0;
    const float lod =
        file->kind == PRODUCT_PREFILTERED ? bake_roughness_lod(get_prefilter_options(file), (float)query[3]) : 0;
    return write_color_result(bake_cube_sample(&file->texture, direction, lod), result);
}

#define CUBE_MEMBERS                                                                                                   \
    .storage = STORED_AS_TEXTURE, .data_size = sizeof(bake_prefilter_options), .read = read_cube,                      \
    .evaluate = evaluate_cube

const product_type prefiltered_cube_product = {
    .name = "prefiltered-cube", .query_fields = "x y z roughness", CUBE_MEMBERS};
const product_type irradiance_cube_product = {.name = "irradiance-cube", .query_fields = "x y z", CUBE_MEMBERS};
const product_type skybox_product = {.name = "skybox", .query_fields = "x y z", CUBE_MEMBERS};
