/* A vertex's transfer is the mean, over cosine-distributed paths, of the throughput times the SH basis Y in the escape
 * direction. The unshadowed transfer U is known in closed form and serves as a control variate with a coefficient c:
 * T = mean(throughput * Y(escape)) + c * (U - mean(Y(primary ray))). c is the unoccluded fraction of the primary rays,
 * rounded to 0 or 1, so at least half of them cancel. An unoccluded vertex is exact, and a fully occluded one is 0.
 *
 * A glossy matrix uses uniformly distributed paths, Y(primary ray) as a second factor, the identity as U, and does not
 * round c. Below the horizon, which no lobe samples, it therefore passes the unoccluded fraction of the environment,
 * and has no discontinuity there to cause ringing.
 *
 * A bounce adds far more variance than a primary ray does. So where few paths bounce, each is split. */
#include "bakers/prt/vertex_transfer.h"

#include "integrator/path_visitor.h"
#include "integrator/visibility.h"
#include "math/sampling.h"
#include "math/scalar.h"
#include "raytrace/ray_queries.h"
#include "sh/sh_kernels.h"

#include <string.h>

constexpr int MAX_COEFFICIENTS = BAKE_PRT_MAX_BANDS * BAKE_PRT_MAX_BANDS;
constexpr int MAX_SPLIT_FACTOR = 2;
constexpr uint32_t PATHS_PER_PORTAL_RAY = 4;
constexpr float MIN_RECORD_DISTANCE = 1; /* In cell sizes. */

/* One vertex's sums over its weighted paths, and the state of its current batch. */
typedef struct vertex_accumulator {
    const transfer_pass *pass;
    transfer_workspace *workspace;
    bake_vec3 normal;
    bake_vec3 *transfer;
    float control_sum, visibility;
    bake_vec3 bent_normal;
    uint32_t ray_count, unoccluded_count;

    const sample_batch *batch;
    float control; /* c, which is constant within a round. */
    float split_weight;
    sphere_samples escapes;
    guide_mixture portals;
    float record_errors[CACHE_ERROR_COUNT]; /* See cache_value. */
} vertex_accumulator;

static size_t get_coefficient_count(const transfer_pass *pass) {
    return (size_t)pass->prt->band_count * pass->prt->band_count;
}

static void flush_escapes(vertex_accumulator *sums) {
    const transfer_pass *pass = sums->pass;
    if (pass->results) {
        bake_vec3 projected[MAX_COEFFICIENTS];
        get_sh_kernels(pass->simd)->project_sh(&sums->escapes, pass->prt->band_count, projected);
        for (size_t i = 0; i < get_coefficient_count(pass); i++)
            sums->transfer[i] = bake_add(sums->transfer[i], projected[i]);
    } else {
        accumulate_bounced_paths(&sums->workspace->matrix, &sums->escapes, sums->workspace->escape_indices);
    }
    sums->escapes.count = 0;
}

static void add_escape(vertex_accumulator *sums, uint32_t sample_index, bake_vec3 direction, bake_vec3 weight) {
    if (sums->escapes.count == PATH_BATCH_SIZE) flush_escapes(sums);
    sums->batch->responses[sample_index] +=
        compute_sky_response(weight, direction) * sums->workspace->cosine_weights[sample_index];
    sums->workspace->escape_indices[sums->escapes.count] = sample_index;
    append_sample(&sums->escapes, direction, bake_scale(weight, sums->batch->path_weight));
}

static float get_escape_weight(float pdf, float portal_pdf) {
    return portal_pdf > 0 ? get_mis_weight(pdf, portal_pdf) : 1;
}

static float evaluate_portal_density(const vertex_accumulator *sums, bake_vec3 origin, bake_vec3 direction) {
    return evaluate_guide_pdf(&sums->portals, origin, direction) / PATHS_PER_PORTAL_RAY;
}

