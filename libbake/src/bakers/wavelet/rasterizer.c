#include "bakers/wavelet/rasterizer.h"

#include "bakers/wavelet/raster_kernels.h"
#include "integrator/visibility.h"
#include "math/sampling.h"
#include "math/scalar.h"
#include "texture/cube.h"

#include <string.h>

constexpr int MAX_MASK_WORDS = MAX_FACE_SIZE * MAX_FACE_SIZE / TILE_WIDTH;
constexpr int TEXELS_PER_WORD = TILE_WIDTH / SUPERSAMPLING;

/* Returns the visible sample counts of eight texels, one per byte, from their four rows of sample bits. */
static uint64_t count_samples(const uint32_t rows[SUPERSAMPLING]) {
    if ((rows[0] | rows[1] | rows[2] | rows[3]) == 0) return 0;
    if ((rows[0] & rows[1] & rows[2] & rows[3]) == UINT32_MAX) return SAMPLES_PER_TEXEL * 0x0101010101010101U;
    uint64_t total = 0;
    for (int half = 0; half < 2; half++) {
        uint64_t bits = rows[half] | (uint64_t)rows[2 + half] << 32;
        bits -= bits >> 1 & 0x5555555555555555U;
        bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
        uint64_t nibbles = (uint32_t)(bits + (bits >> 32));
        nibbles = (nibbles | nibbles << 16) & 0x0000ffff0000ffffU;
        nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ffU;
        total += (nibbles | nibbles << 4) & 0x0f0f0f0f0f0f0f0fU;
    }
    return total;
}

static void count_texels(const face_view *view, uint8_t *coverage) {
    const size_t size = view->size / SUPERSAMPLING;
    const uint32_t *words = view->visible;
    for (size_t x = 0; x < size; x += TEXELS_PER_WORD)
        for (size_t y = 0; y < size; y++, words += SUPERSAMPLING) {
            const uint64_t counts = count_samples(words);
            memcpy(coverage + y * size + x, &counts, sizeof counts);
        }
}

constexpr int RAYS_PER_TEXEL = 2;
constexpr int RAY_BATCH_SIZE = TRANSMITTANCE_BATCH_SIZE;

/* Rays for texels behind translucent occluders, through up to RAYS_PER_TEXEL of the samples that no opaque occluder
 * covers. */
typedef struct transmittance_batch {
    ray rays[RAY_BATCH_SIZE];
    uint32_t texels[RAY_BATCH_SIZE];
    float sample_counts[RAY_BATCH_SIZE]; /* The number of samples that each ray represents. */
    size_t count;
} transmittance_batch;

static void trace_batch(const visibility_rasterizer *rasterizer, const face_view *view, transmittance_batch *batch,
                        uint8_t *coverage, bake_vec3 *tint_cube) {
    bake_vec3 transmittances[RAY_BATCH_SIZE];
    trace_transmittance(rasterizer->scene, batch->rays, batch->count, transmittances);
    float carry = 0.5F; /* Error diffusion: each ray's rounding error is carried to the next. */
    for (size_t i = 0; i < batch->count; i++) {
        const float gray = -bake_largest(bake_scale(transmittances[i], -1)),
                    rounded = floorf(carry += gray * batch->sample_counts[i]);
        coverage[batch->texels[i]] = (uint8_t)(coverage[batch->texels[i]] + (uint8_t)rounded);
        carry -= rounded;
        if (!tint_cube) continue;
        const bake_vec3 direction = batch->rays[i].direction;
        const float samples_per_axis =
            (float)(view->size / BOUNCE_SIZE); /* NOLINT(bugprone-integer-division): exact. */
        bake_vec3 *texel = &tint_cube[find_cube_texel(BOUNCE_SIZE, direction)];
        *texel = bake_add_scaled(*texel, bake_sub(transmittances[i], bake_v3(gray, gray, gray)),
                                 bake_dot(direction, view->normal) * batch->sample_counts[i] /
                                     (samples_per_axis * samples_per_axis));
    }
    batch->count = 0;
}

static void add_translucent_coverage(const visibility_rasterizer *rasterizer, const face_view *view,
                                     const uint32_t *opaque_mask, uint8_t *coverage, bake_vec3 *tint_cube) {
    const uint32_t size = view->size / SUPERSAMPLING;
    transmittance_batch batch = {};
    for (uint32_t x = 0; x < size; x++)
        for (uint32_t y = 0; y < size; y++) {
            const size_t word = (size_t)(x / TEXELS_PER_WORD) * view->size + (size_t)y * SUPERSAMPLING;
            uint32_t samples[SAMPLES_PER_TEXEL], count = 0, translucent_bits = 0;
            for (uint32_t row = 0; row < SUPERSAMPLING; row++)
                translucent_bits |=
                    ((opaque_mask[word + row] ^ view->visible[word + row]) >> x % TEXELS_PER_WORD * SUPERSAMPLING & 15)
                    << 4 * row;
            for (; translucent_bits; translucent_bits &= translucent_bits - 1)
                samples[count++] = (uint32_t)__builtin_ctz(translucent_bits);
            const uint32_t ray_count = min_u32(count, RAYS_PER_TEXEL);
            for (uint32_t i = 0; i < ray_count; i++) {
                /* Sample positions are random per texel, so that thin cut-outs do not alias. */
                const uint32_t sample = samples[(i * count + hash_pair(y * size + x, i) % count) / ray_count];
                const uint32_t column = SUPERSAMPLING * x + sample % 4, row = SUPERSAMPLING * y + sample / 4;
                const bake_vec3 local = {get_face_coordinate((float)column + 0.5F, view->size),
                                         get_face_coordinate((float)row + 0.5F, view->size), 1};
                batch.rays[batch.count] = make_ray(view->origin, bake_normalize(bake_apply(&view->axes, local)));
                batch.texels[batch.count] = y * size + x;
                batch.sample_counts[batch.count++] = (float)count / (float)ray_count;
            }
            if (batch.count > RAY_BATCH_SIZE - RAYS_PER_TEXEL)
                trace_batch(rasterizer, view, &batch, coverage, tint_cube);
        }
    trace_batch(rasterizer, view, &batch, coverage, tint_cube);
}

bool rasterize_visibility(const visibility_rasterizer *rasterizer, const ray *normal_ray, uint32_t size, uint32_t face,
                          uint8_t *coverage, bake_vec3 *tint_cube) {
    alignas(64) uint32_t visible[MAX_MASK_WORDS], opaque_mask[MAX_MASK_WORDS];
    const face_view view = {normal_ray->origin, normal_ray->direction, *get_face_axes(face), SUPERSAMPLING * size,
                            visible};
    if (bake_dot(view.normal, view.axes.z) + fabsf(bake_dot(view.normal, view.axes.x)) +
            fabsf(bake_dot(view.normal, view.axes.y)) <=
        0)
        return false;
    get_raster_kernels(rasterizer->simd)->init_visibility(&view);
    get_raster_kernels(rasterizer->simd)->rasterize_occluders(&view, rasterizer->occluders.opaque);
    if (rasterizer->occluders.translucent) memcpy(opaque_mask, visible, (size_t)view.size * view.size / 8);
    get_raster_kernels(rasterizer->simd)->rasterize_occluders(&view, rasterizer->occluders.translucent);
    count_texels(&view, coverage);
    if (rasterizer->occluders.translucent)
        add_translucent_coverage(rasterizer, &view, opaque_mask, coverage, tint_cube);
    return true;
}
