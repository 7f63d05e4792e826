/* Nested grids minimize the pilot samples' interpolation error plus a cost for each probe. A sample's error is its
 * weight times the squared number of octaves by which its finest grid is too coarse. Grids are added greedily, and the
 * cost rises until they fit the budget. */
#include "bakers/probes/placement.h"

#include "bakers/probes/box_search.h"
#include "bakers/probes/grid.h"
#include "bakers/probes/pilot.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "geometry/box.h"

constexpr double UNIFORM_PROBE_COUNT = 4096;
constexpr double BASE_PROBE_COUNT = 1024;
constexpr double MAX_PROBE_COUNT = 16384;
constexpr float MIN_PROBE_COST = (float)(0.5 / MAX_PROBE_COUNT); /* The samples' weights sum to 1. */
/* In octaves. A new grid is credited only with what it gains beyond this, because each boundary is a possible seam. */
constexpr float NESTING_PENALTY = 0.5F;
constexpr float STEPS_PER_OCTAVE = 4;
/* Times the typical spacing. Samples outside this range count less. */
constexpr float MIN_SPACING_FACTOR = 0.5F;
constexpr float MAX_SPACING_FACTOR = 16;
/* A base grid within this factor of the typical spacing does most of the work, so it gets UNIFORM_PROBE_COUNT probes.
 */
constexpr float COMPACT_SPACING_FACTOR = 3;
constexpr uint32_t MAX_BISECTION_COUNT = 2;
constexpr uint32_t MAX_STEP_COUNT = 64;
constexpr float MAX_VOLUME_FRACTION = 0.6F; /* A nested grid that fills more of the base grid becomes the base grid. */
constexpr float SINGLE_GRID_TAIL = 0.01F;   /* The weight that a single grid may leave out on each side. */

typedef struct weighted_sample {
    bake_vec3 position; /* In tracer space. */
    float log_spacing, weight;
    float error; /* Under the grids that are chosen. */
} weighted_sample;

typedef struct placement_job {
    const bake_run *run;
    bake_box bounds;
    bool has_bounds;
    float scale;        /* Tracer-space length per world-space length. */
    float base_spacing; /* In tracer space. */
    weighted_sample *samples;
    gain_sample *gains; /* PILOT_SAMPLE_COUNT for each worker. */
    uint32_t sample_count, step_count, chosen_count;
    float probe_cost;
    grid_candidate candidates[MAX_STEP_COUNT], chosen[BAKE_PROBES_MAX_GRIDS - 1];
} placement_job;

static double count_probes(bake_box box, double spacing, double counts[3]) {
    for (uint32_t axis = 0; axis < 3; axis++)
        counts[axis] = fmax(rint(((double)get_component(box.high, axis) - get_component(box.low, axis)) / spacing), 1);
    return counts[0] * counts[1] * counts[2];
}

/* Returns the largest spacing that gives about `count` probes. */
static double find_spacing(bake_box box, double count) {
    double spacing = bake_box_extent(box);
    while (count_probes(box, spacing, (double[3]){}) < 0.9 * count) spacing *= 0.98;
    return spacing;
}

static bake_probe_grid make_grid(bake_box box, double spacing) {
    double counts[3];
    count_probes(box, spacing, counts);
    return (bake_probe_grid){{(uint32_t)counts[0], (uint32_t)counts[1], (uint32_t)counts[2]}, box};
}

bake_status make_uniform_grid(bake_box scene_bounds, const bake_probes_options *options, bake_probe_grid *out,
                              bake_error *error) {
    bake_box box = options->has_bounds ? options->bounds : scene_bounds;
    if (!options->has_bounds) {
        /* A planar scene needs a nonzero extent on each axis. */
        const float min_extent = bake_box_extent(box) / 16;
        box.high = bake_max(box.high, bake_add(box.low, bake_v3(min_extent, min_extent, min_extent)));
    }
    const bake_vec3 extents = bake_sub(box.high, box.low);
    if (!(extents.x > 0 && extents.y > 0 && extents.z > 0 && bake_is_finite(extents)))
        return set_error(error, BAKE_ERROR_ARGUMENT,
                         "bounds.high - bounds.low must be positive and finite on every axis, got (%g, %g, %g)",
                         extents.x, extents.y, extents.z);
    double counts[3] = {options->grid[0], options->grid[1], options->grid[2]};
    if (counts[0] * counts[1] * counts[2] == 0)
        count_probes(box, options->spacing > 0 ? options->spacing : find_spacing(box, UNIFORM_PROBE_COUNT), counts);
    if (counts[0] * counts[1] * counts[2] > BAKE_PROBES_MAX_COUNT)
        return set_error(error, BAKE_ERROR_ARGUMENT, "the grid would be %.0f x %.0f x %.0f; the limit is %u probes",
                         counts[0], counts[1], counts[2], BAKE_PROBES_MAX_COUNT);
    *out = (bake_probe_grid){{(uint32_t)counts[0], (uint32_t)counts[1], (uint32_t)counts[2]}, box};
    return BAKE_OK;
}

