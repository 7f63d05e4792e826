/* A plane map stores, for each direction, the plane dot(m, p) = 1 of the surface that the probe sees there.
 *
 * Unlike a distance, a plane is exact between the texels, also at a grazing angle and up to a corner. The depth map
 * (Majercik et al. 2019) is resampled from the planes, for shaders that read only that. */
#include "bakers/probes/visibility_map.h"

#include "bakers/probes/fixed_rays.h"
#include "bakers/probes/grid.h"
#include "raytrace/proximity.h"

static_assert(BAKE_PLANE_SIDE % 4 == 0 && PLANE_TEXEL_COUNT <= MAX_FIXED_RAYS);

constexpr float MIN_PLANE_DISTANCE = 1.0F / 4096; /* In cell diagonals; keeps m within the range of half floats. */
constexpr float REACH = 1.15F;                    /* Of the rays, in cells from the cell's center on each axis. */

static uint32_t get_ray_index(uint32_t texel) {
    const uint32_t x = texel % BAKE_PLANE_SIDE, y = texel / BAKE_PLANE_SIDE;
    return (y / 4 * (BAKE_PLANE_SIDE / 4) + x / 4) * 16 + y % 4 * 4 + x % 4;
}

void init_visibility_tables(visibility_tables *tables) {
    for (uint32_t row = 0; row < BAKE_PLANE_TILE; row++)
        for (uint32_t column = 0; column < BAKE_PLANE_TILE; column++)
            tables->tile_rays[row][column] = (uint8_t)get_ray_index(get_source_texel(BAKE_PLANE_SIDE, column, row));
    for (uint32_t texel = 0; texel < PLANE_TEXEL_COUNT; texel++)
        tables->directions[get_ray_index(texel)] =
            get_texel_direction(BAKE_PLANE_SIDE, texel % BAKE_PLANE_SIDE, texel / BAKE_PLANE_SIDE);
    for (uint32_t i = 0; i < DEPTH_TILE_TEXEL_COUNT; i++) {
        const uint32_t texel = get_source_texel(BAKE_DEPTH_SIDE, i % BAKE_DEPTH_TILE, i / BAKE_DEPTH_TILE);
        tables->depth_directions[i] =
            get_texel_direction(BAKE_DEPTH_SIDE, texel % BAKE_DEPTH_SIDE, texel / BAKE_DEPTH_SIDE);
        tables->depth_taps[i] = get_tile_taps(BAKE_PLANE_SIDE, tables->depth_directions[i]);
    }
}

/* Returns the box of the points that interpolate the probe, relative to it. Lookups extend a cell beyond the grid. */
static bake_box get_reach(const probe_grid *grid, uint32_t probe, bake_vec3 offset) {
    float cells[6];
    for (uint32_t direction = 0; direction < 6; direction++)
        cells[direction] = get_neighbor(grid, probe, direction) == probe ? REACH + 0.5F : REACH;
    return (bake_box){bake_sub(bake_mul(grid->cell_size, bake_v3(-cells[0], -cells[2], -cells[4])), offset),
                      bake_sub(bake_mul(grid->cell_size, bake_v3(cells[1], cells[3], cells[5])), offset)};
}

typedef struct plane_map {
    bake_vec3 planes[PLANE_TEXEL_COUNT]; /* For each ray. Not written if hit_count is 0. */
    uint32_t hit_count, back_face_count;
} plane_map;

static void trace_planes(const traced_scene *scene, const visibility_tables *tables, const bake_probes *probes,
                         uint32_t probe, plane_map *map) {
    map->hit_count = map->back_face_count = 0;
    const probe_grid grid = find_probe_grid(probes, probe);
    const float scale = get_tracer_scale(scene->tracer), diagonal = bake_length(bake_scale(grid.cell_size, scale));
    const bake_vec3 offset = *bake_probe_offset(probes, probe),
                    origin = transform_to_tracer_space(
                        scene->tracer, bake_add(get_cell_center(&grid, get_probe_cell(&grid, probe)), offset));
    const bake_box reach = get_reach(&grid, probe, offset);
    const bake_vec3 low = bake_scale(reach.low, scale), high = bake_scale(reach.high, scale);
    if (!may_have_geometry_within(scene->tracer, bake_add_scaled(origin, bake_add(low, high), 0.5F),
                                  bake_length(bake_sub(high, low)) / 2))
        return;
    ray rays[PLANE_TEXEL_COUNT];
    ray_hit hits[PLANE_TEXEL_COUNT];
    for (uint32_t i = 0; i < PLANE_TEXEL_COUNT; i++) {
        const bake_vec3 direction = tables->directions[i];
        const float exit =
            get_min_component(bake_max(divide_components(low, direction), divide_components(high, direction)));
        rays[i] = (ray){origin, direction, 0, exit};
    }
    trace_fixed_rays(scene, rays, PLANE_TEXEL_COUNT, true, false, probe, hits);
    const ray_hit *previous = nullptr;
    bake_vec3 plane = {};
    bool is_back_face = false;
    for (uint32_t i = 0; i < PLANE_TEXEL_COUNT; i++) {
        map->planes[i] = (bake_vec3){};
        if (!hits[i].found) continue;
        if (!previous || previous->instance != hits[i].instance || previous->triangle != hits[i].triangle) {
            const bake_vec3 normal = get_geometric_normal(scene->tracer, &hits[i]);
            const float cosine = bake_dot(normal, tables->directions[i]);
            is_back_face = cosine > 0;
            plane = bake_scale(normal, (is_back_face ? 1.0F : -1.0F) /
                                           bake_maxf(hits[i].distance / diagonal * fabsf(cosine), MIN_PLANE_DISTANCE));
        }
        previous = &hits[i];
        map->planes[i] = plane;
        map->hit_count++;
        map->back_face_count += is_back_face;
    }
}

/* `plane_tile` is nullptr if the map is empty. */
static void resample_depths(const visibility_tables *tables, const bake_probes *probes, uint32_t probe,
                            const float *plane_tile) {
    float *tile = get_tile(&probes->depths, BAKE_DEPTH_SIDE, probes->columns, probe);
    for (uint32_t row = 0, i = 0; row < BAKE_DEPTH_TILE; row++)
        for (uint32_t column = 0; column < BAKE_DEPTH_TILE; column++, i++) {
            float plane[3] = {};
            if (plane_tile) sample_tile(plane_tile, probes->planes.width, 3, tables->depth_taps[i], plane);
            const float depth =
                1 / bake_maxf(bake_dot(bake_v3(plane[0], plane[1], plane[2]), tables->depth_directions[i]),
                              1 / DEPTH_RANGE);
            float *texel = tile + ((size_t)row * probes->depths.width + column) * 2;
            texel[0] = depth;
            texel[1] = depth * depth;
        }
}

bool trace_visibility_maps(const traced_scene *scene, const visibility_tables *tables, const bake_probes *probes,
                           uint32_t probe) {
    plane_map map;
    trace_planes(scene, tables, probes, probe, &map);
    float *tile = map.hit_count ? get_tile(&probes->planes, BAKE_PLANE_SIDE, probes->columns, probe) : nullptr;
    for (size_t row = 0; row < BAKE_PLANE_TILE && tile; row++)
        for (size_t column = 0; column < BAKE_PLANE_TILE; column++)
            ((bake_vec3 *)tile)[row * probes->planes.width + column] = map.planes[tables->tile_rays[row][column]];
    if (probe < bake_probe_count(probes)) resample_depths(tables, probes, probe, tile);
    return 2 * map.back_face_count > map.hit_count;
}