/* Each ray's response is added to that of a primary ray. */
static void accumulate_portal_rays(vertex_accumulator *sums, path_batch *paths) {
    const bake_vec3 origin = paths->rays[0].origin;
    const uint32_t count = divide_round_up((uint32_t)paths->count, PATHS_PER_PORTAL_RAY),
                   seed = hash_pair(~sums->batch->seed, 0);
    const float weight = (float)paths->count / (float)(count * PATHS_PER_PORTAL_RAY);
    shadow_batch *shadows = &paths->shadows;
    shadows->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const bake_vec3 direction = sample_guides(&sums->portals, origin, sample_sobol(i, seed));
        const light_sample sky = {
            direction, INFINITY, {weight, weight, weight}, evaluate_portal_density(sums, origin, direction)};
        const float pdf = bake_dot(direction, sums->normal) / PI_F;
        if (sky.pdf > 0) queue_shadow_ray(shadows, origin, &sky, bake_v3(pdf, pdf, pdf), pdf, i);
    }
    trace_shadow_rays(&sums->pass->integrator->scene, shadows, ~seed);
    for (size_t k = 0; k < shadows->count; k++) {
        if (shadows->hits[k].found) continue;
        add_escape(sums, shadows->sample_indices[k] * PATHS_PER_PORTAL_RAY, shadows->rays[k].direction,
                   shadows->values[k]);
    }
}

static uint32_t count_unoccluded_rays(const path_batch *paths) {
    uint32_t count = 0;
    for (size_t i = 0; i < paths->count; i++) count += !paths->hits[i].found;
    return count;
}

static void update_control(vertex_accumulator *sums, const path_batch *paths) {
    sums->unoccluded_count += count_unoccluded_rays(paths);
    sums->ray_count += (uint32_t)paths->count;
    const float fraction = (float)sums->unoccluded_count / (float)sums->ray_count;
    sums->control = sums->pass->results ? roundf(fraction) : fraction;
}

/* Adds (transmittance - c) * Y for the primary rays. The occlusion and the bent normal use the same control variate. */
static void accumulate_primary_rays(vertex_accumulator *sums, const path_batch *paths) {
    const transfer_pass *pass = sums->pass;
    const bool is_diffuse = pass->results, has_transparency = pass->integrator->scene.has_transparency;
    const float control = sums->control, path_weight = sums->batch->path_weight;
    float visibility = 0;
    bake_vec3 bent_normal = {0, 0, 0};
    for (uint32_t i = 0; i < paths->count; i++) {
        const bake_vec3 direction = paths->rays[i].direction;
        const float escape = (float)!paths->hits[i].found,
                    cosine_weight = is_diffuse ? 1 : 2 * bake_dot(direction, sums->normal);
        sums->workspace->cosine_weights[i] = cosine_weight;
        if (escape == control && is_diffuse && !has_transparency && !(escape > 0 && sums->portals.count)) continue;
        const float mis_weight =
            escape > 0 && sums->portals.count
                ? get_escape_weight(bake_dot(direction, sums->normal) / PI_F,
                                    evaluate_portal_density(sums, paths->rays[i].origin, direction))
                : 1;
        add_escape(sums, i, direction,
                   bake_add_scaled(bake_v3(-control, -control, -control), paths->throughputs[i], escape * mis_weight));
        visibility += (escape - control) * cosine_weight;
        bent_normal = bake_add_scaled(bent_normal, direction, (escape - control) * cosine_weight);
    }
    sums->control_sum += control * path_weight * (float)paths->count;
    sums->visibility += visibility * path_weight;
    sums->bent_normal = bake_add_scaled(sums->bent_normal, bent_normal, path_weight);
    if (is_diffuse) return;
    if (control == 1 && !has_transparency && count_unoccluded_rays(paths) == paths->count) sums->escapes.count = 0;
    accumulate_direct_paths(&sums->workspace->matrix, &sums->escapes);
    sums->escapes.count = 0;
}

/* The first two bands of a transfer vector hold its response. With one band, only the mean is stored. */
static sky_response compute_proxy_response(const bake_vec3 *transfer, size_t count, bake_vec3 albedo) {
    constexpr float SCALE = 1.1816359F; /* sqrt(4 pi) / 3 channels. */
    if (count == 1) return (sky_response){SCALE * bake_dot(albedo, transfer[0])};
    return (sky_response){3 * bake_dot(albedo, transfer[0]), bake_dot(albedo, transfer[3]),
                          bake_dot(albedo, transfer[1]), bake_dot(albedo, transfer[2])} *
           (SCALE / 3);
}

