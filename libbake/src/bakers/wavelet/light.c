/* Represents the environment as point lights, which can be rotated and splatted into texels without losing a sun's
 * energy. There are 4 per texel, and 16 in bright regions. */
#include "bakers/wavelet/haar.h"
#include "core/memory.h"
#include "core/status.h"
#include "math/scalar.h"
#include "texture/cube.h"

#include <stdlib.h>
#include <string.h>

constexpr int OVERSAMPLING = 4;
constexpr int BRIGHTNESS_RATIO = 16;
constexpr int CHANNELS = MAX_HAAR_CHANNELS;

typedef struct point_light {
    bake_vec3 direction, energy;
} point_light;

struct bake_wavelet_sky {
    uint32_t size;
    dynamic_array points;
};

static point_light make_point_light(const bake_texture *cube, uint32_t face, uint32_t x, uint32_t y) {
    const uint32_t size = cube->width;
    const bake_vec3 p = get_face_direction(face, get_face_coordinate((float)x + 0.5F, size),
                                           get_face_coordinate((float)y + 0.5F, size));
    const float inverse = 1 / bake_length(p), solid_angle = 4 * inverse * inverse * inverse / (float)(size * size);
    return (point_light){bake_scale(p, inverse),
                         bake_scale(get_rgb_texels(cube)[get_cube_index(size, face, x, y)], solid_angle)};
}

static bool build_point_lights(const bake_texture *cube, dynamic_array *points) {
    const size_t count = bake_texture_texel_count(cube);
    double total = 0;
    for (size_t i = 0; i < count; i++) total += bake_sum(get_rgb_texels(cube)[i]);
    const double threshold = BRIGHTNESS_RATIO * 4 * total / (double)count * 4 * BAKE_PI / (double)count;
    const uint32_t side = cube->width / 2;
    for (uint32_t i = 0; i < count / 4; i++) {
        if (!reserve_items(points, 4, sizeof(point_light))) return false;
        point_light *quad = (point_light *)points->items + points->count, merged = {};
        for (uint32_t k = 0; k < 4; k++) {
            quad[k] = make_point_light(cube, i / side / side, i % side * 2 + k % 2, i / side % side * 2 + k / 2);
            merged.energy = bake_add(merged.energy, quad[k].energy);
            merged.direction = bake_add_scaled(merged.direction, quad[k].direction, bake_sum(quad[k].energy));
        }
        const bool is_bright = bake_sum(merged.energy) > threshold;
        if (!is_bright) *quad = (point_light){bake_normalize(merged.direction), merged.energy};
        points->count += is_bright ? 4 : bake_length(quad->direction) > 0;
    }
    return true;
}

bake_status bake_wavelet_sky_create(const bake_environment *environment, uint32_t size, const bake_run *run,
                                    bake_wavelet_sky **out, bake_error *error) {
    *out = nullptr;
    bake_texture cube;
    TRY(check_wavelet_size(size, error));
    TRY(bake_environment_to_cube(environment, OVERSAMPLING * size, run, &cube, error));
    bake_wavelet_sky *sky = calloc(1, sizeof *sky);
    if (sky && build_point_lights(&cube, &sky->points)) {
        sky->size = size;
        *out = sky;
    } else {
        bake_wavelet_sky_free(sky);
    }
    bake_texture_free(&cube);
    return *out ? BAKE_OK : set_memory_error(error);
}

void bake_wavelet_sky_free(bake_wavelet_sky *sky) {
    if (sky) free(sky->points.items);
    free(sky);
}

/* A texel has the layout of a bake_light_term's energy and moments. */
static void splat_points(const bake_wavelet_sky *sky, const bake_mat3 *rotation, bake_vec3 (*texels)[4]) {
    for (size_t i = 0; i < sky->points.count; i++) {
        const point_light *p = (const point_light *)sky->points.items + i;
        const bake_vec3 d = rotation ? bake_apply(rotation, p->direction) : p->direction;
        bake_vec3 *texel = texels[find_cube_texel(sky->size, d)];
        texel[0] = bake_add(texel[0], p->energy);
        texel[1] = bake_add_scaled(texel[1], p->energy, d.x);
        texel[2] = bake_add_scaled(texel[2], p->energy, d.y);
        texel[3] = bake_add_scaled(texel[3], p->energy, d.z);
    }
}

static void set_term(bake_light_term *terms, uint32_t index, const float *sums) {
    terms[index].index = index;
    memcpy(&terms[index].energy, sums, sizeof(bake_vec3));
    memcpy(&terms[index].moments, sums + 3, sizeof(bake_mat3));
}

static inline void store_terms(void *user, haar_support support, const float *sums) {
    for (uint32_t k = 0; k < 3; k++) set_term(user, get_first_term(support) + k, sums + (size_t)CHANNELS * k);
}

/* Returns the term's importance in the high word and its complemented index in the low word. The probability that a
 * shadow edge crosses a square is proportional to the square's side. */
