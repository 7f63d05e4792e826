#include "integrator/path_visitor.h"

#include "integrator/visibility.h"
#include "math/sampling.h"

void visit_path_vertices(const path_integrator *integrator, path_batch *paths, uint32_t seed, path_visitor_fn *visit,
                         void *user) {
    trace_primary_rays(integrator, paths, true, seed);
    for (uint32_t bounce = 0; paths->count > 0 || (bounce > 0 && paths->shadows.count > 0); bounce++) {
        visit(user, paths, bounce);
        if (bounce == integrator->bounce_limit || paths->count == 0) break;
        extend_paths(integrator, paths, bounce, hash_pair(seed, bounce));
        trace_shadow_rays(&integrator->scene, &paths->shadows, hash_pair(~seed, bounce));
    }
}

static void copy_path(path_batch *paths, size_t from, size_t to) {
    paths->rays[to] = paths->rays[from];
    paths->throughputs[to] = paths->throughputs[from];
    paths->sample_indices[to] = paths->sample_indices[from];
    paths->hits[to] = paths->hits[from];
}

uint32_t split_paths(path_batch *paths, uint32_t max_factor, uint32_t max_count) {
    size_t hit_count = 0;
    for (size_t i = 0; i < paths->count; i++)
        if (paths->hits[i].found) copy_path(paths, i, hit_count++);
    uint32_t factor = 1;
    while (2 * factor <= max_factor && hit_count * 2 * factor <= max_count) factor *= 2;
    paths->count = hit_count * factor;
    for (size_t i = paths->count; factor > 1 && i-- > 0;) copy_path(paths, i / factor, i);
    return factor;
}