/* Terminates the paths whose hit has a proxy vertex or a record, and adds its pre-pass transfer. */
static void gather_from_prepass(vertex_accumulator *sums, path_batch *paths) {
    const transfer_pass *pass = sums->pass;
    const size_t count = get_coefficient_count(pass);
    uint32_t path_indices[PATH_BATCH_SIZE], vertices[PATH_BATCH_SIZE], proxy_count = 0;
    if (pass->records)
        proxy_count = find_path_records(pass->records, pass->integrator->scene.tracer, paths,
                                        (record_lookup){.min_distance = MIN_RECORD_DISTANCE}, path_indices, vertices);
    /* A loop of its own, so that the cache misses overlap. */
    for (uint32_t i = 0; i < paths->count && !pass->records; i++) {
        if (!paths->hits[i].found) continue;
        path_indices[proxy_count] = i;
        vertices[proxy_count] = find_proxy_vertex(pass->proxies, &paths->hits[i], paths->rays[i].direction);
        proxy_count += vertices[proxy_count] != NO_PROXY;
    }
    for (uint32_t j = 0; j < proxy_count; j++) {
        const uint32_t i = path_indices[j], sample_index = paths->sample_indices[i];
        const material_point point = get_material_point(&pass->integrator->scene, &paths->hits[i]);
        const bake_vec3 albedo =
                            bake_scale(bake_mul(paths->throughputs[i], evaluate_albedo(&point)), sums->split_weight),
                        weight = bake_scale(albedo, sums->batch->path_weight),
                        *restrict transfer = pass->prepass_transfer + vertices[j] * count;
        bake_vec3 *restrict totals = sums->transfer;
        sums->batch->responses[sample_index] +=
            compute_proxy_response(transfer, count, albedo) * sums->workspace->cosine_weights[sample_index];
        for (int k = 0; k < CACHE_ERROR_COUNT && pass->records; k++)
            sums->record_errors[k] += (hash_pair(pass->seed, vertices[j]) >> k & 1 ? 1.0F : -1.0F) *
                                      pass->record_errors[vertices[j]] * bake_sum(albedo) / 3;
        if (pass->results)
            for (size_t k = 0; k < count; k++) totals[k] = bake_add(totals[k], bake_mul(weight, transfer[k]));
        else
            accumulate_cached_transfer(&sums->workspace->matrix, sample_index, weight, transfer);
        paths->hits[i].found = false;
    }
}

static void visit_transfer_paths(void *user, path_batch *paths, uint32_t bounce) {
    vertex_accumulator *sums = user;
    const transfer_pass *pass = sums->pass;
    if (bounce > 0) {
        for (size_t i = 0; i < paths->count; i++)
            if (!paths->hits[i].found)
                add_escape(sums, paths->sample_indices[i], paths->rays[i].direction,
                           bake_scale(paths->throughputs[i],
                                      sums->split_weight * get_escape_weight(paths->pdfs[i], paths->portal_pdfs[i])));
        for (size_t i = 0; i < paths->shadows.count; i++)
            if (!paths->shadows.hits[i].found)
                add_escape(sums, paths->shadows.sample_indices[i], paths->shadows.rays[i].direction,
                           bake_scale(paths->shadows.values[i], sums->split_weight));
        /* With a bounce limit, the pre-pass would add too many bounces here. */
        if (pass->prepass_transfer && pass->integrator->bounce_limit == BAKE_BOUNCES_CONVERGED)
            gather_from_prepass(sums, paths);
        return;
    }
    /* A larger round's batches each cover only part of the hemisphere. */
    if (sums->batch->round_size <= PATH_BATCH_SIZE) update_control(sums, paths);
    accumulate_primary_rays(sums, paths);
    if (sums->portals.count) accumulate_portal_rays(sums, paths);
    if (pass->prepass_transfer) gather_from_prepass(sums, paths);
    if (pass->integrator->bounce_limit > 0)
        sums->split_weight =
            1 / (float)split_paths(paths, pass->is_prepass ? 1 : MAX_SPLIT_FACTOR, (uint32_t)paths->count / 2);
}

static batch_result trace_transfer_batch(void *user, const sample_batch *batch) {
    vertex_accumulator *sums = user;
    const transfer_pass *pass = sums->pass;
    sums->batch = batch;
    sums->split_weight = 1;
    sums->escapes = init_samples(sums->workspace->escapes, PATH_BATCH_SIZE);
    memset(sums->record_errors, 0, sizeof sums->record_errors);
    visit_path_vertices(pass->integrator, batch->paths, batch->seed, visit_transfer_paths, sums);
    flush_escapes(sums);
    if (!pass->results) finish_path_batch(&sums->workspace->matrix);
    batch_result result = {.known_irradiance = sums->control};
    for (int i = 0; i < CACHE_ERROR_COUNT; i++)
        result.shared_variance += sums->record_errors[i] * sums->record_errors[i] / CACHE_ERROR_COUNT;
    return result;
}

