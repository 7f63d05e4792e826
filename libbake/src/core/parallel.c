#include "core/parallel.h"

#include "core/platform.h"
#include "core/status.h"

#include <omp.h>
#include <stdatomic.h>

uint32_t get_worker_count(const bake_run *run) {
    return run && run->thread_count ? run->thread_count : (uint32_t)omp_get_max_threads();
}

/* OpenMP's threads spin while they wait, unless they outnumber the processors (see GOMP_SPINCOUNT). Under make -j that
 * doubles the time of a small bake, so a team that would take every processor gets one more thread, with no work. */
static int get_team_size(uint32_t worker_count) {
    return (int)worker_count + (worker_count > 1 && (int)worker_count == omp_get_num_procs());
}

bake_status report_progress(const bake_run *run, const char *stage, double fraction, bake_error *error) {
    if (!stage || !run || !run->progress || run->progress(run->progress_user, stage, fraction)) return BAKE_OK;
    return set_error(error, BAKE_CANCELLED, "cancelled");
}

bake_status parallel_for(const bake_run *run, const char *stage, size_t item_count, task_fn *task, void *user,
                         bake_error *error) {
    const uint32_t worker_count = get_worker_count(run);
    atomic_size_t next_item = 0, failed_item = SIZE_MAX;
    bake_status result = BAKE_OK;
    omp_lock_t failure_lock; /* A critical section's lock would be global, and exported from the shared library. */
    omp_init_lock(&failure_lock);
#pragma omp parallel num_threads(get_team_size(worker_count)) if (item_count > 1)
    {
        const unsigned float_mode = enable_flush_to_zero();
        const uint32_t worker = (uint32_t)omp_get_thread_num();
        bake_error task_error;
        for (size_t item; worker < worker_count && failed_item == SIZE_MAX && (item = next_item++) < item_count;) {
            bake_status status = task(user, item, worker, &task_error);
            if (status == BAKE_OK && worker == 0)
                status = report_progress(run, stage, (double)item / (double)item_count, &task_error);
            if (status == BAKE_OK) continue;
            omp_set_lock(&failure_lock);
            if (item < failed_item) {
                failed_item = item;
                result = set_error(error, status, "%s", task_error.message);
            }
            omp_unset_lock(&failure_lock);
        }
        restore_float_mode(float_mode);
    }
    omp_destroy_lock(&failure_lock);
    return result == BAKE_OK ? report_progress(run, stage, 1, error) : result;
}
