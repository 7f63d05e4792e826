/* The parallel loop behind every baker and encoder. */
#pragma once
#include <bake/base.h>

/* Processes one item. `worker` is below get_worker_count and indexes per-thread scratch memory. */
typedef bake_status task_fn(void *user, size_t item, uint32_t worker, bake_error *error);

uint32_t get_worker_count(const bake_run *run);

/* Calls the run's progress callback unless `stage` is nullptr. Returns BAKE_CANCELLED if it cancels. */
bake_status report_progress(const bake_run *run, const char *stage, double fraction, bake_error *error);

/* Runs `task` on each item, in any order, with denormals flushed to zero. Progress is reported as `stage` unless that
 * is nullptr. A failure stops the loop, and the status and message are those of the lowest failed item. */
bake_status parallel_for(const bake_run *run, const char *stage, size_t item_count, task_fn *task, void *user,
                         bake_error *error);
