/* Each record is a receiver whose paths end at other records, so the values solve a linear system.
 *
 * A first pass with few paths keeps the record that each one hit, as a sparse matrix T. Iterating B = S + T B then
 * gives every bounce without another ray. Later passes trace more paths against the last solution B', and set the
 * source to S = (their estimate) - T B'. So T only speeds up convergence, and its noise cancels as B' approaches B.
 *
 * A pass replaces the estimates of the one before, which only decides its sample counts. Keeping the samples that made
 * that decision would darken the records that missed a small light. */
#include "integrator/cache_builder.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/shard.h"
#include "core/status.h"
#include "integrator/adaptive_receiver.h"
#include "integrator/cache_links.h"
#include "integrator/record_placement.h"
#include "integrator/record_points.h"
#include "integrator/survey.h"

static const char STAGE[] = "caching bounces";

constexpr float MIN_CACHED_PATHS = 250000; /* Fewer paths cost less than a cache. */
constexpr float MIN_PILOT_PATHS = 40000;   /* Coarser cells blur the edges of shadows enough to cause a bias of 1%. */
constexpr float MAX_PILOT_PATHS = 1 << 21;

constexpr uint32_t MAX_TERM_SAMPLES = 1U << 16;
constexpr uint32_t MAX_DARK_FACTOR =
    4; /* Limits the samples for receivers darker than min_reference, over the minimum. */
constexpr float CONTRAST_DISTANCE_SCALE = 10; /* Per unit of the relative deviation of direct light. */
constexpr float MAX_DISTANCE_SCALE = 5;
constexpr float MAX_SIMILAR_RATIO = 2; /* Between the brightnesses of two records. */
constexpr int NEIGHBOR_COUNT = 4;      /* On each side, in the order of the octrees. */
constexpr float MIN_FORM_FACTOR = 3e-4F;

/* With a lower bounce limit, the extra bounces that a path would get from the cache at its third hit would show. */
constexpr uint32_t MIN_UNLIMITED_BOUNCES = 8;

static const uint32_t MIN_SAMPLE_COUNTS[TERM_COUNT] = {32, 16, 16, 16};
static_assert(32 + 16 == MAX_LINK_COUNT);

typedef enum cache_pass { PASS_LINKS, PASS_PILOT, PASS_ROUGH, PASS_FINAL, PASS_COUNT } cache_pass;

typedef struct record_state {
    bake_vec3 sources[TERM_COUNT];
    convergence terms[TERM_COUNT];
    uint32_t link_ends[2]; /* The end of each path term's links. */
    uint32_t planned_counts[TERM_COUNT];
    float incoming_log_sum, incoming_count; /* Over the links to this record: see sum_incoming_links. */
} record_state;

typedef struct cache_job {
    path_integrator integrator; /* For paths that start at a record. */
    irradiance_cache gather_cache, *cache;
    const cache_options *options;
    path_batch *batches;
    record_points *points; /* For each worker. */
    record_state *states;
    record_links *links;
    cache_value *sources;
    cache_pass pass;
    brightness_scale scale;
} cache_job;

static void collect_links(void *user, const term_samples *batch, bake_vec3 *) {
    record_links *links = user;
    for (size_t i = 0; batch->record_indices && i < batch->samples.count; i++)
        if (batch->record_indices[i] != NO_RECORD)
            links->items[links->count++] = (record_link){batch->record_indices[i], batch->weights[i]};
}

/* Guided paths make the weights random. A sum above 1 could make the iteration diverge. */
static void finish_links(const record_points *points, record_links *links) {
    float weight_sum = 0;
    for (uint32_t i = 0; i < links->count; i++) weight_sum += links->items[i].weight;
    for (uint32_t i = 0; i < points->count; i++)
        links->albedo =
            bake_add_scaled(links->albedo, points->albedos[i], 1 / ((float)points->count * bake_maxf(weight_sum, 1)));
}