/* A vertex on the outside of a building needs no portals, and they would spoil its control variate. */
static void select_portals(vertex_accumulator *sums, const ray *normal_ray, uint32_t seed, path_batch *paths) {
    const path_integrator *integrator = sums->pass->integrator;
    select_guides(integrator->guides, normal_ray->origin, normal_ray->direction, true, &sums->portals);
    if (sums->portals.count == 0) return;
    const bake_mat3 frame = build_orthonormal_frame(normal_ray->direction);
    paths->count = RAY_PACKET_SIZE;
    for (uint32_t i = 0; i < RAY_PACKET_SIZE; i++)
        paths->rays[i] =
            make_ray(normal_ray->origin, bake_apply(&frame, sample_cosine_hemisphere(sample_sobol(i, seed))));
    trace_primary_rays(integrator, paths, false, seed);
    if (count_unoccluded_rays(paths) > RAY_PACKET_SIZE / 4) sums->portals.count = 0;
}

/* Returns the sum of the path weights. */
static float trace_vertex(vertex_accumulator *sums, uint32_t vertex) {
    const transfer_pass *pass = sums->pass;
    const ray *normal_ray = &pass->normal_rays[vertex];
    const uint32_t seed = hash_pair(pass->seed, vertex);
    path_batch *paths = &sums->workspace->paths;
    sums->normal = normal_ray->direction;
    if (pass->results) select_portals(sums, normal_ray, hash_pair(~seed, 0), paths);
    if (pass->control_sets.directions) {
        generate_hemisphere_rays(&pass->control_sets, normal_ray, ~seed, 0, paths);
        trace_primary_rays(pass->integrator, paths, true, ~seed);
        update_control(sums, paths);
    }
    const vertex_totals totals = sample_vertex(&pass->sampler, normal_ray, seed, pass->is_prepass ? nullptr : pass->run,
                                               paths, trace_transfer_batch, sums);
    if (pass->is_prepass && pass->record_errors) pass->record_errors[vertex] = sqrtf(totals.variance);
    return totals.weight;
}

static void compute_unshadowed_transfer(const transfer_pass *pass, bake_vec3 normal, bake_vec3 *transfer) {
    float storage[FLOATS_PER_SAMPLE];
    sphere_samples axis = init_samples(storage, 1);
    append_sample(&axis, normal, bake_v3(1, 1, 1));
    get_sh_kernels(pass->simd)->project_sh(&axis, pass->prt->band_count, transfer);
    for (uint32_t band = 0; band < pass->prt->band_count; band++)
        for (uint32_t i = band * band; i < (band + 1) * (band + 1); i++)
            transfer[i] = bake_scale(transfer[i], (float)bake_sh_cosine_factor(band));
}

/* The mean of all cosine-weighted directions is 2/3 of the normal. */
static void store_occlusion(const bake_prt *prt, uint32_t vertex, const vertex_accumulator *sums, float total_weight) {
    const float visibility = bake_clampf((sums->control_sum + sums->visibility) / total_weight, 0, 1);
    const bake_vec3 normal = prt->surface.normals[vertex],
                    bent = bake_normalize(bake_add_scaled(sums->bent_normal, normal, sums->control_sum * 2 / 3));
    prt->occlusions[vertex] = visibility;
    prt->bent_normals[vertex] = visibility > 0 && visibility < 1 && bake_length(bent) > 0 ? bent : normal;
}

void compute_vertex_transfer(const transfer_pass *pass, transfer_workspace *workspace, uint32_t vertex) {
    const bake_prt *prt = pass->prt;
    const size_t count = get_coefficient_count(pass);
    bake_vec3 totals[MAX_COEFFICIENTS] = {};
    vertex_accumulator sums = {
        .pass = pass, .workspace = workspace, .transfer = totals, .control_sum = pass->integrator ? 0 : 1};
    if (!pass->results) reset_matrix_accumulator(&workspace->matrix, pass->simd, prt->band_count);
    const float total_weight = pass->integrator ? trace_vertex(&sums, vertex) : 1;
    if (!pass->is_prepass) store_occlusion(prt, vertex, &sums, total_weight);
    if (!pass->results) {
        store_transfer_matrix(&workspace->matrix, 2 * PI_F / total_weight, sums.control_sum / total_weight,
                              &prt->glossy, vertex);
        return;
    }
    bake_vec3 *transfer = pass->results + vertex * count;
    compute_unshadowed_transfer(pass, pass->integrator ? sums.normal : prt->surface.normals[vertex], transfer);
    for (size_t i = 0; i < count; i++)
        transfer[i] = bake_scale(bake_add_scaled(totals[i], transfer[i], sums.control_sum), 1 / total_weight);
}
