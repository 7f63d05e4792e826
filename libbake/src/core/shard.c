#include "core/shard.h"

#include "core/memory.h"
#include "core/status.h"

#include <string.h>

typedef struct shard_job {
    bake_shard shard;
    size_t group_size;
    task_fn *task;
    void *user;
} shard_job;

static bake_status run_shard_item(void *user, size_t item, uint32_t worker, bake_error *error) {
    const shard_job *job = user;
    const size_t group = job->shard.number - 1 + item / job->group_size * job->shard.count;
    return job->task(job->user, group * job->group_size + item % job->group_size, worker, error);
}

bake_status parallel_for_shard(const bake_run *run, const char *stage, size_t group_count, size_t group_size,
                               task_fn *task, void *user, bake_error *error) {
    const bake_shard shard = run && run->shard.count ? run->shard : (bake_shard){1, 1, nullptr};
    TRY(check_range("shard.number", shard.number, 0, shard.count, error));
    const size_t shard_group_count = shard.number ? (group_count + shard.count - shard.number) / shard.count : 0;
    return parallel_for(run, stage, shard_group_count * group_size, run_shard_item,
                        &(shard_job){shard, group_size, task, user}, error);
}

/* Precedes each stage's bytes in a preparation. */
typedef struct stage_header {
    char name[32];
    uint64_t size;
} stage_header;

static stage_header make_stage_header(const char *stage, size_t size) {
    stage_header header = {.size = size};
    snprintf(header.name, sizeof header.name, "%s", stage);
    return header;
}

/* Returns a null pointer if the preparation has no such stage. */
static bake_bytes find_stage(const bake_run *run, const char *stage) {
    const stage_header expected = make_stage_header(stage, 0);
    bake_bytes rest = run && run->shard.preparation ? *run->shard.preparation : (bake_bytes){};
    for (stage_header header; rest.size >= sizeof header;) {
        memcpy(&header, rest.data, sizeof header);
        if (header.size > rest.size - sizeof header) break;
        if (!memcmp(header.name, expected.name, sizeof header.name))
            return (bake_bytes){rest.data + sizeof header, header.size};
        rest = (bake_bytes){rest.data + sizeof header + header.size, rest.size - sizeof header - header.size};
    }
    return (bake_bytes){};
}

bool has_preparation(const bake_run *run, const char *stage) {
    return find_stage(run, stage).data != nullptr;
}

bake_status load_preparation(const bake_run *run, const char *stage, bake_bytes result, bake_error *error) {
    const bake_bytes stored = find_stage(run, stage);
    if (!stored.data || stored.size != result.size)
        return set_error(error, BAKE_ERROR_DATA, "the preparation is from another bake: it has %zu bytes, expected %zu",
                         stored.size, result.size);
    memcpy(result.data, stored.data, result.size);
    return BAKE_OK;
}

bake_status store_preparation(const bake_run *run, const char *stage, bake_bytes result, bake_error *error) {
    bake_bytes *preparation = run ? run->shard.preparation : nullptr;
    if (!preparation) return BAKE_OK;
    const stage_header header = make_stage_header(stage, result.size);
    uint8_t *data = realloc(preparation->data, preparation->size + sizeof header + result.size);
    if (!data) return set_memory_error(error);
    memcpy(data + preparation->size, &header, sizeof header);
    memcpy(data + preparation->size + sizeof header, result.data, result.size);
    *preparation = (bake_bytes){data, preparation->size + sizeof header + result.size};
    return BAKE_OK;
}

bake_status parallel_for_prepass(const bake_run *run, const char *stage, size_t item_count, task_fn *task, void *user,
                                 bake_bytes result, bake_error *error) {
    if (has_preparation(run, stage)) return load_preparation(run, stage, result, error);
    TRY(parallel_for(run, stage, item_count, task, user, error));
    return store_preparation(run, stage, result, error);
}