static bake_box pad_box(bake_box box, float padding) {
    const bake_vec3 margin = {padding, padding, padding};
    return (bake_box){bake_sub(box.low, margin), bake_add(box.high, margin)};
}

static bake_box intersect_boxes(bake_box a, bake_box b) {
    return (bake_box){bake_max(a.low, b.low), bake_min(a.high, b.high)};
}

static bool contains_point(bake_box box, bake_vec3 point) {
    return bake_largest(get_outside_distances(box, point)) <= 0;
}

static double get_volume(bake_box box) {
    return ((double)box.high.x - box.low.x) * ((double)box.high.y - box.low.y) * ((double)box.high.z - box.low.z);
}

static bake_box convert_to_tracer_space(const placement_job *job, bake_box box) {
    const bake_vec3 center = bake_box_center(job->bounds);
    return (bake_box){bake_scale(bake_sub(box.low, center), job->scale),
                      bake_scale(bake_sub(box.high, center), job->scale)};
}

static bake_box convert_to_world_space(const placement_job *job, bake_box box) {
    const bake_vec3 center = bake_box_center(job->bounds);
    return (bake_box){bake_add_scaled(center, box.low, 1 / job->scale),
                      bake_add_scaled(center, box.high, 1 / job->scale)};
}

/* Returns the world-space box of a base grid. Unless it is given, it is padded everywhere but under the scene. */
static bake_box get_base_box(const placement_job *job, float spacing) {
    bake_box box = pad_box(job->bounds, job->has_bounds ? 0 : GRID_PADDING * spacing / job->scale);
    box.low.y = job->bounds.low.y;
    return box;
}

/* Returns the spacing below which the budget cannot resolve the samples. Gaps that are much narrower do not count. */
static float find_resolvable_spacing(const pilot_sample *samples) {
    float low = -24, high = 0; /* Binary logarithms. */
    for (int step = 0; step < 10; step++) {
        const float middle = (low + high) / 2;
        const double limit_squared = exp2f(2 * middle);
        double probe_count = 0;
        for (uint32_t i = 0; i < PILOT_SAMPLE_COUNT; i++) {
            const double squared = (double)samples[i].spacing * samples[i].spacing;
            probe_count += samples[i].area * squared / ((squared + limit_squared) * (squared + limit_squared));
        }
        *(probe_count > MAX_PROBE_COUNT / 4 ? &low : &high) = middle;
    }
    return exp2f(high);
}

/* Returns the lower quartile of the spacing, over the cells that the samples ask for. A sample counts as at most one
 * cell, because the spacing falls to 0 in every corner. */
static float find_typical_spacing(const pilot_sample *samples) {
    float low = -24, high = 0; /* Binary logarithms. */
    for (int step = 0; step < 10; step++) {
        const float middle = (low + high) / 2, limit_squared = exp2f(2 * middle);
        double balance = 0;
        for (uint32_t i = 0; i < PILOT_SAMPLE_COUNT; i++) {
            const float squared = samples[i].spacing * samples[i].spacing + samples[i].area;
            if (squared > 0) balance += samples[i].area / squared * (squared < limit_squared ? 0.75F : -0.25F);
        }
        *(balance > 0 ? &high : &low) = middle;
    }
    return exp2f(high);
}

/* A sample's weight is its area over its spacing: by area alone open spaces would outweigh rooms, and by area over
 * spacing squared, a bush would. It is less where the spacing is too fine to resolve, or as coarse as a skybox's. */
