/* Clamps highlights to a pixel format's range while conserving their energy. */
#include <bake/cube.h>

#include "core/status.h"
#include "texture/cube.h"

#include <stdlib.h>

typedef struct flood_fill {
    bake_vec3 *texels;
    uint32_t size;
    float limit;
    uint8_t *queued;
    uint32_t *queue;
    size_t count;
} flood_fill;

/* Up to a constant factor. */
static double get_solid_angle(uint32_t size, size_t index) {
    const double length = bake_length(get_cube_texel_direction(size, index));
    return 1 / (length * length * length);
}

static void enqueue_neighbors(flood_fill *flood, size_t index, bool include_diagonals, bool only_bright) {
    const size_t row = index / flood->size;
    for (int32_t step = 0; step < 9; step++) {
        if (!include_diagonals && step % 2 == 0) continue;
        const size_t next = get_seamless_cube_index(flood->size, (uint32_t)(row / flood->size),
                                                    (int32_t)(index % flood->size) + step % 3 - 1,
                                                    (int32_t)(row % flood->size) + step / 3 - 1);
        if (flood->queued[next] || (only_bright && bake_largest(flood->texels[next]) <= flood->limit)) continue;
        flood->queued[next] = 1;
        flood->queue[flood->count++] = (uint32_t)next;
    }
}

/* Returns the multiple of `excess` that a texel can absorb. One factor for all channels preserves the hue. */
static double get_headroom(const flood_fill *flood, size_t index, const double excess[3]) {
    const float *texel = (const float *)&flood->texels[index];
    double headroom = INFINITY;
    for (int c = 0; c < 3; c++)
        if (excess[c] > 0) headroom = fmin(headroom, fmax(flood->limit - texel[c], 0) / excess[c]);
    return headroom;
}

/* Clamps the connected texels above the limit around `start`, and distributes the excess over rings around them.
 * Returns false if the level cannot absorb it. */
static bool spread_highlight(flood_fill *flood, size_t start) {
    double excess[3] = {0, 0, 0};
    flood->queue[0] = (uint32_t)start;
    flood->queued[start] = 1;
    flood->count = 1;
    for (size_t i = 0; i < flood->count; i++) {
        float *texel = (float *)&flood->texels[flood->queue[i]];
        const double scale = (double)flood->limit / bake_largest(flood->texels[flood->queue[i]]);
        for (int c = 0; c < 3; c++) {
            excess[c] += texel[c] * (1 - scale) * get_solid_angle(flood->size, flood->queue[i]);
            texel[c] = bake_minf((float)(texel[c] * scale), flood->limit);
        }
        enqueue_neighbors(flood, flood->queue[i], true, true);
    }
    double remaining = 1;
    /* Every other ring includes diagonal neighbors, which makes the rings octagonal. */
    for (size_t inner = 0, ring = 0; remaining > 0 && inner < flood->count; ring++) {
        const size_t first = flood->count;
        for (; inner < first; inner++) enqueue_neighbors(flood, flood->queue[inner], ring % 2, false);
        double headroom = 0;
        for (size_t i = first; i < flood->count; i++)
            headroom += get_headroom(flood, flood->queue[i], excess) * get_solid_angle(flood->size, flood->queue[i]);
        const double fill_fraction = headroom > remaining ? remaining / headroom : 1;
        for (size_t i = first; i < flood->count; i++) {
            float *texel = (float *)&flood->texels[flood->queue[i]];
            const double fraction = fill_fraction * get_headroom(flood, flood->queue[i], excess);
            for (int c = 0; c < 3 && fraction > 0; c++)
                if (excess[c] > 0) texel[c] = bake_minf((float)(texel[c] + fraction * excess[c]), flood->limit);
        }
        remaining -= headroom;
    }
    for (size_t i = 0; i < flood->count; i++) flood->queued[flood->queue[i]] = 0;
    return remaining <= 0;
}

bake_status bake_cube_spread_highlights(bake_texture *cube, float limit, bake_error *error) {
    const size_t max_texel_count = (size_t)6 * cube->width * cube->width;
    /* calloc avoids huge pages, so only the few pages that a flood fill touches are committed. */
    flood_fill flood = {
        .limit = limit, .queued = calloc(max_texel_count, 1), .queue = calloc(max_texel_count, sizeof(uint32_t))};
    bake_status status = flood.queued && flood.queue ? BAKE_OK : set_memory_error(error);
    for (uint32_t i = 0; i < cube->level_count && status == BAKE_OK; i++) {
        const bake_texture level = bake_texture_level(cube, i);
        const size_t count = bake_texture_texel_count(&level);
        flood.texels = get_rgb_texels(&level);
        flood.size = level.width;
        for (size_t texel = 0; texel < count && status == BAKE_OK; texel++)
            if (bake_largest(flood.texels[texel]) > limit && !spread_highlight(&flood, texel))
                status =
                    set_error(error, BAKE_ERROR_DATA,
                              "the environment's mean radiance in level %u exceeds the limit of %g", i, (double)limit);
    }
    free(flood.queued);
    free(flood.queue);
    return status;
}