static void sample_term(const cache_job *job, uint32_t index, receiver *target, receiver_term term, uint32_t seed,
                        uint32_t worker) {
    record_state *state = &job->states[index];
    const receiver_estimate estimate =
        sample_receiver_term(&job->integrator, target, term, state->planned_counts[term], seed, &job->batches[worker]);
    state->sources[term] = estimate.value;
    state->terms[term] = (convergence){estimate.sample_count, 1, estimate.variance};
    if (term > TERM_GUIDED_PATHS) return;
    if (job->pass == PASS_LINKS) state->link_ends[term] = job->links[index].count;
    const cache_value linked = apply_links(&job->links[index], term == TERM_PATHS ? 0 : state->link_ends[TERM_PATHS],
                                           state->link_ends[term], job->gather_cache.values[0]);
    state->sources[term] = bake_sub(estimate.value, linked.radiance);
}

static bake_status sample_record(void *user, size_t item, uint32_t worker, bake_error *) {
    const cache_job *job = user;
    const uint32_t index = (uint32_t)item, seed = hash_pair(hash_pair(job->options->seed, job->pass), index);
    const cache_record *record = &job->cache->tree.records[index];
    record_state *state = &job->states[index];
    record_points *points = &job->points[worker];
    receiver target = {.normal_rays = points->normal_rays,
                       .albedos = points->albedos,
                       .user = &job->links[index],
                       .add_moments = job->pass == PASS_LINKS ? collect_links : nullptr};
    select_guides(job->integrator.guides, record->normal_ray.origin, record->normal_ray.direction, false,
                  &target.guides);
    uint32_t point_count = 0;
    for (receiver_term term = 0; term < TERM_COUNT; term++) {
        if (!has_receiver_term(&job->integrator, &target, term)) state->planned_counts[term] = 0;
        /* Direct light has sharp edges, so each of its samples gets a point. */
        point_count = max_u32(point_count, state->planned_counts[term] / (term > TERM_GUIDED_PATHS ? 1 : 8));
    }
    if (point_count == 0) return BAKE_OK;
    sample_record_points(&job->integrator.scene, record, point_count, ~seed, points);
    target.point_count = points->count;
    for (receiver_term term = 0; term < TERM_COUNT; term++)
        if (state->planned_counts[term]) sample_term(job, index, &target, term, seed, worker);
    if (job->pass == PASS_LINKS) finish_links(points, &job->links[index]);

    cache_value *source = &job->sources[index];
    float variance = 0;
    source->radiance = bake_v3(0, 0, 0);
    for (receiver_term term = 0; term < TERM_COUNT; term++) {
        source->radiance = bake_add(source->radiance, state->sources[term]);
        variance += state->terms[term].variance;
    }
    for (uint32_t i = 0; i < CACHE_ERROR_COUNT; i++)
        source->errors[i] = copysignf(sqrtf(variance), (hash_pair(seed, ~0U) >> i & 1) ? 1 : -1);
    return BAKE_OK;
}

static float get_radiance(const cache_job *job, size_t index) {
    return bake_maxf(bake_sum(job->cache->values[0][index].radiance) / 3, 0);
}

static float get_irradiance(const cache_job *job, size_t index) {
    return get_radiance(job, index) / bake_maxf(bake_sum(job->links[index].albedo) / 3, 0.02F);
}

/* The records that link to a record show how bright the receivers that see it are. */
static void sum_incoming_links(const cache_job *job) {
    for (size_t index = 0; index < job->cache->tree.record_count; index++) {
        const float irradiance = get_irradiance(job, index), logarithm = logf(irradiance);
        for (uint32_t i = 0; irradiance > 0 && i < job->links[index].count; i++) {
            record_state *target = &job->states[job->links[index].items[i].record_index];
            target->incoming_log_sum += logarithm;
            target->incoming_count++;
        }
    }
}

/* A receiver of brightness L sees records with form factors F and radiances B, so its variance is the sum of F^2 V. The
 * sums of F and of F B / L are at most 1. So V = noise^2 L (L + B) / (2 F) gives it a relative error of `noise`. */
static float get_variance_limit(const cache_job *job, size_t index, float min_brightness) {
    const record_state *state = &job->states[index];
    const float form_factor = bake_maxf(job->cache->tree.records[index].form_factor, MIN_FORM_FACTOR),
                radiance = get_radiance(job, index),
                linked = state->incoming_count > 0 ? expf(state->incoming_log_sum / state->incoming_count)
                                                   : get_irradiance(job, index),
                brightness = bake_maxf(bake_maxf(linked, min_brightness), form_factor * radiance);
    const float error = get_target_error(&job->scale, job->options->noise, brightness);
    return brightness > 0 ? error * error * (1 + radiance / brightness) / (2 * form_factor) : 0;
}

