/* Area-weighted resampling between lat-long images and cubes.
 *
 * A cube texel is a spherical quadrilateral. Cutting it along the meridians through its corners and along the image's
 * column edges leaves slivers whose top and bottom are each one smooth, short arc, so a sliver's solid angle is its
 * width times its height at the middle. The image's row edges then cut that height exactly. The two hemispheres
 * mirror each other, so only the upper one is walked. */
#include "environment/resample.h"

#include <bake/cube.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "environment/latlong.h"
#include "math/scalar.h"
#include "texture/cube.h"
#include "texture/cube_resize.h"

#include <stdlib.h>

/* Coarse images have their columns split into strips, so that no sliver is wide. */
constexpr int MIN_STRIP_COUNT = 1024;

typedef struct strip {
    double cosine, sine; /* Of the azimuth at its middle. */
    uint32_t column;
} strip;

typedef struct resample_job {
    const bake_environment *environment;
    const bake_texture *cube;
    uint32_t strip_count;
    strip *strips;
    double *row_edges; /* cos theta, falling from 1 to -1. */
    /* For cube to lat-long only: each pixel's total weight, and the face and band parity of the current pass. */
    float *weights;
    uint32_t face, first_band;
} resample_job;

/* Receives the solid angle in which a texel overlaps a pixel. The mirrored texel overlaps `lower_pixel` equally. */
typedef void overlap_fn(void *user, size_t upper_pixel, size_t lower_pixel, float weight);

/* A texel's edge, as the plane tan(latitude) = x cos(azimuth) + z sin(azimuth). */
typedef struct edge {
    double x, z;
} edge;

typedef struct texel_outline {
    edge lower_edges[4], upper_edges[4];
    int lower_count, upper_count;
    double cuts[5]; /* The corners' azimuths in strips, in ascending order. */
    int cut_count;
} texel_outline;

/* Adds the edge with inward normal sign * (axis - offset * center). Meridian edges are handled by `cuts`. */
static inline void add_edge(texel_outline *outline, bake_vec3 axis, bake_vec3 center, double offset, double sign) {
    const double y = axis.y - offset * center.y;
    if (y == 0) return;
    const double inverse = -1 / y;
    const edge plane = {(axis.x - offset * center.x) * inverse, (axis.z - offset * center.z) * inverse};
    if (y * sign > 0)
        outline->lower_edges[outline->lower_count++] = plane;
    else
        outline->upper_edges[outline->upper_count++] = plane;
}

/* In strips; NaN at the pole. */
static double get_corner_azimuth(const resample_job *resampler, uint32_t face, float u, float v) {
    const bake_vec3 corner = get_face_direction(face, u, v);
    if (corner.x == 0 && corner.z == 0) return NAN;
    return get_latlong_u(resampler->environment, atan2((double)corner.z, (double)corner.x)) * resampler->strip_count;
}

static inline void set_cuts(texel_outline *outline, const double corners[4], double full_turn, bool contains_pole) {
    const double anchor = isnan(corners[0]) ? corners[1] : corners[0];
    for (int i = 0; i < 4; i++) {
        double cut = corners[i];
        if (isnan(cut)) continue;
        if (cut - anchor > full_turn / 2) cut -= full_turn;
        if (anchor - cut > full_turn / 2) cut += full_turn;
        int index = outline->cut_count++;
        for (; index > 0 && outline->cuts[index - 1] > cut; index--) outline->cuts[index] = outline->cuts[index - 1];
        outline->cuts[index] = cut;
    }
    if (contains_pole) outline->cuts[outline->cut_count++] = outline->cuts[0] + full_turn;
}

