#include "bakers/wavelet/transport_cache.h"

#include "bakers/wavelet/term_kernels.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/shard.h"
#include "core/status.h"
#include "integrator/record_placement.h"
#include "math/scalar.h"

#include "texture/cube.h"

#include <stdlib.h>
#include <string.h>
constexpr uint32_t MIN_PILOT_PATHS = 32768;
constexpr uint32_t PILOT_PATHS_PER_VERTEX = 4;
constexpr uint32_t MAX_PILOT_PATHS = 100000;

constexpr uint32_t PLACEMENT_SEED = 1; /* The records' positions do not depend on the bake's seed. */
static const char BOUNCE_STAGE[] = "caching bounced transport";
constexpr int RECORD_FACE_SIZE = 2 * BOUNCE_SIZE;
/* A vertex's paths find only bounced light, which is dimmer than the sky. */
constexpr float MAX_PATH_VALUE = 0.125F;

typedef struct cache_job {
    transport_cache *cache;
    uint32_t path_seed;
    path_batch *batches;

    hemisphere_sets record_sets;
    sky_response texel_responses[BOUNCE_TEXELS];
} cache_job;

static sky_response compute_cube_response(const cache_job *job, const float *cube) {
    sky_response sum = {};
    for (size_t i = 0; i < BOUNCE_TEXELS; i++) sum += job->texel_responses[i] * cube[i];
    return sum;
}

static bake_status compute_direct_transport(void *user, size_t index, uint32_t, bake_error *) {
    const cache_job *job = user;
    const transport_cache *cache = job->cache;
    const cache_record *record = &cache->tree.records[index];
    uint8_t coverage[RECORD_FACE_SIZE * RECORD_FACE_SIZE];
    for (uint32_t face = 0; face < 6; face++) {
        if (!rasterize_visibility(cache->rasterizer, &record->normal_ray, RECORD_FACE_SIZE, face, coverage, nullptr))
            continue;
        const bake_vec3 local = bake_apply_transposed(get_face_axes(face), record->normal_ray.direction);
        for (uint32_t y = 0; y < RECORD_FACE_SIZE; y++) {
            float transport[RECORD_FACE_SIZE],
                *row = &cache->records[index].direct[get_cube_index(BOUNCE_SIZE, face, 0, y / 2)];
            for (int x = 0; x < RECORD_FACE_SIZE; x++) {
                const bake_vec3 direction = {get_face_coordinate((float)x + 0.5F, RECORD_FACE_SIZE),
                                             get_face_coordinate((float)y + 0.5F, RECORD_FACE_SIZE), 1};
                const float cosine = bake_maxf(bake_dot(direction, local), 0) / sqrtf(bake_dot(direction, direction));
                transport[x] = cosine * (float)coverage[y * RECORD_FACE_SIZE + (uint32_t)x] / (4 * SAMPLES_PER_TEXEL);
            }
            for (size_t x = 0; x < BOUNCE_SIZE; x++) row[x] += transport[2 * x] + transport[2 * x + 1];
        }
    }
    cache->responses[index].direct = compute_cube_response(job, cache->records[index].direct);
    return BAKE_OK;
}

static bake_status compute_bounced_transport(void *user, size_t index, uint32_t worker, bake_error *) {
    const cache_job *job = user;
    const transport_cache *cache = job->cache;
    const uint32_t path_count = job->record_sets.direction_count, seed = hash_pair(job->path_seed, (uint32_t)index);
    transport_record *record = &cache->records[index];
    record_response *response = &cache->responses[index];
    get_term_kernels(cache->rasterizer->simd)
        ->add_tinted(record->direct, BOUNCE_TEXELS, 0, bake_v3(1, 1, 1), record->total[0]);
    path_batch *paths = &job->batches[worker];
    const float path_weight = 1 / (float)path_count;
    for (uint32_t first = 0; first < path_count && cache->integrator->bounce_limit > 1; first += PATH_BATCH_SIZE) {
        generate_hemisphere_rays(&job->record_sets, &cache->tree.records[index].normal_ray, seed, first, paths);
        const size_t count = paths->count;
        sky_response responses[PATH_BATCH_SIZE];
        memset(responses, 0, count * sizeof *responses);
        gather_record_paths(cache,
                            &(sample_batch){paths, hash_pair(seed, 2 + first), path_count, path_weight, responses},
                            record->total[0]);
        response->variance +=
            estimate_hemisphere_variance((const float *)responses, count, 4) * path_weight * path_weight;
    }
    for (size_t c = 0; c < 3; c++) response->total[c] = compute_cube_response(job, record->total[c]);
    return BAKE_OK;
}

