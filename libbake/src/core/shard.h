/* Parallel loops for bakes that can be split across processes. See bake_shard. */
#pragma once
#include "core/parallel.h"

/* parallel_for over the items of the run's shard: every shard.count-th group of `group_size` items, which balances the
 * cost of the shards. */
bake_status parallel_for_shard(const bake_run *run, const char *stage, size_t group_count, size_t group_size,
                               task_fn *task, void *user, bake_error *error);

/* The run's preparation holds the results of the pre-passes that all shards need, each under its own `stage`. */
bool has_preparation(const bake_run *run, const char *stage);

/* Copies a stage that the preparation has to `result`. */
bake_status load_preparation(const bake_run *run, const char *stage, bake_bytes result, bake_error *error);

/* Appends a stage to the preparation, if the run has one. */
bake_status store_preparation(const bake_run *run, const char *stage, bake_bytes result, bake_error *error);

/* parallel_for for a pre-pass. The tasks must write only to `result`, which is loaded or stored as `stage`. */
bake_status parallel_for_prepass(const bake_run *run, const char *stage, size_t item_count, task_fn *task, void *user,
                                 bake_bytes result, bake_error *error);
