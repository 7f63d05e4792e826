/* Coordinate ascent from the densest cluster of gain. With two axes fixed, the best interval on the third is a maximum
 * subarray (Kadane). */
#include "bakers/probes/box_search.h"

#include "math/sampling.h"

constexpr int CLUSTER_SIZE = 8; /* In cells. */
constexpr int CLUSTER_TABLE_SIZE = 4096;
constexpr int BIN_COUNT = 512;
constexpr int ROUND_COUNT = 3;
constexpr uint32_t MIN_SAMPLE_COUNT = 8; /* Fewer would fit a grid to the pilot's noise. */
constexpr float MIN_EXTENT = 3;          /* In cells. A thinner grid may have no probes on one side of a wall. */
constexpr float GRID_OVERHEAD = 256;     /* In probes; favors few grids. */

typedef struct search_box {
    float low[3], high[3];
} search_box;

static float get_cluster_coordinate(const gain_sample *sample, uint32_t axis, float spacing) {
    return floorf(sample->position[axis] / (CLUSTER_SIZE * spacing));
}

static search_box find_densest_cluster(const gain_sample *samples, uint32_t count, float spacing) {
    float gains[CLUSTER_TABLE_SIZE] = {}, max_gain = 0;
    uint32_t best = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t hash = 0;
        for (uint32_t axis = 0; axis < 3; axis++)
            hash = hash * 1021 + (uint32_t)(int64_t)get_cluster_coordinate(&samples[i], axis, spacing);
        const float gain = gains[hash_pair(0, hash) % CLUSTER_TABLE_SIZE] += samples[i].gain;
        best = gain > max_gain ? i : best;
        max_gain = bake_maxf(gain, max_gain);
    }
    search_box box;
    for (uint32_t axis = 0; axis < 3; axis++) {
        box.low[axis] = get_cluster_coordinate(&samples[best], axis, spacing) * CLUSTER_SIZE * spacing;
        box.high[axis] = box.low[axis] + CLUSTER_SIZE * spacing;
    }
    return box;
}

static bool is_in_interval(const search_box *box, const gain_sample *sample, uint32_t axis) {
    return (sample->position[axis] >= box->low[axis]) & (sample->position[axis] <= box->high[axis]);
}

static float count_cells(float extent, float spacing) {
    return bake_maxf(extent / spacing, MIN_EXTENT) + 2 * GRID_PADDING;
}

static void optimize_interval(const gain_sample *samples, uint32_t count, float spacing, float probe_cost,
                              uint32_t axis, search_box *box) {
    const uint32_t second = (axis + 1) % 3, third = (axis + 2) % 3;
    const float start = (box->low[axis] + box->high[axis] - BIN_COUNT * spacing) / 2, inverse_spacing = 1 / spacing,
                bin_cost = probe_cost * count_cells(box->high[second] - box->low[second], spacing) *
                           count_cells(box->high[third] - box->low[third], spacing);
    float gains[BIN_COUNT + 2] = {}; /* The first and the last collect what is out of range. */
    for (uint32_t i = 0; i < count; i++) {
        const float bin = bake_clampf((samples[i].position[axis] - start) * inverse_spacing + 1, 0, BIN_COUNT + 1);
        const bool is_inside = is_in_interval(box, &samples[i], second) && is_in_interval(box, &samples[i], third);
        gains[(uint32_t)bin] += samples[i].gain * (float)is_inside;
    }
    float sum = 0, max_sum = -INFINITY;
    for (uint32_t bin = 0, first = 0; bin < BIN_COUNT; bin++) {
        if (sum <= 0) first = bin;
        sum = bake_maxf(sum, 0) + gains[bin + 1] - bin_cost;
        if (sum <= max_sum) continue;
        max_sum = sum;
        box->low[axis] = start + (float)first * spacing;
        box->high[axis] = start + (float)(bin + 1) * spacing;
    }
}

grid_candidate search_grid_box(const gain_sample *samples, uint32_t count, float spacing, float probe_cost) {
    if (count < MIN_SAMPLE_COUNT) return (grid_candidate){};
    search_box box = find_densest_cluster(samples, count, spacing);
    for (uint32_t step = 0; step < 3 * ROUND_COUNT; step++)
        optimize_interval(samples, count, spacing, probe_cost, (step + 1) % 3, &box);
    grid_candidate result = {bake_box_empty(), spacing, 0};
    uint32_t inside_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const gain_sample *sample = &samples[i];
        if (!(is_in_interval(&box, sample, 0) && is_in_interval(&box, sample, 1) && is_in_interval(&box, sample, 2)))
            continue;
        result.box = bake_box_with(result.box, bake_v3(sample->position[0], sample->position[1], sample->position[2]));
        result.net_gain += sample->gain;
        inside_count++;
    }
    const bake_vec3 extents = bake_sub(result.box.high, result.box.low);
    const bake_vec3 center = bake_box_center(result.box),
                    margin = bake_scale(bake_v3(1, 1, 1), MIN_EXTENT * spacing / 2);
    result.box = bake_box_union(result.box, (bake_box){bake_sub(center, margin), bake_add(center, margin)});
    result.net_gain -= probe_cost * (GRID_OVERHEAD + count_cells(extents.x, spacing) * count_cells(extents.y, spacing) *
                                                         count_cells(extents.z, spacing));
    return inside_count >= MIN_SAMPLE_COUNT && result.net_gain > 0 ? result : (grid_candidate){};
}