static void compute_texel_responses(sky_response *responses) {
    for (size_t i = 0; i < BOUNCE_TEXELS; i++) {
        const bake_vec3 direction = get_cube_texel_direction(BOUNCE_SIZE, i);
        const float length = bake_length(direction),
                    solid_angle = 4.0F / (BOUNCE_SIZE * BOUNCE_SIZE) / (length * length * length);
        responses[i] = compute_sky_response(bake_v3(solid_angle / PI_F, 0, 0), bake_scale(direction, 1 / length));
    }
}

static bake_status compute_records(cache_job *job, uint32_t path_count, const bake_run *run, bake_error *error) {
    transport_cache *cache = job->cache;
    const size_t count = cache->tree.record_count, item_size = sizeof *cache->records + sizeof *cache->responses;
    cache->records = allocate_array(count, item_size);
    if (!cache->records || !create_hemisphere_sets(path_count, true, job->path_seed, &job->record_sets))
        return set_memory_error(error);
    cache->responses = (record_response *)(cache->records + count);
    compute_texel_responses(job->texel_responses);
    if (!has_preparation(run, BOUNCE_STAGE))
        TRY(parallel_for(run, "caching direct transport", count, compute_direct_transport, job, error));
    return parallel_for_prepass(run, BOUNCE_STAGE, count, compute_bounced_transport, job,
                                (bake_bytes){(uint8_t *)cache->records, count * item_size}, error);
}

/* The paths that a vertex is expected to need. The records' noise must fall in proportion to a lower target. */
static double estimate_vertex_path_count(const sample_budget *budget) {
    const double count = get_nominal_sample_count(budget);
    if (budget->sample_count) return count;
    return fmin(count * fmax(DEFAULT_VERTEX_NOISE / budget->noise, 1), budget->max_sample_count);
}

bake_status build_transport_cache(const ray *vertex_rays, uint32_t vertex_count, const sample_budget *budget,
                                  uint32_t seed, path_batch *batches, const bake_run *run, transport_cache *out,
                                  bake_error *error) {
    cache_job job = {.cache = out, .path_seed = hash_pair(~seed, 0), .batches = batches};
    const placement_options placement = {
        min_u32(MIN_PILOT_PATHS + PILOT_PATHS_PER_VERTEX * min_u32(vertex_count, MAX_PILOT_PATHS), MAX_PILOT_PATHS),
        PLACEMENT_SEED};
    TRY(place_records(out->integrator, (receiver_set){.normal_rays = vertex_rays, .count = vertex_count}, placement,
                      batches, run, &out->tree, error));
    /* A vertex averages hundreds of records, so each record needs few paths, and in total no more than the vertices
     * trace. Above the same fraction of a vertex's rays, the vertex has more paths there than the record. */
    out->max_record_share = bake_clampf((float)vertex_count / (float)(out->tree.record_count + 1), 1.0F / 32, 1.0F / 8);
    const bake_status status =
        compute_records(&job, (uint32_t)ceil(out->max_record_share * estimate_vertex_path_count(budget)), run, error);
    free(job.record_sets.directions);
    TRY(status);
    return init_vertex_sampler(&out->sampler, *budget, MAX_PATH_VALUE, true, ~job.path_seed) ? BAKE_OK
                                                                                             : set_memory_error(error);
}

void free_transport_cache(transport_cache *cache) {
    free_record_tree(&cache->tree);
    free(cache->records);
    free_vertex_sampler(&cache->sampler);
}
