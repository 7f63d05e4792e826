/* A pixel is a weighted sum of independent rounds. Stopping when a mean looks converged would bias it, because a mean
 * that has missed its rare bright paths also looks converged. Here each round's size and weight are therefore fixed
 * before it is traced, from earlier rounds alone, and the weights sum to 1. The expected value is then exact, however
 * wrong the estimates are.
 *
 * A round is two independent halves, whose difference estimates its variance. That estimate has one degree of freedom,
 * so rounds are planned with its mean over neighboring pixels. */
#include "bakers/render/tile_sampler.h"

#include "math/sampling.h"
#include "math/scalar.h"

constexpr uint32_t ADAPTIVE_TILE_SIZE = 8;
constexpr uint32_t MAX_TILE_PATH_COUNT = 16384; /* With a fixed sample_count. */
constexpr uint32_t POOL_SIZE = 5;
constexpr uint32_t MAX_GROWTH = 16;     /* A variance is extrapolated to a round at most this many times larger. */
constexpr uint32_t PILOT_DIVISOR = 8;   /* A round that is not the last takes this fraction of the remaining paths. */
constexpr float VARIANCE_MARGIN = 1.2F; /* The last round aims below the target variance by this factor. */

typedef struct pixel_state {
    bake_vec3 color, sample_sum;
    uint32_t sample_count, round_size;
    float round_weight, remaining_weight;
    /* Variances are relative to the pixel's squared radiance. */
    float variance, pooled_variance; /* Of `color`. */
    float path_variance;             /* The last round's pooled variance times its size. */
} pixel_state;

uint32_t choose_tile_size(const sample_budget *budget) {
    if (!budget->sample_count) return ADAPTIVE_TILE_SIZE;
    uint32_t size = MAX_TILE_SIZE;
    while (size > 1 && budget->sample_count > MAX_TILE_PATH_COUNT / (size * size)) size /= 2;
    return size;
}

/* Sets round_size, which is 0 for a finished pixel, and round_weight. */
static void plan_round(const sample_budget *budget, pixel_state *pixel) {
    const uint32_t step = budget->min_round_size;
    uint32_t required = 0, size = 0; /* The paths that would finish the pixel, and those of this round. */
    if (pixel->remaining_weight == 0) {
        pixel->round_size = 0;
        return;
    }
    if (budget->sample_count) {
        size = required = budget->sample_count;
    } else if (pixel->sample_count == 0) {
        required = budget->max_sample_count;
        size = required < 2 * step ? required : step;
    } else {
        /* If earlier rounds had too much weight, this one still gets a share of the target variance. */
        const float target = budget->noise * budget->noise / VARIANCE_MARGIN,
                    allowed = bake_maxf(target - pixel->pooled_variance, target * pixel->remaining_weight / 2),
                    estimate = pixel->remaining_weight * pixel->remaining_weight * pixel->path_variance / allowed;
        const uint32_t limit = budget->max_sample_count - pixel->sample_count,
                       size_limit = MAX_GROWTH * pixel->round_size;
        required = min_u32(step * (uint32_t)ceilf(bake_clampf(estimate, 1, (float)limit) / (float)step), limit);
        size = required <= size_limit ? required : min_u32(required / PILOT_DIVISOR / step * step, size_limit);
    }
    pixel->round_size = size;
    pixel->round_weight = pixel->remaining_weight * ((float)size / (float)required);
}

/* Returns |difference|^2 / |reference|^2 at any magnitude, or 0 if `reference` is black. */
static float compute_squared_ratio(bake_vec3 difference, bake_vec3 reference) {
    const float scale = 1 / bake_largest(reference);
    if (!(scale > 0 && scale < INFINITY)) return 0;
    difference = bake_scale(difference, scale);
    reference = bake_scale(reference, scale);
    return bake_dot(difference, difference) / bake_dot(reference, reference);
}

/* Adds a round to the pixel's color, and returns an estimate of the relative variance of one of its paths. */
static float add_round(pixel_state *pixel, const bake_vec3 sums[2], const uint32_t counts[2]) {
    const bake_vec3 sum = bake_add(sums[0], sums[1]);
    pixel->color = bake_add_scaled(pixel->color, sum, pixel->round_weight / (float)pixel->round_size);
    pixel->remaining_weight -= pixel->round_weight;
    pixel->sample_sum = bake_add(pixel->sample_sum, sum);
    pixel->sample_count += pixel->round_size;
    if (counts[1] == 0) return 0;
    const bake_vec3 difference =
        bake_add_scaled(bake_scale(sums[0], 1 / (float)counts[0]), sums[1], -1 / (float)counts[1]);
    return compute_squared_ratio(difference, bake_scale(pixel->sample_sum, 1 / (float)pixel->sample_count)) *
           (float)counts[0] * (float)counts[1] / (float)pixel->round_size;
}

