#include "integrator/path_terms.h"

constexpr float MIN_COHERENT_DENSITY = 1500; /* Strata per unit square. */

/* A random start and a large step give every point the same expected share, and no pattern across the strata. */
typedef struct point_cursor {
    uint32_t phase, point_count;
} point_cursor;

static uint32_t get_next_point(point_cursor *cursor) {
    cursor->phase += 0x9e3779b9U;
    return (uint32_t)((uint64_t)cursor->phase * cursor->point_count >> 32);
}

/* Points of the unit square, in whole tiles, that wait to be traced. */
typedef struct sample_queue {
    uint32_t count;
    sample_point points[PATH_BATCH_SIZE];
    float areas[PATH_BATCH_SIZE / STRATA_PER_TILE]; /* Of each stratum of a tile. */
} sample_queue;

static void generate_rays(const term_job *job, const sample_queue *queue, uint32_t seed, uint32_t *points,
                          float *weights) {
    const receiver *target = job->target;
    path_batch *paths = job->paths;
    const bool is_guided = job->term == TERM_GUIDED_PATHS;

    const sample_point *samples = queue->points;
    point_cursor cursor = {~seed, target->point_count};
    for (uint32_t i = 0; i < paths->count; i++) {
        points[i] = get_next_point(&cursor);
        const ray *source = &target->normal_rays[points[i]];
        paths->rays[i] = make_ray(source->origin, is_guided ? sample_guides(&target->guides, source->origin, samples[i])
                                                            : sample_receiver_direction(source->direction, samples[i]));
        paths->normals[i] = source->direction;
    }
    for (uint32_t i = 0; i < paths->count; i++) {
        ray *sampled = &paths->rays[i];
        const float own_pdf = evaluate_receiver_pdf(paths->normals[i], sampled->direction),
                    guide_pdf = target->guides.count
                                    ? evaluate_guide_pdf(&target->guides, sampled->origin, sampled->direction)
                                    : 0;
        paths->pdfs[i] = PATHS_PER_LIGHT_SAMPLE * (own_pdf + GUIDED_RATIO * guide_pdf) + 1e-20F;
        const float pdf = is_guided ? guide_pdf : own_pdf, /* 0 if rounding put a guided ray just outside its cone. */
            mis_weight = is_guided ? get_mis_weight(GUIDED_RATIO * guide_pdf, own_pdf)
                                   : get_mis_weight(own_pdf, GUIDED_RATIO * guide_pdf);
        weights[i] = pdf > 0 ? queue->areas[i / STRATA_PER_TILE] * mis_weight * own_pdf / pdf : 0;
        if (weights[i] == 0) sampled->t_max = 0;
    }
}

/* Packet traversal pays only if a tile's rays are close together. */
static bool is_coherent(const term_job *job, const sample_queue *queue) {
    float area = 0;
    for (uint32_t tile = 0; tile < queue->count / STRATA_PER_TILE; tile++) area += STRATA_PER_TILE * queue->areas[tile];
    return job->target->point_count == 1 &&
           (job->term == TERM_GUIDED_PATHS || area * MIN_COHERENT_DENSITY < (float)queue->count);
}

