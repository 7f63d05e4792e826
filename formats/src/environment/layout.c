#include "environment/layout.h"

#include <bake/cube.h>

#include "core/status.h"

/* One face's grid position in the image, and the world directions of its right, down and center. */
typedef struct face_cell {
    uint32_t column, row;
    bake_mat3 axes;
} face_cell;

/* Seen from inside and centered on -Z. The last is the back face: at the right end of a horizontal cross. */
static const face_cell cross_cells[6] = {
    {1, 1, {{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}}, {0, 1, {{0, 0, -1}, {0, -1, 0}, {-1, 0, 0}}},
    {2, 1, {{0, 0, 1}, {0, -1, 0}, {1, 0, 0}}},  {1, 0, {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}},
    {1, 2, {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}},  {3, 1, {{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}},
};
static const face_cell vertical_back = {1, 3, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

static bool has_ratio(const bake_texture *image, uint32_t width_ratio, uint32_t height_ratio) {
    return image->width * height_ratio == image->height * width_ratio;
}

static bool has_shape(const bake_texture *image, environment_layout layout) {
    if (layout == LAYOUT_CROSS) return has_ratio(image, 4, 3) || has_ratio(image, 3, 4);
    if (layout == LAYOUT_STRIP) return has_ratio(image, 6, 1) || has_ratio(image, 1, 6);
    if (layout == LAYOUT_ANGULAR) return has_ratio(image, 1, 1);
    return image->width / 2 == image->height || (image->width + 1) / 2 == image->height;
}

static bool is_unused(const bake_texture *image, environment_layout layout, float u, float v) {
    if (layout == LAYOUT_ANGULAR) return hypotf(u - 0.5F, v - 0.5F) > 0.5F;
    const bool is_wide = image->width > image->height;
    return (int)(u * (is_wide ? 4.0F : 3.0F)) != 1 && (int)(v * (is_wide ? 3.0F : 4.0F)) != 1;
}

/* Distinguishes a cross or an angular probe from a photograph of the same aspect ratio, by its uniform background. Up
 * to a third of the background may differ, for text labels. */
static bool has_background(const bake_texture *image, environment_layout layout) {
    constexpr int STEPS = 48;
    const bake_vec3 *pixels = (const bake_vec3 *)image->texels, corner = pixels[0];
    int unused_count = 0, background_count = 0;
    for (uint32_t y = 0; y < STEPS; y++)
        for (uint32_t x = 0; x < STEPS; x++) {
            const float u = ((float)x + 0.5F) / STEPS, v = ((float)y + 0.5F) / STEPS;
            if (!is_unused(image, layout, u, v)) continue;
            const bake_vec3 pixel =
                pixels[(size_t)(v * (float)image->height) * image->width + (size_t)(u * (float)image->width)];
            unused_count++;
            background_count +=
                !(bake_largest(bake_abs(bake_sub(pixel, corner))) > 0.002F + 0.02F * bake_largest(corner));
        }
    return 3 * background_count >= 2 * unused_count;
}

bake_status resolve_layout(const bake_texture *image, const char *label, environment_layout *layout,
                           bake_error *error) {
    if (*layout == LAYOUT_LATLONG || (*layout != LAYOUT_AUTO && has_shape(image, *layout))) return BAKE_OK;
    if (*layout != LAYOUT_AUTO)
        return set_error(error, BAKE_ERROR_DATA,
                         "at %u x %u the image cannot have that %s: a cross is 4:3 or 3:4, a strip "
                         "6:1 or 1:6, and an angular probe square",
                         image->width, image->height, label);
    for (*layout = LAYOUT_LATLONG; *layout <= LAYOUT_ANGULAR; ++*layout) {
        if (!has_shape(image, *layout)) continue;
        if (*layout == LAYOUT_LATLONG || *layout == LAYOUT_STRIP || has_background(image, *layout)) return BAKE_OK;
        const char *name = *layout == LAYOUT_CROSS ? "cross" : "angular";
        return set_error(error, BAKE_ERROR_DATA,
                         "the image has the shape of the %s layout, but its corners are not empty; "
                         "choose %s %s or %s latlong",
                         name, label, name, label);
    }
    return set_error(
        error, BAKE_ERROR_DATA,
        "at %u x %u the image has the aspect ratio of no known layout; if it spans 360 by 180 degrees, use "
        "%s latlong",
        image->width, image->height, label);
}

void clear_outside_disc(bake_texture *image) {
    const float size = (float)image->width, radius = size / 2 + 1;
    for (uint32_t y = 0; y < image->height; y++)
        for (uint32_t x = 0; x < image->width; x++) {
            const float dx = (float)x + 0.5F - size / 2, dy = (float)y + 0.5F - size / 2;
            if (dx * dx + dy * dy > radius * radius)
                ((bake_vec3 *)image->texels)[(size_t)y * image->width + x] = bake_v3(0, 0, 0);
        }
}

static face_cell get_face_cell(const bake_texture *image, bool is_exr_cube, uint32_t face) {
    const bool is_wide = image->width > image->height;
    if (has_shape(image, LAYOUT_CROSS)) return face == 5 && !is_wide ? vertical_back : cross_cells[face];
    face_cell strip = {is_wide ? face : 0, is_wide ? 0 : face, bake_cube_face_axes(face)};
    /* OpenEXR sees the faces from inside, and so mirrors each of OpenGL's. */
    bake_vec3 *flipped = face == 2 || face == 3 ? &strip.axes.y : &strip.axes.x;
    if (is_exr_cube) *flipped = bake_scale(*flipped, -1);
    return strip;
}

/* In OpenEXR cube maps, the centers of the border pixels lie on the cube's edges. */
static bake_status resample_exr_cube(bake_texture *cube, bake_error *error) {
    bake_texture resampled;
    TRY(bake_texture_create(*cube, &resampled, error));
    const float size = (float)cube->width, shrink = (size - 1) / (size * size);
    float *texel = resampled.texels;
    for (uint32_t face = 0; face < 6; face++) {
        const bake_texture face_image = bake_texture_face(cube, face);
        for (uint32_t y = 0; y < cube->width; y++)
            for (uint32_t x = 0; x < cube->width; x++, texel += 3)
                bake_texture_sample(&face_image, ((float)x + 0.5F) * shrink + 0.5F / size,
                                    ((float)y + 0.5F) * shrink + 0.5F / size, texel);
    }
    bake_texture_free(cube);
    *cube = resampled;
    return BAKE_OK;
}

bake_status extract_cube_faces(const bake_texture *image, bool is_exr_cube, bake_texture *out, bake_error *error) {
    const bool is_cross = has_shape(image, LAYOUT_CROSS);
    const size_t size = (image->width < image->height ? image->width : image->height) / (is_cross ? 3 : 1);
    TRY(bake_texture_create(bake_cube_shape((uint32_t)size, 1), out, error));
    for (uint32_t face = 0; face < 6; face++) {
        const face_cell cell = get_face_cell(image, is_exr_cube, face);
        bake_cube_set_face(out, &cell.axes,
                           (const bake_vec3 *)image->texels + ((size_t)cell.row * image->width + cell.column) * size,
                           image->width);
    }
    return is_exr_cube && !is_cross ? resample_exr_cube(out, error) : BAKE_OK;
}
