#include "environment/environment_file.h"

#include "container/container.h"
#include "container/container_registry.h"
#include "container/cube_lookup.h"
#include "core/status.h"
#include "environment/exr_latlong.h"
#include "environment/face_names.h"
#include "image/image_read.h"
#include "io/bytes.h"
#include "io/checksum.h"
#include "io/metadata.h"
#include "io/path.h"
#include "io/platform.h"

#include <stdlib.h>
#include <string.h>

/* What a source holds: a lat-long image, an angular probe or a cube. */
typedef struct environment_source {
    bake_texture pixels;
    bool is_angular, is_exr_latlong;
} environment_source;

static bool parse_color(const char *text, float color[3]) {
    for (int c = 0; c < 3; c++) {
        char *end;
        color[c] = strtof(text, &end);
        if (end == text || *end != (c < 2 ? ',' : '\0')) return false;
        text = end + 1;
    }
    return true;
}

static bake_status make_constant(const float color[3], bake_texture *image, bake_error *error) {
    for (int c = 0; c < 3; c++)
        if (!isfinite(color[c]) || color[c] < 0)
            return set_error(error, BAKE_ERROR_ARGUMENT,
                             "each channel of a color must be finite and at least 0, got %g", color[c]);
    TRY(bake_texture_create(bake_image_shape(1, 1, 3), image, error));
    memcpy(image->texels, color, 3 * sizeof *color);
    return BAKE_OK;
}

/* A cube from another program has no metadata, and is used unchanged. */
static bake_status read_cube(const char *path, const io_context *context, bake_texture *cube, bake_error *error) {
    bake_bytes bytes;
    TRY(read_file_bytes(path, context, &bytes, error));
    const container *kind = find_container(detect_file_type(bytes));
    texture_file content = {};
    bake_status status =
        can_store_cubes(kind) ? kind->read(bytes, &content, error) : set_corrupt_error(error, "no header");
    if (status == BAKE_OK) status = verify_checksum(bytes, kind->locate_metadata(bytes), error);
    free(bytes.data);
    *cube = content.texture;
    cube->level_count = 1;
    if (status == BAKE_OK && (cube->face_count != 6 || cube->channel_count != 3))
        status = set_error(error, BAKE_ERROR_DATA, "the texture is not an RGB cube map");

    if (status == BAKE_OK && content.metadata) status = validate_metadata(content.metadata, error);
    if (status == BAKE_OK && content.metadata) status = convert_cube_to_world(content.metadata, cube, error);
    cJSON_Delete(content.metadata);
    return status;
}

static uint32_t count_faces(const char *path) {
    uint32_t count = 0;
    for (uint32_t face = 0; face < 6 && has_face_name(path); face++) {
        char *sibling = make_face_path(path, face);
        count += sibling && file_exists(sibling);
        free(sibling);
    }
    return count;
}

static bake_status read_face(const char *path, const char *label, uint32_t face, const io_context *context,
                             bake_texture *cube, bake_error *error) {
    bake_texture image;
    TRY(read_image(path, context, &image, nullptr, error));
    bake_status status = BAKE_OK;
    if (image.width != image.height || (face > 0 && image.width != cube->width))
        status = set_error(error, BAKE_ERROR_DATA,
                           "it is %u x %u, but the six must be equal squares; for a single image, give its %s",
                           image.width, image.height, label);
    if (status == BAKE_OK && face == 0) status = bake_texture_create(bake_cube_shape(image.width, 1), cube, error);
    if (status == BAKE_OK)
        memcpy(bake_texture_face(cube, face).texels, image.texels,
               bake_texture_texel_count(&image) * sizeof(bake_vec3));
    bake_texture_free(&image);
    return status;
}

