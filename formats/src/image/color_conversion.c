/* RGB to XYZ after SMPTE RP 177, and white point adaptation with the Bradford transform (Lam 1985). */
#include "image/color_conversion.h"

#include "core/status.h"
#include "io/bytes.h"

static const float rec709_chromaticities[4][2] = {{0.64F, 0.33F}, {0.3F, 0.6F}, {0.15F, 0.06F}, {0.3127F, 0.329F}};
static const float xyz_primaries[3][2] = {{1, 0}, {0, 1}, {0, 0}};

/* From XYZ to cone responses, by columns. */
static const bake_mat3 bradford_matrix = {
    {0.8951F, -0.7502F, 0.0389F}, {0.2664F, 1.7135F, -0.0685F}, {-0.1614F, 0.0367F, 1.0296F}};

/* Returns x such that matrix x = v, by Cramer's rule. It is not finite if the matrix is singular. */
static bake_vec3 solve_system(const bake_mat3 *matrix, bake_vec3 v) {
    const bake_mat3 cofactors = {bake_cross(matrix->y, matrix->z), bake_cross(matrix->z, matrix->x),
                                 bake_cross(matrix->x, matrix->y)};
    return bake_scale(bake_apply_transposed(&cofactors, v), 1 / bake_dot(matrix->x, cofactors.x));
}

static bake_vec3 expand_chromaticity(const float xy[2]) {
    return bake_v3(xy[0], xy[1], 1 - xy[0] - xy[1]);
}

static bake_vec3 get_white_xyz(const float chromaticities[4][2]) {
    return bake_scale(expand_chromaticity(chromaticities[3]), 1 / chromaticities[3][1]);
}

static bake_mat3 compute_rgb_to_xyz(const float chromaticities[4][2]) {
    const bake_mat3 primaries = {expand_chromaticity(chromaticities[0]), expand_chromaticity(chromaticities[1]),
                                 expand_chromaticity(chromaticities[2])};
    const bake_vec3 scale = solve_system(&primaries, get_white_xyz(chromaticities));
    return (bake_mat3){bake_scale(primaries.x, scale.x), bake_scale(primaries.y, scale.y),
                       bake_scale(primaries.z, scale.z)};
}

static bake_vec3 adapt_to_d65(bake_vec3 xyz, bake_vec3 source_white) {
    const bake_vec3 cone = bake_apply(&bradford_matrix, xyz), source = bake_apply(&bradford_matrix, source_white);
    const bake_vec3 target = bake_apply(&bradford_matrix, get_white_xyz(rec709_chromaticities));
    return solve_system(&bradford_matrix, bake_v3(cone.x * target.x / source.x, cone.y * target.y / source.y,
                                                  cone.z * target.z / source.z));
}

static bool are_chromaticities_equal(const float first[][2], const float second[][2], size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!(hypotf(first[i][0] - second[i][0], first[i][1] - second[i][1]) < 1e-4F)) return false;
    return true;
}

bake_status init_color_conversion(const color_space *source, color_conversion *out, bake_error *error) {
    const float (*chromaticities)[2] = source->has_chromaticities ? source->chromaticities : rec709_chromaticities;
    const bake_mat3 to_xyz = compute_rgb_to_xyz(chromaticities), target = compute_rgb_to_xyz(rec709_chromaticities);
    /* The equal-energy white of an XYZ file only normalizes the axes, and is not an illuminant to adapt from. */
    const bool is_xyz = are_chromaticities_equal(chromaticities, xyz_primaries, 3);
    bake_vec3 columns[3] = {to_xyz.x, to_xyz.y, to_xyz.z};
    for (int c = 0; c < 3; c++) {
        columns[c] =
            solve_system(&target, is_xyz ? columns[c] : adapt_to_d65(columns[c], get_white_xyz(chromaticities)));
        if (!isfinite(columns[c].x + columns[c].y + columns[c].z))
            return set_error(error, BAKE_ERROR_DATA, "the image's chromaticities do not define a color space");
    }
    *out = (color_conversion){.is_luminance_chroma = source->is_luminance_chroma,
                              .has_matrix = !are_chromaticities_equal(chromaticities, rec709_chromaticities, 4),
                              .luminance_weights = {to_xyz.x.y, to_xyz.y.y, to_xyz.z.y},
                              .to_rec709 = {columns[0], columns[1], columns[2]}};
    return BAKE_OK;
}

/* RY = (R - Y) / Y, and BY = (B - Y) / Y. */
static bake_vec3 convert_luminance_chroma(bake_vec3 ry_y_by, bake_vec3 weights) {
    const float luminance = ry_y_by.y, red = (ry_y_by.x + 1) * luminance, blue = (ry_y_by.z + 1) * luminance;
    return bake_v3(red, (luminance - red * weights.x - blue * weights.z) / weights.y, blue);
}

void convert_colors(const color_conversion *conversion, float *pixels, size_t pixel_count, size_t stride) {
    if (!conversion->is_luminance_chroma && !conversion->has_matrix) return;
    for (float *pixel = pixels; pixel < pixels + pixel_count * stride; pixel += stride) {
        if (!are_finite(pixel, 3))
            continue; /* Mixing channels would turn Inf into NaN, which is repaired differently. */
        bake_vec3 color = bake_v3(pixel[0], pixel[1], pixel[2]);
        if (conversion->is_luminance_chroma) color = convert_luminance_chroma(color, conversion->luminance_weights);
        if (conversion->has_matrix) color = bake_apply(&conversion->to_rec709, color);
        memcpy(pixel, &color, sizeof color);
    }
}