static void weigh_samples(placement_job *job, pilot_sample *pilots) {
    const bake_box box = pad_box(convert_to_tracer_space(job, job->bounds), 1e-3F);
    for (uint32_t i = 0; i < PILOT_SAMPLE_COUNT; i++)
        if (!contains_point(box, pilots[i].position)) pilots[i].area = 0;
    const float typical = find_typical_spacing(pilots),
                limit = bake_maxf(find_resolvable_spacing(pilots), MIN_SPACING_FACTOR * typical);
    float total = 0, min_log_spacing = 0;
    for (uint32_t i = 0; i < PILOT_SAMPLE_COUNT; i++) {
        const float spacing = pilots[i].spacing, squared = spacing * spacing + limit * limit + pilots[i].area / 4,
                    excess = spacing / (MAX_SPACING_FACTOR * typical),
                    weight = pilots[i].area * spacing / squared / (1 + excess * excess);
        if (!(weight > 0 && isfinite(weight))) continue;
        const float log_spacing = log2f(0.75F * spacing * spacing + 0.25F * squared) / 2;
        job->samples[job->sample_count++] = (weighted_sample){pilots[i].position, log_spacing, weight, 0};
        min_log_spacing = bake_minf(min_log_spacing, log_spacing);
        total += weight;
    }
    for (uint32_t i = 0; i < job->sample_count; i++) job->samples[i].weight /= total;
    /* Given bounds may leave out the surfaces around their space, and so have few samples or none. */
    if (job->has_bounds || (job->base_spacing < COMPACT_SPACING_FACTOR * typical && job->sample_count > 0))
        job->base_spacing = (float)(find_spacing(job->bounds, UNIFORM_PROBE_COUNT) * job->scale);
    /* A cell must span many float steps in world space. */
    const float magnitude = bake_largest(bake_max(bake_abs(job->bounds.low), bake_abs(job->bounds.high)));
    min_log_spacing = bake_maxf(min_log_spacing, log2f(magnitude * job->scale) - 17);
    job->step_count =
        (uint32_t)bake_clampf(STEPS_PER_OCTAVE * (log2f(job->base_spacing) - min_log_spacing), 0, MAX_STEP_COUNT);
}

static float compute_error(const weighted_sample *sample, float log_spacing) {
    const float octaves = bake_maxf(log_spacing - sample->log_spacing, 0);
    return sample->weight * octaves * octaves;
}

static void update_errors(const placement_job *job) {
    const float log_base_spacing = log2f(job->base_spacing) - NESTING_PENALTY;
    for (uint32_t i = 0; i < job->sample_count; i++)
        job->samples[i].error = compute_error(&job->samples[i], log_base_spacing);
    for (uint32_t k = 0; k < job->chosen_count; k++) {
        const bake_box box = pad_box(job->chosen[k].box, GRID_PADDING * job->chosen[k].spacing);
        const float log_spacing = log2f(job->chosen[k].spacing) - NESTING_PENALTY;
        for (weighted_sample *sample = job->samples; sample < job->samples + job->sample_count; sample++)
            if (contains_point(box, sample->position))
                sample->error = bake_minf(sample->error, compute_error(sample, log_spacing));
    }
}

static bake_status search_spacing(void *user, size_t step, uint32_t worker, bake_error *) {
    placement_job *job = user;
    const float log_spacing = log2f(job->base_spacing) - (float)(step + 1) / STEPS_PER_OCTAVE;
    gain_sample *gains = job->gains + (size_t)worker * PILOT_SAMPLE_COUNT;
    uint32_t count = 0;
    for (const weighted_sample *sample = job->samples; sample < job->samples + job->sample_count; sample++) {
        gains[count] = (gain_sample){{sample->position.x, sample->position.y, sample->position.z},
                                     sample->error - compute_error(sample, log_spacing)};
        count += gains[count].gain > 0;
    }
    job->candidates[step] = search_grid_box(gains, count, exp2f(log_spacing), job->probe_cost);
    return BAKE_OK;
}

/* Appends the best grid, if any is worth its cost. */
static bake_status add_best_grid(placement_job *job, bool *is_added, bake_error *error) {
    update_errors(job);
    TRY(parallel_for(job->run, nullptr, job->step_count, search_spacing, job, error));
    grid_candidate best = {};
    for (uint32_t step = 0; step < job->step_count; step++)
        if (job->candidates[step].net_gain > best.net_gain) best = job->candidates[step];
    *is_added = best.net_gain > 0;
    if (*is_added) job->chosen[job->chosen_count++] = best;
    return BAKE_OK;
}

/* Later grids can make an earlier one redundant, so each is then chosen again, given all the others. */
static bake_status choose_grids(placement_job *job, bake_error *error) {
    job->chosen_count = 0;
    bool is_added = true;
    while (is_added && job->chosen_count < BAKE_PROBES_MAX_GRIDS - 1) TRY(add_best_grid(job, &is_added, error));
    for (uint32_t remaining = job->chosen_count; remaining > 1; remaining--) {
        memmove(job->chosen, job->chosen + 1, --job->chosen_count * sizeof *job->chosen);
        TRY(add_best_grid(job, &is_added, error));
    }
    return BAKE_OK;
}

