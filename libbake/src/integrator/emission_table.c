#include "integrator/emission_table.h"

#include "core/memory.h"
#include "math/scalar.h"

constexpr uint32_t MAX_CELLS_PER_AXIS = 512;
constexpr float FIXED_POINT_ONE = 65536;
constexpr float MAX_STRIP_COUNT = 8;

/* Inclusive indices along one axis. */
typedef struct cell_interval {
    uint32_t first, last;
} cell_interval;

bool build_emission_table(const bake_bitmap *bitmap, const srgb_table *srgb, emission_table *out) {
    uint32_t shift = 0, decoded[256];
    while (divide_round_up(max_u32(bitmap->width, bitmap->height), 1U << shift) > MAX_CELLS_PER_AXIS) shift++;
    const uint32_t column_count = divide_round_up(bitmap->width, 1U << shift) + 1,
                   row_count = divide_round_up(bitmap->height, 1U << shift) + 1;
    uint64_t *sums = allocate_array((size_t)column_count * row_count, sizeof *sums);
    *out = (emission_table){bitmap, shift, column_count, sums};
    if (!sums) return false;
    for (int i = 0; i < 256; i++) decoded[i] = (uint32_t)ceilf(srgb->linear[i] * FIXED_POINT_ONE);
    const uint8_t *texel = bitmap->texels;
    for (uint32_t y = 0; y < bitmap->height; y++) {
        uint64_t *row = sums + (size_t)((y >> shift) + 1) * column_count + 1, row_sum = 0;
        for (uint32_t column = 0, x = 0; x < bitmap->width; column++) {
            for (const uint32_t end = min_u32((column + 1) << shift, bitmap->width); x < end; x++, texel += 4)
                row_sum += decoded[texel[0]] + decoded[texel[1]] + decoded[texel[2]];
            row[column] += row_sum;
        }
    }
    for (size_t i = column_count; i < (size_t)column_count * row_count; i++) sums[i] += sums[i - column_count];
    return true;
}

/* Finds the texels that bilinear filtering reads at the coordinates in [low, high], in units of texels. Returns the
 * number of intervals. */
static int find_wrapped_intervals(float low, float high, uint32_t size, bake_wrap mode, cell_interval out[2]) {
    const float margin = 0.5F + 1e-6F * bake_maxf(fabsf(low), fabsf(high)); /* With the rounding error of the UVs. */
    const int64_t first = (int64_t)floorf(bake_clampf(low - margin, -1e9F, 1e9F)),
                  last = (int64_t)floorf(bake_clampf(high + margin, -1e9F, 1e9F)), length = last - first;
    const uint32_t a = (uint32_t)wrap_texel(first, size, mode), b = (uint32_t)wrap_texel(last, size, mode);
    out[0] = (cell_interval){min_u32(a, b), max_u32(a, b)};
    if (mode == BAKE_WRAP_CLAMP) return 1;
    if (length < 0 || length >= size) {
        out[0] = (cell_interval){0, size - 1};
    } else if (mode == BAKE_WRAP_REPEAT && a > b) {
        out[0] = (cell_interval){0, b};
        out[1] = (cell_interval){a, size - 1};
        return 2;
    } else if (mode == BAKE_WRAP_MIRROR && out[0].last - out[0].first != length) {
        /* The interval is reflected at one of the edges. */
        out[0] = a + b + 1 == length ? (cell_interval){0, out[0].last} : (cell_interval){out[0].first, size - 1};
    }
    return 1;
}

/* Returns the mean over the cells that a rectangle overlaps. */
static float compute_rectangle_mean(const emission_table *table, const bake_map *map, bake_uv low, bake_uv high) {
    const uint32_t width = table->bitmap->width, height = table->bitmap->height, shift = table->cell_size_log2;
    cell_interval columns[2], rows[2];
    const int column_interval_count = find_wrapped_intervals(low.u, high.u, width, map->wrap_u, columns),
              row_interval_count = find_wrapped_intervals(low.v, high.v, height, map->wrap_v, rows);
    uint64_t sum = 0, texel_count = 0;
    for (int i = 0; i < row_interval_count; i++)
        for (int j = 0; j < column_interval_count; j++) {
            const uint32_t left = columns[j].first >> shift, right = (columns[j].last >> shift) + 1,
                           top = rows[i].first >> shift, bottom = (rows[i].last >> shift) + 1;
            const uint64_t *top_sums = table->sums + (size_t)top * table->column_count,
                           *bottom_sums = table->sums + (size_t)bottom * table->column_count;
            sum += bottom_sums[right] - bottom_sums[left] - top_sums[right] + top_sums[left];
            texel_count += (uint64_t)(min_u32(right << shift, width) - (left << shift)) *
                           (min_u32(bottom << shift, height) - (top << shift));
        }
    return (float)sum / (3 * FIXED_POINT_ONE * (float)texel_count);
}

/* Sets the u of `low` and `high` to the triangle's extent between their v. */
static void clip_triangle_to_strip(const bake_uv corners[3], bake_uv *low, bake_uv *high) {
    low->u = INFINITY;
    high->u = -INFINITY;
    for (int i = 0; i < 3; i++) {
        const bake_uv a = corners[i], b = corners[(i + 1) % 3];
        if (bake_maxf(a.v, b.v) < low->v || bake_minf(a.v, b.v) > high->v) continue;
        for (int end = 0; end < 2; end++) {
            const float t = a.v == b.v ? (float)end : bake_clampf(((end ? high->v : low->v) - a.v) / (b.v - a.v), 0, 1);
            low->u = bake_minf(low->u, a.u + t * (b.u - a.u));
            high->u = bake_maxf(high->u, a.u + t * (b.u - a.u));
        }
    }
}

/* Covers the triangle with horizontal strips, and weights each by its width. */
float estimate_mean_emission(const emission_table *table, const bake_mesh *mesh, uint32_t triangle) {
    const bake_map *map = &mesh->material.emissive;
    bake_uv corners[3];
    float top = INFINITY, bottom = -INFINITY;
    for (int i = 0; i < 3; i++) {
        const bake_uv uv =
            interpolate_uv(map, &(material_point){mesh, nullptr, triangle, (float)(i == 1), (float)(i == 2)});
        corners[i] = (bake_uv){bake_clampf(uv.u * (float)table->bitmap->width, -1e9F, 1e9F),
                               bake_clampf(uv.v * (float)table->bitmap->height, -1e9F, 1e9F)};
        top = bake_minf(top, corners[i].v);
        bottom = bake_maxf(bottom, corners[i].v);
    }
    const int strip_count = (int)bake_clampf((bottom - top) / (float)(2U << table->cell_size_log2), 1, MAX_STRIP_COUNT);
    float weighted_sum = 0, weight_sum = 0;
    bake_uv low = {}, high = {0, top};
    for (int strip = 1; strip <= strip_count; strip++) {
        low.v = high.v;
        high.v = strip == strip_count ? bottom : top + (bottom - top) * (float)strip / (float)strip_count;
        clip_triangle_to_strip(corners, &low, &high);
        const float weight = high.u - low.u + 1;
        weighted_sum += weight * compute_rectangle_mean(table, map, low, high);
        weight_sum += weight;
    }
    return weighted_sum / weight_sum;
}