/* `row` holds the previous sliver's first pixel row, from which the search starts. */
static inline void walk_sliver(const resample_job *resampler, const texel_outline *outline, const strip *current,
                               double offset, double width, uint32_t *row, overlap_fn *visit, void *user) {
    const double angle = offset * 2 * BAKE_PI / resampler->strip_count, angle_cosine = 1 - angle * angle / 2;
    const double cosine = current->cosine * angle_cosine - current->sine * angle,
                 sine = current->sine * angle_cosine + current->cosine * angle;
    double low = -1e9, high = 1e9;
    for (int i = 0; i < outline->lower_count; i++) {
        const double tangent = outline->lower_edges[i].x * cosine + outline->lower_edges[i].z * sine;
        low = tangent > low ? tangent : low;
    }
    for (int i = 0; i < outline->upper_count; i++) {
        const double tangent = outline->upper_edges[i].x * cosine + outline->upper_edges[i].z * sine;
        high = tangent < high ? tangent : high;
    }
    const double bottom = low / sqrt(1 + low * low);
    double top = high / sqrt(1 + high * high);
    const size_t columns = resampler->environment->image.width, last_row = resampler->environment->image.height - 1;
    while (*row > 0 && resampler->row_edges[*row] < top) --*row;
    while (*row < last_row && resampler->row_edges[*row + 1] >= top) ++*row;
    for (size_t y = *row; top > bottom && y <= last_row; y++) {
        const double next = resampler->row_edges[y + 1] > bottom ? resampler->row_edges[y + 1] : bottom;
        visit(user, y * columns + current->column, (last_row - y) * columns + current->column,
              (float)((top - next) * width));
        top = next;
    }
}

/* Steps along one row of texels. */
typedef struct row_walk {
    uint32_t face, y, pixel_row;
    double corners[4]; /* Azimuths: top left, bottom left, top right, bottom right. */
} row_walk;

/* Call for x = 0, 1, 2, ... in order. Inlined so that `visit` is too. */
[[gnu::always_inline]] static inline void walk_texel(const resample_job *resampler, row_walk *walk, uint32_t x,
                                                     overlap_fn *visit, void *user) {
    const uint32_t size = resampler->cube->width, face = walk->face;
    const float u0 = get_face_coordinate((float)x, size), u1 = get_face_coordinate((float)x + 1, size);
    const float v0 = get_face_coordinate((float)walk->y, size), v1 = get_face_coordinate((float)walk->y + 1, size);
    for (int side = x == 0 ? 0 : 1; side < 2; side++) {
        walk->corners[0] = walk->corners[2];
        walk->corners[1] = walk->corners[3];
        walk->corners[2] = get_corner_azimuth(resampler, face, side ? u1 : u0, v0);
        walk->corners[3] =
            face == FACE_TOP ? get_corner_azimuth(resampler, face, side ? u1 : u0, v1) : walk->corners[2];
    }
    const bake_mat3 *axes = get_face_axes(face);
    texel_outline outline;
    outline.lower_count = outline.upper_count = outline.cut_count = 0;
    add_edge(&outline, axes->x, axes->z, u0, 1);
    add_edge(&outline, axes->x, axes->z, u1, -1);
    add_edge(&outline, axes->y, axes->z, v0, 1);
    add_edge(&outline, axes->y, axes->z, v1, -1);
    set_cuts(&outline, walk->corners, resampler->strip_count, face == FACE_TOP && u0 * u1 < 0 && v0 * v1 < 0);

    double from = outline.cuts[0], strip_start = floor(from);
    uint32_t index = (uint32_t)(strip_start - floor(strip_start / resampler->strip_count) * resampler->strip_count);
    for (int cut = 1; cut < outline.cut_count; cut++) {
        while (from < outline.cuts[cut]) {
            const bool ends_strip = strip_start + 1 <= outline.cuts[cut];
            const double to = ends_strip ? strip_start + 1 : outline.cuts[cut];
            walk_sliver(resampler, &outline, &resampler->strips[index], (from + to) / 2 - strip_start - 0.5, to - from,
                        &walk->pixel_row, visit, user);
            from = to;
            if (!ends_strip) break;
            strip_start += 1;
            if (++index == resampler->strip_count) index = 0;
        }
    }
}

static size_t get_mirrored_texel(uint32_t size, uint32_t face, uint32_t x, uint32_t y) {
    return get_cube_index(size, face == FACE_TOP ? FACE_BOTTOM : face, x, size - 1 - y);
}

static uint32_t get_upper_row_count(uint32_t size, uint32_t face) {
    if (face == FACE_BOTTOM) return 0;
    return face == FACE_TOP ? size : divide_round_up(size, 2);
}