/* Returns the number of probes. */
static double emit_grids(placement_job *job, probe_grids *out) {
    grid_candidate *chosen = job->chosen;
    for (uint32_t i = 1; i < job->chosen_count; i++)
        for (uint32_t k = i; k > 0 && chosen[k - 1].spacing < chosen[k].spacing; k--) {
            const grid_candidate finer = chosen[k - 1];
            chosen[k - 1] = chosen[k];
            chosen[k] = finer;
        }
    *out = (probe_grids){1, {make_grid(get_base_box(job, job->base_spacing), job->base_spacing / job->scale)}};
    for (uint32_t i = 0; i < job->chosen_count; i++) {
        const float spacing = chosen[i].spacing;
        const bake_box base_box = get_base_box(job, spacing),
                       box = intersect_boxes(
                           convert_to_world_space(job, pad_box(chosen[i].box, GRID_PADDING * spacing)), base_box);
        if (!(get_min_component(bake_sub(box.high, box.low)) > 0)) continue;
        if (get_volume(box) > MAX_VOLUME_FRACTION * get_volume(base_box))
            *out = (probe_grids){1, {make_grid(base_box, spacing / job->scale)}};
        else
            out->grids[out->count++] = make_grid(box, spacing / job->scale);
    }
    double count = 0;
    for (uint32_t i = 0; i < out->count; i++)
        count += (double)out->grids[i].grid[0] * out->grids[i].grid[1] * out->grids[i].grid[2];
    return count;
}

/* Raises the cost of a probe until the grids fit the budget, and then bisects back toward it. */
static bake_status fit_nested_grids(placement_job *job, probe_grids *out, bake_error *error) {
    float low = 0, high = INFINITY, best_count = 0;
    job->probe_cost = MIN_PROBE_COST;
    for (uint32_t bisection_count = 0; bisection_count <= MAX_BISECTION_COUNT;) {
        probe_grids grids;
        TRY(choose_grids(job, error));
        const float count = (float)emit_grids(job, &grids), excess = count / (float)MAX_PROBE_COUNT;
        *(excess > 1 ? &low : &high) = job->probe_cost;
        if (excess <= 1 && count > best_count) {
            *out = grids;
            best_count = count;
        }
        if (low == 0 || best_count > 0.75 * MAX_PROBE_COUNT) break;
        job->probe_cost = isfinite(high) ? sqrtf(low * high) : low * bake_maxf(powf(excess, 0.8F), 1.15F);
        bisection_count += isfinite(high) != 0;
    }
    return BAKE_OK;
}

/* Returns the coordinate that has SINGLE_GRID_TAIL of the weight below it, on `axis` times `sign`. */
static float find_tail(const placement_job *job, uint32_t axis, float sign) {
    float low = -1, high = 1;
    for (int step = 0; step < 24; step++) {
        const float middle = (low + high) / 2;
        float weight = 0;
        for (const weighted_sample *sample = job->samples; sample < job->samples + job->sample_count; sample++)
            weight += sign * get_component(sample->position, axis) < middle ? sample->weight : 0;
        *(weight > SINGLE_GRID_TAIL ? &high : &low) = middle;
    }
    return sign * low;
}

/* Covers the scene, unless nearly all weight is in a small part of it. */
static bake_probe_grid fit_single_grid(const placement_job *job) {
    bake_box box = job->bounds;
    if (!job->has_bounds && job->sample_count > 0) {
        const bake_box core = {{find_tail(job, 0, 1), find_tail(job, 1, 1), find_tail(job, 2, 1)},
                               {find_tail(job, 0, -1), find_tail(job, 1, -1), find_tail(job, 2, -1)}};
        const bake_box padded =
            intersect_boxes(convert_to_world_space(job, pad_box(core, bake_box_extent(core) / 16)), box);
        if (get_min_component(bake_sub(padded.high, padded.low)) > 0 &&
            get_volume(padded) < MAX_VOLUME_FRACTION * get_volume(box))
            box = padded;
    }
    return make_grid(box, find_spacing(box, UNIFORM_PROBE_COUNT));
}

bake_status place_grids(const traced_scene *scene, bake_box bounds, const bake_probes_options *options,
                        const bake_run *run, probe_grids *out, bake_error *error) {
    const float scale = get_tracer_scale(scene->tracer);
    placement_job job = {.run = run,
                         .bounds = bounds,
                         .has_bounds = options->has_bounds,
                         .scale = scale,
                         .base_spacing = (float)(find_spacing(bounds, BASE_PROBE_COUNT) * scale),
                         .samples = allocate_array(PILOT_SAMPLE_COUNT, sizeof *job.samples),
                         .gains =
                             allocate_array((size_t)get_worker_count(run) * PILOT_SAMPLE_COUNT, sizeof *job.gains)};
    pilot_sample *pilots = allocate_array(PILOT_SAMPLE_COUNT, sizeof *pilots);
    bake_status status =
        job.samples && job.gains && pilots ? trace_pilot_samples(scene, run, pilots, error) : set_memory_error(error);
    if (status == BAKE_OK) weigh_samples(&job, pilots);
    if (status == BAKE_OK && options->is_single_grid) *out = (probe_grids){1, {fit_single_grid(&job)}};
    if (status == BAKE_OK && !options->is_single_grid) status = fit_nested_grids(&job, out, error);
    free(job.samples);
    free(job.gains);
    free(pilots);
    return status;
}
