#include "bakers/wavelet/transport_gather.h"

#include "bakers/wavelet/term_kernels.h"
#include "integrator/path_visitor.h"
#include "math/sampling.h"

constexpr int USAGE_SLOT_COUNT = 2 * PATH_BATCH_SIZE;
constexpr int MIN_OVERUSE_COUNT = 4;

typedef struct transport_gather {
    const transport_cache *cache;
    float *sums;
    bool is_record;
    uint32_t bounce_count;
    const sample_batch *batch;
    batch_result result;
} transport_gather;

/* The hits of a batch that have a record. */
typedef struct record_hits {
    size_t count;
    uint32_t path_indices[PATH_BATCH_SIZE], record_indices[PATH_BATCH_SIZE];
    uint32_t use_counts[PATH_BATCH_SIZE]; /* The number of hits with the same record. */
} record_hits;

static void count_record_uses(record_hits *hits) {
    uint16_t first_uses[USAGE_SLOT_COUNT] = {}, owners[PATH_BATCH_SIZE]; /* 1 + the index of a record's first hit. */
    for (size_t k = 0; k < hits->count; k++) {
        uint32_t slot = hash_pair(0, hits->record_indices[k]) % USAGE_SLOT_COUNT;
        while (first_uses[slot] && hits->record_indices[first_uses[slot] - 1] != hits->record_indices[k])
            slot = (slot + 1) % USAGE_SLOT_COUNT;
        if (!first_uses[slot]) first_uses[slot] = (uint16_t)(k + 1);
        owners[k] = first_uses[slot];
        hits->use_counts[k] = 0;
        hits->use_counts[owners[k] - 1]++;
    }
    for (size_t k = 0; k < hits->count; k++) hits->use_counts[k] = hits->use_counts[owners[k] - 1];
}

static void add_record(const transport_gather *gather, uint32_t index, bool is_direct, bake_vec3 weight) {
    const transport_record *record = &gather->cache->records[index];
    get_term_kernels(gather->cache->rasterizer->simd)
        ->add_tinted(is_direct ? record->direct : record->total[0], BOUNCE_TEXELS, is_direct ? 0 : BOUNCE_TEXELS,
                     weight, gather->sums);
}

/* The hits with a record are reweighted by `scale` to stand for all hits. To first order, each hit then contributes
 * their mean response, and those with a record also `scale` x their deviation from it. `scale` x their responses are
 * already added. */
static void add_mean_response(const transport_gather *gather, const path_batch *paths, const record_hits *hits,
                              sky_response mean, float scale) {
    for (size_t i = 0; i < paths->count; i++)
        if (paths->hits[i].found) gather->batch->responses[paths->sample_indices[i]] += mean;
    for (size_t k = 0; k < hits->count; k++)
        gather->batch->responses[paths->sample_indices[hits->path_indices[k]]] -= mean * scale;
}

/* A hit either gathers its record's total transport and ends its path, or gathers the direct transport and continues.
 */
static void gather_hits(void *user, path_batch *paths, uint32_t bounce) {
    transport_gather *gather = user;
    const transport_cache *cache = gather->cache;
    record_hits hits;
    hits.count = find_path_records(&cache->tree, cache->integrator->scene.tracer, paths, (record_lookup){},
                                   hits.path_indices, hits.record_indices);
    const bool may_terminate = bounce == 0 && !gather->is_record;
    if (may_terminate) count_record_uses(&hits);
    const float max_use_count =
        bake_maxf(cache->max_record_share * (float)gather->batch->round_size, MIN_OVERUSE_COUNT);
    size_t hit_count = 0;
    for (size_t i = 0; i < paths->count; i++) hit_count += paths->hits[i].found;
    const float scale = (float)hit_count / (float)(hits.count + !hits.count);

    bool continues[PATH_BATCH_SIZE] = {};
    sky_response mean = {};
    bake_vec3 weight = {0, 0, 0};
    for (size_t k = 0; k < hits.count; k++) {
        const uint32_t i = hits.path_indices[k], index = hits.record_indices[k];
        const material_point point = get_material_point(&cache->integrator->scene, &paths->hits[i]);
        const bake_vec3 albedo = bake_scale(bake_mul(paths->throughputs[i], evaluate_albedo(&point)), scale);
        const bool is_direct = continues[i] = !may_terminate || (float)hits.use_counts[k] > max_use_count;
        const record_response *source = &cache->responses[index];
        const sky_response response =
            is_direct ? source->direct * bake_sum(albedo)
                      : source->total[0] * albedo.x + source->total[1] * albedo.y + source->total[2] * albedo.z;
        gather->batch->responses[paths->sample_indices[i]] += response;
        mean += response / (float)hit_count;
        /* n uses of a record have n^2 times its variance, and the differences between neighbors show about n / 2 of
         * that.
         */
        if (!is_direct)
            gather->result.shared_variance +=
                ((float)hits.use_counts[k] - 0.5F) * source->variance * bake_dot(albedo, albedo) / 3;
        weight = bake_add_scaled(weight, albedo, gather->batch->path_weight);
        if (k + 1 < hits.count && hits.record_indices[k + 1] == index) continue;
        add_record(gather, index, is_direct, weight);
        weight = bake_v3(0, 0, 0);
    }
    if (hits.count < hit_count) add_mean_response(gather, paths, &hits, mean, scale);
    /* The reweighting has also replaced the later bounces of the hits without a record. */
    for (size_t i = 0; may_terminate && i < paths->count; i++) {
        paths->hits[i].found = continues[i];
        if (continues[i]) paths->throughputs[i] = bake_scale(paths->throughputs[i], scale);
    }
    if (bounce + 1 == gather->bounce_count) paths->count = 0;
}

static batch_result gather_batch(void *user, const sample_batch *batch) {
    transport_gather *gather = user;
    gather->batch = batch;
    gather->result.shared_variance = 0;
    visit_path_vertices(gather->cache->integrator, batch->paths, batch->seed, gather_hits, gather);
    return gather->result;
}

void gather_record_paths(const transport_cache *cache, const sample_batch *batch, float *sums) {
    gather_batch(
        &(transport_gather){
            .cache = cache, .sums = sums, .is_record = true, .bounce_count = cache->integrator->bounce_limit - 1},
        batch);
}

void gather_bounced_transport(const transport_cache *cache, const ray *normal_ray, float direct_irradiance,
                              uint32_t seed, const bake_run *run, path_batch *paths, bake_vec3 *cube) {
    alignas(64) float sums[3][BOUNCE_TEXELS] = {};
    transport_gather gather = {.cache = cache,
                               .sums = sums[0],
                               .bounce_count = cache->integrator->bounce_limit,
                               .result.known_irradiance = direct_irradiance};
    const float scale = 1 / sample_vertex(&cache->sampler, normal_ray, seed, run, paths, gather_batch, &gather).weight;
    for (size_t i = 0; i < BOUNCE_TEXELS; i++)
        cube[i] = bake_add_scaled(cube[i], bake_v3(sums[0][i], sums[1][i], sums[2][i]), scale);
}