static bool init_resampler(resample_job *resampler) {
    const bake_texture *image = &resampler->environment->image;
    const uint32_t split = divide_round_up(MIN_STRIP_COUNT, image->width);
    resampler->strip_count = image->width * split;
    resampler->strips = malloc(resampler->strip_count * sizeof(strip));
    resampler->row_edges = malloc((image->height + 1) * sizeof(double));
    if (!resampler->strips || !resampler->row_edges) return false;
    for (uint32_t i = 0; i < resampler->strip_count; i++) {
        const double azimuth = get_latlong_azimuth(resampler->environment, (i + 0.5) / resampler->strip_count);
        resampler->strips[i] = (strip){cos(azimuth), sin(azimuth), i / split};
    }
    for (uint32_t y = 0; y <= image->height; y++) resampler->row_edges[y] = cos(BAKE_PI * y / image->height);
    return true;
}

static void free_resampler(resample_job *resampler) {
    free(resampler->strips);
    free(resampler->row_edges);
    free(resampler->weights);
}

/* Doubles, because one texel of a small cube sums millions of pixels. */
typedef struct gather_sums {
    const float *pixels;
    double upper[3], lower[3], weight;
} gather_sums;

static inline void gather_overlap(void *context, size_t upper_pixel, size_t lower_pixel, float weight) {
    gather_sums *sums = context;
    for (size_t c = 0; c < 3; c++) {
        sums->upper[c] += (double)sums->pixels[upper_pixel * 3 + c] * weight;
        sums->lower[c] += (double)sums->pixels[lower_pixel * 3 + c] * weight;
    }
    sums->weight += weight;
}

static bake_status gather_row(void *user, size_t item, uint32_t, bake_error *) {
    const resample_job *resampler = user;
    const uint32_t size = resampler->cube->width;
    row_walk walk = {.face = (uint32_t)(item / size), .y = (uint32_t)(item % size)};
    if (walk.y >= get_upper_row_count(size, walk.face)) return BAKE_OK;
    for (uint32_t x = 0; x < size; x++) {
        gather_sums sums = {.pixels = resampler->environment->image.texels};
        walk_texel(resampler, &walk, x, gather_overlap, &sums);
        const double inverse = 1 / sums.weight;
        for (size_t c = 0; c < 3; c++) {
            resampler->cube->texels[get_mirrored_texel(size, walk.face, x, walk.y) * 3 + c] =
                (float)(sums.lower[c] * inverse);
            resampler->cube->texels[get_cube_index(size, walk.face, x, walk.y) * 3 + c] =
                (float)(sums.upper[c] * inverse);
        }
    }
    return BAKE_OK;
}

bake_status resample_to_cube(const bake_environment *environment, const bake_run *run, bake_texture *cube,
                             bake_error *error) {
    /* For a rotation by a multiple of 90 degrees, resample the source cube directly to avoid blurring it twice. */
    const float quarters = environment->rotation / (PI_F / 2);
    if (environment->cube.texels && fabsf(quarters - rintf(quarters)) < 1e-5F) {
        const float cosine = rintf(cosf(environment->rotation)), sine = rintf(sinf(environment->rotation));
        TRY(resize_cube(&environment->cube, run, cube, error));
        return bake_cube_transform(cube, &(bake_mat3){{cosine, 0, -sine}, {0, 1, 0}, {sine, 0, cosine}}, error);
    }
    resample_job resampler = {.environment = environment, .cube = cube};
    const bake_status status = init_resampler(&resampler) ? parallel_for(run, "resampling", (size_t)6 * cube->width,
                                                                         gather_row, &resampler, error)
                                                          : set_memory_error(error);
    free_resampler(&resampler);
    return status;
}

typedef struct scatter_source {
    bake_vec3 *pixels;
    float *weights;
    bake_vec3 upper, lower;
    bool is_own_mirror;
} scatter_source;