static uint64_t compute_sort_key(const bake_light_term *term) {
    const bake_mat3 *m = &term->moments;
    const float magnitude = bake_sum(bake_add(bake_abs(m->x), bake_add(bake_abs(m->y), bake_abs(m->z))));
    const float importance = magnitude / sqrtf((float)get_squares_per_face(term->index));
    uint32_t bits;
    memcpy(&bits, &importance, sizeof bits);
    return (uint64_t)bits << 32 | ~term->index;
}

static int compare_keys(const void *a, const void *b) {
    return (*(const uint64_t *)a < *(const uint64_t *)b) - (*(const uint64_t *)a > *(const uint64_t *)b);
}

/* Sorts only the keys whose leading bits could put them among the `limit` largest. */
static void partial_sort(uint64_t *keys, uint32_t count, uint32_t limit) {
    constexpr int SHIFT = 52;
    constexpr int BINS = 1 << (64 - SHIFT);
    uint32_t counts[BINS] = {}, bin = BINS, kept_count = 0;
    for (uint32_t i = 0; i < count; i++) counts[keys[i] >> SHIFT]++;
    for (uint32_t above = 0; above < limit;) above += counts[--bin];
    for (uint32_t i = 0; i < count; i++)
        if (keys[i] >> SHIFT >= bin) keys[kept_count++] = keys[i];
    qsort(keys, kept_count, sizeof *keys, compare_keys);
}

bake_status bake_wavelet_light_from_sky(const bake_wavelet_sky *sky, const bake_mat3 *rotation, uint32_t term_limit,
                                        bake_wavelet_light *out, bake_error *error) {
    const uint32_t count = bake_wavelet_term_count(sky->size), kept_count = min_u32(count, term_limit);
    bake_vec3(*texels)[4] = allocate_array(count, sizeof *texels);
    bake_light_term *all_terms = allocate_array(count, sizeof *all_terms);
    uint64_t *keys = allocate_array(count, sizeof *keys);
    *out = (bake_wavelet_light){};
    if (texels && all_terms && keys) out->terms = allocate_array(kept_count, sizeof *all_terms);
    if (texels && all_terms && keys && out->terms) {
        splat_points(sky, rotation, texels);
        for (uint32_t face = 0; face < 6; face++) {
            float *values = (float *)texels[(size_t)face * count / 6];
            haar_transform(values, sky->size, CHANNELS, (haar_support){1, face, 0, 0}, store_terms, all_terms);
            set_term(all_terms, face, values);
        }
        for (uint32_t i = 0; i < count; i++) keys[i] = compute_sort_key(&all_terms[i]);
        partial_sort(keys, count, kept_count);
        for (out->size = sky->size; out->term_count < kept_count; out->term_count++)
            out->terms[out->term_count] = all_terms[~(uint32_t)keys[out->term_count]];
    }
    free(texels);
    free(all_terms);
    free(keys);
    return out->terms ? BAKE_OK : set_memory_error(error);
}

/* By Parseval's identity. */
float bake_wavelet_light_error(const bake_wavelet_light *light, uint32_t term_count) {
    double sums[2] = {0, 0};
    for (uint32_t i = 0; i < light->term_count; i++) {
        const bake_vec3 e = light->terms[i].energy;
        sums[i >= term_count] +=
            ((double)e.x * e.x + (double)e.y * e.y + (double)e.z * e.z) * get_squares_per_face(light->terms[i].index);
    }
    return sums[1] > 0 ? (float)sqrt(sums[1] / (sums[0] + sums[1])) : 0;
}

bake_status bake_wavelet_light_to_cube(const bake_wavelet_light *light, bake_texture *out, bake_error *error) {
    const uint32_t size = light->size;
    TRY(bake_texture_create(bake_cube_shape(size, 1), out, error));
    for (const bake_light_term *term = light->terms; term < light->terms + light->term_count; term++) {
        const uint32_t squares = get_squares_per_face(term->index), n = (uint32_t)sqrtf((float)squares),
                       side = size / n;
        const bool is_face = term->index < 6;
        const uint32_t square_index = is_face ? term->index : (term->index - 6 * squares) / 3,
                       kind = is_face ? 0 : term->index % 3 + 1;
        for (uint32_t i = 0; i < side * side; i++) {
            const uint32_t halves = (uint32_t)(2 * (i % side) >= side) | (uint32_t)(2 * (i / side) >= side) << 1;
            bake_vec3 *texel =
                &get_rgb_texels(out)[get_cube_index(size, square_index / squares, square_index % n * side + i % side,
                                                    square_index / n % n * side + i / side)];
            *texel = bake_add_scaled(*texel, term->energy,
                                     (__builtin_parity(halves & kind) ? -1.0F : 1.0F) * (float)squares);
        }
    }
    for (size_t i = 0; i < bake_texture_texel_count(out); i++) {
        const float length = bake_length(get_cube_texel_direction(size, i));
        get_rgb_texels(out)[i] =
            bake_scale(bake_max(get_rgb_texels(out)[i], bake_v3(0, 0, 0)), length * length * length / 4);
    }
    return BAKE_OK;
}