static void trace_path_batch(term_job *job, sample_queue *queue, uint32_t seed) {
    const uint32_t count = queue->count, batch_seed = hash_pair(~seed, job->sums.path_count);
    const path_integrator *integrator = job->integrator;
    path_batch *paths = job->paths;
    float storage[FLOATS_PER_SAMPLE * PATH_BATCH_SIZE], weights[PATH_BATCH_SIZE];
    uint32_t points[PATH_BATCH_SIZE];
    bake_vec3 radiance[PATH_BATCH_SIZE];
    term_samples batch = {job->term, init_samples(storage, PATH_BATCH_SIZE), nullptr, paths->record_indices, weights};
    batch.samples.count = paths->count = count;

    generate_rays(job, queue, batch_seed, points, weights);
    for (uint32_t i = 0; i < count; i++) {
        set_sample_direction(&batch.samples, i, paths->rays[i].direction);
        radiance[i] = bake_v3(0, 0, 0);
        paths->record_indices[i] = NO_RECORD;
    }

    trace_primary_rays(integrator, paths, is_coherent(job, queue), batch_seed);
    if (!job->target->omits_emission) accumulate_emission(integrator, paths, radiance);
    trace_bounces(integrator, paths, batch_seed, radiance);
    for (uint32_t i = 0; i < count; i++) {
        const bake_vec3 value = bake_mul(bake_scale(radiance[i], weights[i]), get_albedo(job->target, points[i]));
        set_sample_value(&batch.samples, i, value);
    }
    for (uint32_t i = 0; i + 4 <= count; i += 4) {
        float variance = 0;
        for (int channel = 0; channel < 3; channel++)
            variance += estimate_quad_variance(batch.samples.rgb[channel] + i) / 3;
        job->sums.variance += variance;
        if (job->tile_variances) job->tile_variances[(job->sums.path_count + i) / STRATA_PER_TILE] += variance;
    }
    job->sums.path_count += count;
    queue->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (paths->record_indices[i] == NO_RECORD) continue;
        const float *errors = integrator->cache->values[0][paths->record_indices[i]].errors;
        for (int k = 0; k < CACHE_ERROR_COUNT; k++) job->sums.cache_errors[k] += weights[i] * errors[k];
    }
    add_samples(job, &batch);
}

/* Stratifies tile `region` of the grid `regions` with the finer grid `grid`. */
static void queue_region(term_job *job, strata regions, uint32_t region, strata grid, uint32_t seed,
                         sample_queue *queue) {
    const uint32_t column = region % regions.tile_columns, row = region / regions.tile_columns;
    const float width = 1 / (float)regions.tile_columns, height = 1 / (float)regions.tile_rows;
    for (uint32_t tile = 0; tile < grid.tile_columns * grid.tile_rows; tile++) {
        sample_point *points = queue->points + queue->count;
        sample_tile_strata(grid, tile, hash_pair(seed, region), points);
        for (uint32_t i = 0; i < STRATA_PER_TILE; i++)
            points[i] = (sample_point){((float)column + points[i].u) * width, ((float)row + points[i].v) * height};
        queue->areas[queue->count / STRATA_PER_TILE] = width * height / (float)get_stratum_count(grid);
        queue->count += STRATA_PER_TILE;
        if (queue->count == PATH_BATCH_SIZE) trace_path_batch(job, queue, seed);
    }
}

void sample_path_term(term_job *job, uint32_t sample_count, uint32_t seed) {

    variance_map *map = job->term == TERM_PATHS ? job->target->map : nullptr;
    sample_queue queue;
    queue.count = 0;
    if (map && map->grid.tile_rows > 0) {
        strata grids[MAX_MAP_TILES];
        allocate_strata(map, sample_count, grids);
        for (uint32_t region = 0; region < map->grid.tile_columns * map->grid.tile_rows; region++)
            queue_region(job, map->grid, region, grids[region], seed, &queue);
        job->sums.sample_count = sample_count;
    } else {
        const bool is_sphere = job->term == TERM_PATHS && is_probe(job->target);
        strata grid = make_strata(is_sphere ? divide_round_up(sample_count, 2) : sample_count);
        if (is_sphere) grid = (strata){2 * grid.tile_rows, grid.tile_columns};
        job->sums.sample_count = get_stratum_count(grid);
        if (map && grid.tile_columns * grid.tile_rows <= MAX_MAP_TILES) {
            *map = (variance_map){.grid = grid};
            job->tile_variances = map->variances;
        }
        queue_region(job, (strata){1, 1}, 0, grid, seed, &queue);
    }
    if (queue.count > 0) trace_path_batch(job, &queue, seed);
}