/* Returns the first coordinate of the window around `center`, shifted to lie within [0, size). */
static uint32_t get_window_start(uint32_t center, uint32_t size) {
    return min_u32(center - min_u32(center, POOL_SIZE / 2), size - min_u32(size, POOL_SIZE));
}

/* Averages over the pixels near `index` that took part in the round. */
static float pool_variances(const tile_request *tile, const pixel_state *pixels, const float *variances,
                            uint32_t index) {
    const uint32_t left = get_window_start(index % tile->width, tile->width),
                   top = get_window_start(index / tile->width, tile->height);
    float sum = 0, count = 0;
    for (uint32_t y = top; y < min_u32(top + POOL_SIZE, tile->height); y++) {
        for (uint32_t x = left; x < min_u32(left + POOL_SIZE, tile->width); x++) {
            sum += variances[y * tile->width + x];
            count += (float)(pixels[y * tile->width + x].round_size > 0);
        }
    }
    return sum / count;
}

/* Returns false if all pixels are finished. */
static bool run_round(const tile_request *tile, const sample_budget *budget, uint32_t round, pixel_state *pixels) {
    const uint32_t pixel_count = tile->width * tile->height;
    uint32_t counts[2][MAX_TILE_PIXEL_COUNT];
    bool is_active = false;
    for (uint32_t i = 0; i < pixel_count; i++) {
        plan_round(budget, &pixels[i]);
        counts[1][i] = pixels[i].round_size / 2;
        counts[0][i] = pixels[i].round_size - counts[1][i];
        is_active |= pixels[i].round_size > 0;
    }
    if (!is_active) return false;
    bake_vec3 sums[2][MAX_TILE_PIXEL_COUNT];
    for (uint32_t half = 0; half < 2; half++)
        tile->trace(tile->user, counts[half], hash_pair(tile->seed, 2 * round + half), sums[half]);
    float variances[MAX_TILE_PIXEL_COUNT] = {};
    for (uint32_t i = 0; i < pixel_count; i++)
        if (pixels[i].round_size)
            variances[i] =
                add_round(&pixels[i], (bake_vec3[]){sums[0][i], sums[1][i]}, (uint32_t[]){counts[0][i], counts[1][i]});
    for (uint32_t i = 0; i < pixel_count; i++) {
        pixel_state *pixel = &pixels[i];
        if (!pixel->round_size) continue;
        pixel->path_variance = pool_variances(tile, pixels, variances, i);
        const float scale = pixel->round_weight * pixel->round_weight / (float)pixel->round_size;
        pixel->variance += scale * variances[i];
        pixel->pooled_variance += scale * pixel->path_variance;
    }
    return true;
}

/* A pixel's own variance gives the right sum over the image, but is too noisy to compare with the target. So it is
 * recorded as for a fixed sample count, and the pooled variance decides whether the pixel is capped. */
static void record_pixel(const bake_run *run, const sample_budget *budget, const pixel_state *pixel) {
    if (!run || !run->noise_stats || pixel->sample_count < 2) return; /* One path gives no variance. */
    record_noise(run, &(sample_budget){.sample_count = pixel->sample_count},
                 &(convergence){.sample_count = pixel->sample_count, .variance = pixel->variance}, 1);
    if (!budget->sample_count && pixel->sample_count == budget->max_sample_count &&
        pixel->pooled_variance > budget->noise * budget->noise)
        __atomic_fetch_add(&run->noise_stats->capped_count, 1, __ATOMIC_RELAXED);
}

void sample_tile(const tile_request *tile, const sample_budget *budget, const bake_run *run, bake_vec3 *colors) {
    const uint32_t pixel_count = tile->width * tile->height;
    pixel_state pixels[MAX_TILE_PIXEL_COUNT];
    for (uint32_t i = 0; i < pixel_count; i++) pixels[i] = (pixel_state){.remaining_weight = 1};
    for (uint32_t round = 0; run_round(tile, budget, round, pixels);) round++;
    for (uint32_t i = 0; i < pixel_count; i++) {
        colors[i] = pixels[i].color;
        record_pixel(run, budget, &pixels[i]);
    }
}
