/* Rays go from the record's viewpoint to stratified points of its tangent plane. On a flat surface their hits are
 * uniform in area, over the part that the viewpoint sees. */
#include "integrator/record_points.h"

#include "geometry/box.h"
#include "integrator/visibility.h"
#include "math/strata.h"
#include "raytrace/ray_queries.h"

/* Returns the point of the record's tangent plane that is at `sample` in its bounds, viewed along `axis`. */
static bake_vec3 get_plane_point(const cache_record *record, uint32_t axis, sample_point sample) {
    static const bake_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const bake_vec3 fractions =
                        bake_add_scaled(bake_scale(axes[(axis + 1) % 3], sample.u), axes[(axis + 2) % 3], sample.v),
                    point = bake_add(record->bounds.low,
                                     bake_mul(fractions, bake_sub(record->bounds.high, record->bounds.low))),
                    normal = record->normal_ray.direction;
    return bake_add_scaled(point, axes[axis],
                           bake_dot(bake_sub(record->normal_ray.origin, point), normal) / bake_dot(axes[axis], normal));
}

void sample_record_points(const traced_scene *scene, const cache_record *record, uint32_t attempt_count, uint32_t seed,
                          record_points *out) {
    const strata grid = make_strata(min_u32(attempt_count, MAX_RECORD_POINTS));
    const uint32_t count = get_stratum_count(grid), facing = get_facing(record->normal_ray.direction);
    ray rays[MAX_RECORD_POINTS];
    ray_hit hits[MAX_RECORD_POINTS];
    for (uint32_t first = 0; first < count; first += STRATA_PER_TILE) {
        sample_point samples[STRATA_PER_TILE];
        sample_tile_strata(grid, first / STRATA_PER_TILE, seed, samples);
        for (uint32_t i = 0; i < STRATA_PER_TILE; i++) {
            const bake_vec3 offset = bake_sub(get_plane_point(record, facing / 2, samples[i]), record->viewpoint);
            rays[first + i] =
                (ray){record->viewpoint, bake_normalize(offset), 0, bake_length(offset) + record->cell_size};
            out->albedos[first + i] = bake_v3(1, 1, 1);
        }
    }
    trace_stochastic_alpha(scene, rays, count, count > 64, false, ~seed, out->albedos, hits);
    uint32_t indices[MAX_RECORD_POINTS];
    const size_t hit_count = spawn_rays(scene->tracer, rays, hits, count, indices, out->normal_rays);
    out->count = 0;
    for (size_t k = 0; k < hit_count; k++) {
        const ray normal_ray = out->normal_rays[k];
        const bake_vec3 outside = get_outside_distances(record->bounds, normal_ray.origin);
        if (bake_largest(outside) > 1e-3F * record->cell_size || get_facing(normal_ray.direction) != facing) continue;
        const material_point point = get_material_point(scene, &hits[indices[k]]);
        out->normal_rays[out->count] = normal_ray;
        out->albedos[out->count++] = evaluate_albedo(&point);
    }
    if (out->count > 0) return;
    out->normal_rays[0] = record->normal_ray;
    out->albedos[out->count++] = record->albedo;
}