/* A record's few samples may have missed a light that its neighbors found, so their variances count too. Returns the
 * variance of one sample. */
static float pool_variance(const cache_job *job, size_t index, receiver_term term) {
    const size_t first = index > NEIGHBOR_COUNT ? index - NEIGHBOR_COUNT : 0,
                 end = min_u32((uint32_t)index + NEIGHBOR_COUNT + 1, job->cache->tree.record_count);
    const convergence *own = &job->states[index].terms[term];
    float variance = 0, radiance = 0;
    for (size_t i = first; i < end; i++) {
        variance += get_unit_variance(&job->states[i].terms[term]);
        radiance += get_radiance(job, i);
    }
    /* A much brighter neighbor is probably on the other side of a wall. */
    const float count = (float)(end - first),
                ratio = bake_minf(4 * get_radiance(job, index) * count / (radiance + 1e-30F), 1),
                own_weight = (float)own->sample_count / ((float)own->sample_count + 64);
    return own_weight * get_unit_variance(own) + (1 - own_weight) * ratio * ratio * variance / count;
}

static bake_status plan_record(void *user, size_t index, uint32_t, bake_error *) {
    const cache_job *job = user;
    record_state *state = &job->states[index];
    convergence unit_terms[TERM_COUNT] = {};
    float shares[TERM_COUNT], dark_shares[TERM_COUNT];
    for (receiver_term term = 0; term < TERM_COUNT && job->pass >= PASS_ROUGH; term++)
        unit_terms[term] = (convergence){1, 1, pool_variance(job, index, term)};
    divide_variance(unit_terms, get_variance_limit(job, index, job->scale.min_reference), shares);
    divide_variance(unit_terms, get_variance_limit(job, index, 0), dark_shares);
    for (receiver_term term = 0; term < TERM_COUNT; term++) {
        const float needed =
            bake_minf(get_needed_sample_count(unit_terms[term].variance, shares[term]), MAX_TERM_SAMPLES);
        const uint32_t minimum = MIN_SAMPLE_COUNTS[term];
        const float dark_needed = bake_minf(get_needed_sample_count(unit_terms[term].variance, dark_shares[term]),
                                            (float)(MAX_DARK_FACTOR * minimum));
        uint32_t count = max_u32((uint32_t)bake_maxf(needed, dark_needed), minimum);
        if (job->pass == PASS_PILOT && term > TERM_GUIDED_PATHS) count = 0; /* The first pass has measured them. */
        if (job->pass == PASS_ROUGH) count = count >= 16 * minimum ? count / 8 : 0;
        state->planned_counts[term] = count;
    }
    return BAKE_OK;
}

/* The variance of the light samples shows the edges of shadows, and the falloff near punctual lights. */
static void set_hints(const cache_job *job) {
    const irradiance_cache *cache = job->cache;
    for (uint32_t i = cache->tree.record_count; i-- > 0;) {
        const convergence *terms = job->states[i].terms;
        const float own = get_radiance(job, i),
                    next = cache->tree.records[i].has_next ? cache->hints[i + 1].brightness : own,
                    deviation =
                        sqrtf(get_unit_variance(&terms[TERM_LIGHTS]) + get_unit_variance(&terms[TERM_PUNCTUAL_LIGHTS]));
        cache->hints[i] =
            (record_hint){own <= MAX_SIMILAR_RATIO * next && next <= MAX_SIMILAR_RATIO * own ? own : INFINITY,
                          own > 0 ? bake_clampf(CONTRAST_DISTANCE_SCALE * deviation / own, 1, MAX_DISTANCE_SCALE) : 1};
    }
}

