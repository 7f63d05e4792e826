#include "integrator/irradiance_cache.h"

void apply_irradiance_cache(const irradiance_cache *cache, const ray_tracer *tracer, uint32_t bounce, path_batch *paths,
                            bake_vec3 *radiance) {
    if (bounce >= cache->depth_limit) return;
    uint32_t later_indices[PATH_BATCH_SIZE], *record_indices = bounce == 0 ? paths->record_indices : later_indices;
    const cache_value *values = cache->values[bounce > 0];
    find_records(&cache->tree, tracer, paths->rays, paths->hits, paths->count,
                 bounce == 0 ? (record_lookup){cache->min_distance, cache->hints} : (record_lookup){}, record_indices);
    for (size_t i = 0; i < paths->count; i++) {
        if (record_indices[i] == NO_RECORD) continue;
        bake_vec3 *sum = &radiance[paths->sample_indices[i]];
        *sum = bake_add(*sum, bake_mul(paths->throughputs[i], values[record_indices[i]].radiance));
        paths->hits[i].found = false;
    }
}
