#include "integrator/cache_links.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "math/scalar.h"

#include <stdatomic.h>

constexpr uint32_t RECORDS_PER_TASK = 1024;
constexpr uint32_t MAX_ITERATION_COUNT = 2000; /* A closed scene with albedo 1 does not converge. */

/* The series has converged when n times the n-th term is below this fraction of the sum, at every record. */
constexpr float TOLERANCE = 4e-3F;

cache_value apply_links(const record_links *links, uint32_t first, uint32_t end, const cache_value *values) {
    cache_value sum = {};
    for (const record_link *link = links->items + first; link < links->items + end; link++)
        for (int lane = 0; lane < 3 + CACHE_ERROR_COUNT; lane++)
            sum.lanes[lane] += link->weight * values[link->record_index].lanes[lane];
    sum.radiance = bake_mul(sum.radiance, links->albedo);
    for (int i = 0; i < CACHE_ERROR_COUNT; i++) sum.errors[i] *= bake_sum(links->albedo) / 3;
    return sum;
}

typedef struct solver_job {
    const record_links *links;
    const cache_value *sources;
    cache_value *const *values;
    uint32_t record_count;
    float tolerance;
    atomic_bool has_changed;
} solver_job;

static bake_status add_term(void *user, size_t task, uint32_t, bake_error *) {
    solver_job *job = user;
    bool has_changed = false;
    for (size_t i = task * RECORDS_PER_TASK; i < min_u32((uint32_t)(task + 1) * RECORDS_PER_TASK, job->record_count);
         i++) {
        cache_value sum = apply_links(&job->links[i], 0, job->links[i].count, job->values[1]);
        for (int lane = 0; lane < 3 + CACHE_ERROR_COUNT; lane++) sum.lanes[lane] += job->sources[i].lanes[lane];
        has_changed |= fabsf(bake_sum(bake_sub(sum.radiance, job->values[1][i].radiance))) >
                       job->tolerance * fabsf(bake_sum(sum.radiance));
        job->values[0][i] = sum;
    }
    if (has_changed) job->has_changed = true;
    return BAKE_OK;
}

bake_status solve_links(const record_links *links, const cache_value *sources, uint32_t record_count,
                        uint32_t term_count, const bake_run *run, cache_value *const values[2], bake_error *error) {
    solver_job job = {links, sources, values, record_count, 0, true};
    memset(values[0], 0, record_count * sizeof *values[0]);
    for (uint32_t term = 1; term <= min_u32(term_count, MAX_ITERATION_COUNT) && job.has_changed; term++) {
        memcpy(values[1], values[0], record_count * sizeof *values[0]);
        job.has_changed = false;
        job.tolerance = TOLERANCE / (float)term;
        TRY(parallel_for(run, nullptr, divide_round_up(record_count, RECORDS_PER_TASK), add_term, &job, error));
    }
    return BAKE_OK;
}