static inline void scatter_overlap(void *context, size_t upper_pixel, size_t lower_pixel, float weight) {
    const scatter_source *texel = context;
    texel->pixels[upper_pixel] = bake_add_scaled(texel->pixels[upper_pixel], texel->upper, weight);
    texel->weights[upper_pixel] += weight;
    if (texel->is_own_mirror) return;
    texel->pixels[lower_pixel] = bake_add_scaled(texel->pixels[lower_pixel], texel->lower, weight);
    texel->weights[lower_pixel] += weight;
}

/* A band of this many texel rows is wider than any pixel, so non-adjacent bands never write the same pixel. */
constexpr int BAND_ROWS = 16;

static bake_status scatter_band(void *user, size_t item, uint32_t, bake_error *) {
    const resample_job *resampler = user;
    const uint32_t size = resampler->cube->width, first_row = (2 * (uint32_t)item + resampler->first_band) * BAND_ROWS;
    const bake_vec3 *texels = get_rgb_texels(resampler->cube);
    for (uint32_t y = first_row; y < min_u32(first_row + BAND_ROWS, get_upper_row_count(size, resampler->face)); y++) {
        row_walk walk = {.face = resampler->face, .y = y};
        for (uint32_t x = 0; x < size; x++) {
            const size_t upper = get_cube_index(size, resampler->face, x, y),
                         lower = get_mirrored_texel(size, resampler->face, x, y);
            scatter_source texel = {get_rgb_texels(&resampler->environment->image), resampler->weights, texels[upper],
                                    texels[lower], upper == lower};
            walk_texel(resampler, &walk, x, scatter_overlap, &texel);
        }
    }
    return BAKE_OK;
}

bake_status bake_environment_from_cube(const bake_texture *cube, uint32_t height, const bake_run *run,
                                       bake_environment *out, bake_error *error) {
    *out = (bake_environment){};
    TRY(check_range("face_count", cube->face_count, 6, 6, error));
    TRY(check_range("channel_count", cube->channel_count, 3, 3, error));
    TRY(check_range("height", height, cube->width, 4 * BAKE_CUBE_MAX_SIZE, error));
    TRY(bake_texture_create(bake_image_shape(2 * height, height, 3), &out->image, error));
    const size_t pixel_count = bake_texture_texel_count(&out->image);
    resample_job resampler = {.environment = out, .cube = cube, .weights = allocate_array(pixel_count, sizeof(float))};
    bake_status status = resampler.weights && init_resampler(&resampler) ? BAKE_OK : set_memory_error(error);
    for (uint32_t pass = 0; pass < 12 && status == BAKE_OK; pass++) {
        resampler.face = pass / 2;
        resampler.first_band = pass % 2;
        const uint32_t band_count = divide_round_up(get_upper_row_count(cube->width, resampler.face), 2 * BAND_ROWS);
        status = parallel_for(run, nullptr, band_count, scatter_band, &resampler, error);
    }
    bake_vec3 *pixels = get_rgb_texels(&out->image);
    for (size_t i = 0; i < pixel_count && status == BAKE_OK; i++)
        pixels[i] = bake_scale(pixels[i], 1 / resampler.weights[i]);
    free_resampler(&resampler);
    if (status != BAKE_OK) bake_environment_free(out);
    return status;
}

bake_status bake_environment_adopt_cube(bake_texture *cube, const bake_run *run, bake_environment *out,
                                        bake_error *error) {
    /* Higher resolution than the cube, up to the maximum that the filters use. */
    const uint32_t height = max_u32(min_u32(max_u32(4 * cube->width, 256), 2048), cube->width);
    const bake_status status = bake_environment_from_cube(cube, height, run, out, error);
    if (status == BAKE_OK)
        out->cube = bake_texture_level(cube, 0);
    else
        bake_texture_free(cube);
    *cube = (bake_texture){};
    return status;
}

bake_status bake_environment_to_cube(const bake_environment *environment, uint32_t size, const bake_run *run,
                                     bake_texture *out, bake_error *error) {
    *out = (bake_texture){};
    TRY(check_environment(environment, error));
    TRY(check_range("size", size, 1, BAKE_CUBE_MAX_SIZE, error));
    TRY(bake_texture_create(bake_cube_shape(size, 1), out, error));
    const bake_status status = resample_to_cube(environment, run, out, error);
    if (status != BAKE_OK) bake_texture_free(out);
    return status;
}