static bake_status read_faces(const char *path, const char *label, const io_context *context, bake_texture *cube,
                              bake_error *error) {
    if (!has_face_name(path))
        return set_error(error, BAKE_ERROR_ARGUMENT,
                         "for %s faces, name a file with a word such as " FACE_NAME_EXAMPLES, label);
    bake_status status = BAKE_OK;
    for (uint32_t face = 0; face < 6 && status == BAKE_OK; face++) {
        char *sibling = make_face_path(path, face);
        if (!sibling) return set_memory_error(error);
        status = read_face(sibling, label, face, context, cube, error);
        if (status != BAKE_OK && error) set_error(error, status, "face %s: %s", get_base_name(sibling), error->message);
        free(sibling);
    }
    return status;
}

static bake_status read_single_image(const char *path, const environment_options *options, const io_context *context,
                                     environment_source *out, bake_error *error) {
    exr_envmap envmap;
    environment_layout layout = options->layout;
    TRY(read_image(path, context, &out->pixels, &envmap, error));
    if (envmap == ENVMAP_LATLONG && layout == LAYOUT_AUTO) layout = LAYOUT_LATLONG;
    TRY(resolve_layout(&out->pixels, options->layout_label, &layout, error));
    out->is_exr_latlong = envmap == ENVMAP_LATLONG && layout == LAYOUT_LATLONG;
    out->is_angular = layout == LAYOUT_ANGULAR;
    if (out->is_angular) clear_outside_disc(&out->pixels);
    if (layout != LAYOUT_CROSS && layout != LAYOUT_STRIP) return BAKE_OK;
    bake_texture image = out->pixels;
    const bake_status status = extract_cube_faces(&image, envmap == ENVMAP_CUBE, &out->pixels, error);
    bake_texture_free(&image);
    return status;
}

static bake_status read_source(const char *source, const environment_options *options, const io_context *context,
                               environment_source *out, bake_error *error) {
    float color[3];
    if (parse_color(source, color)) return make_constant(color, &out->pixels, error);
    if (can_store_cubes(find_path_container(source))) return read_cube(source, context, &out->pixels, error);
    /* If most faces exist, report the missing one instead of reading a single image. */
    if (options->layout == LAYOUT_FACES || (options->layout == LAYOUT_AUTO && count_faces(source) > 3))
        return read_faces(source, options->layout_label, context, &out->pixels, error);
    return read_single_image(source, options, context, out, error);
}

static bake_status convert_source(const char *source, const environment_options *options, const io_context *context,
                                  environment_source *input, bake_environment *out, bake_error *error) {
    TRY(read_source(source, options, context, input, error));
    bake_repairs repairs;
    TRY(bake_image_repair(&input->pixels, context->run, &repairs, error));
    if (repairs.nan_count || repairs.infinite_count || repairs.negative_count)
        report_warning(context, "%s: repaired %zu NaN, %zu infinite and %zu negative pixels", source, repairs.nan_count,
                       repairs.infinite_count, repairs.negative_count);
    if (input->is_exr_latlong) TRY(convert_exr_latlong(&input->pixels, context->run, error));
    if (options->exposure != 0 || isfinite(options->clamp))
        bake_image_expose(&input->pixels, exp2f(options->exposure), options->clamp);
    if (input->is_angular) {
        TRY(bake_environment_from_angular(&input->pixels, context->run, out, error));
    } else if (input->pixels.face_count == 6) {
        TRY(bake_environment_adopt_cube(&input->pixels, context->run, out, error));
    } else {
        out->image = input->pixels;
        input->pixels = (bake_texture){};
    }
    out->rotation = (float)(fmod(options->rotation, 360) * BAKE_PI / 180);
    return options->mirror ? bake_environment_mirror(out, error) : BAKE_OK;
}

bake_status read_environment(const char *source, const environment_options *options, const io_context *context,
                             bake_environment *out, bake_error *error) {
    *out = (bake_environment){};
    environment_source input = {};
    const bake_status status = convert_source(source, options, context, &input, out, error);
    bake_texture_free(&input.pixels);
    if (status != BAKE_OK) bake_environment_free(out);
    return status;
}