static bake_status run_passes(cache_job *job, receiver_set receivers, const bake_run *run, bake_error *error) {
    irradiance_cache *cache = job->cache;
    const uint32_t count = cache->tree.record_count;
    job->points = allocate_array(get_worker_count(run), sizeof *job->points);
    job->states = allocate_array(count, sizeof *job->states);
    job->links = allocate_array(count, sizeof *job->links);
    job->sources = allocate_array(count, sizeof *job->sources);
    if (!job->points || !job->states || !job->links || !job->sources) return set_memory_error(error);
    path_integrator receiver_integrator = job->integrator;
    receiver_integrator.cache = cache;
    const uint32_t bounce_limit = job->integrator.bounce_limit;
    job->integrator.cache = &job->gather_cache;
    job->integrator.bounce_limit = bounce_limit - 1;
    for (job->pass = 0; job->pass < PASS_COUNT; job->pass++) {
        /* The first pass has no values to read, so a path that has no record at its first hit is traced to its end. */
        job->gather_cache = (irradiance_cache){cache->tree,
                                               {cache->values[1], cache->values[1]},
                                               job->pass == PASS_LINKS ? nullptr : cache->hints,
                                               job->pass == PASS_LINKS ? 1 : cache->depth_limit - 1,
                                               0};
        if (job->pass == PASS_ROUGH) {
            sum_incoming_links(job);
            TRY(survey_receivers(&receiver_integrator, receivers, job->batches, run, &job->scale, error));
        }
        TRY(parallel_for(run, nullptr, count, plan_record, job, error));
        TRY(parallel_for(run, job->pass == PASS_FINAL ? STAGE : nullptr, count, sample_record, job, error));
        TRY(solve_links(job->links, job->sources, count, bounce_limit, run, cache->values, error));
        set_hints(job);
    }
    return BAKE_OK;
}

cache_options get_cache_options(uint32_t receiver_count, const sample_budget *budget, uint32_t seed) {
    /* Typically, 2048 paths that end in the cache give a receiver an error of 1%. */
    const float path_count = budget->sample_count
                                 ? (float)budget->sample_count
                                 : bake_minf(2048 * powf(0.01F / budget->noise, (2 / CONVERGENCE_EXPONENT)),
                                             (float)budget->max_sample_count);
    const float total = path_count * (float)receiver_count;
    const bool is_small = budget->sample_count && total < MIN_CACHED_PATHS;
    return (cache_options){
        .pilot_path_count = is_small ? 0 : (uint32_t)bake_clampf(80 * sqrtf(total), MIN_PILOT_PATHS, MAX_PILOT_PATHS),
        .noise = 0.0045F * powf(2048 / path_count, 1 / (2 / CONVERGENCE_EXPONENT)),
        .min_distance = 0.4F,
        .seed = seed};
}

bake_status build_irradiance_cache(const path_integrator *integrator, receiver_set receivers,
                                   const cache_options *options, path_batch *batches, const bake_run *run,
                                   irradiance_cache *out, bake_error *error) {
    const uint32_t bounce_limit = integrator->bounce_limit;
    *out = (irradiance_cache){.depth_limit = bounce_limit >= MIN_UNLIMITED_BOUNCES ? UINT32_MAX : 2,
                              .min_distance = options->min_distance};
    if (bounce_limit == 0 || options->pilot_path_count == 0) return BAKE_OK;
    TRY(place_records(integrator, receivers, (placement_options){options->pilot_path_count, ~options->seed}, batches,
                      run, &out->tree, error));
    const size_t count = out->tree.record_count;
    const size_t record_size = 2 * sizeof(cache_value) + sizeof(record_hint);
    cache_value *storage = out->values[0] = allocate_array(count, record_size);
    if (!storage) return set_memory_error(error);
    out->values[1] = storage + count;
    out->hints = (record_hint *)(storage + 2 * count);
    const bake_bytes result = {(uint8_t *)storage, count * record_size};
    if (has_preparation(run, STAGE)) return load_preparation(run, STAGE, result, error);
    cache_job job = {.integrator = *integrator, .cache = out, .options = options, .batches = batches};
    const bake_status status = run_passes(&job, receivers, run, error);
    free(job.points);
    free(job.states);
    free(job.links);
    free(job.sources);
    return status == BAKE_OK ? store_preparation(run, STAGE, result, error) : status;
}

void free_irradiance_cache(irradiance_cache *cache) {
    free_record_tree(&cache->tree);
    free(cache->values[0]);
}
