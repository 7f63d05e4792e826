/* Pilot paths leave the receivers, and the octrees are split until each cell has few of their hits. So cells are small
 * where many paths arrive, whatever the scale of the scene, and surfaces that no receiver depends on get no record. */
#include "integrator/record_placement.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "integrator/receiver.h"
#include "math/strata.h"
#include "raytrace/ray_queries.h"

constexpr uint32_t MAX_PILOT_DEPTH = 4; /* Each bounce continues half of the paths. */
constexpr uint32_t MAX_BATCH_HITS = 2 * PATH_BATCH_SIZE;
constexpr uint32_t HITS_PER_CELL = 32; /* A cell with more pilot hits is split. */
constexpr uint32_t MAX_CELL_RECORDS = 4;
constexpr uint32_t MAX_CELL_HITS = 256; /* Further hits of a cell are ignored. */
constexpr float MAX_FORM_FACTOR = 0.06F;

typedef struct pilot_hit {
    bake_vec3 point, normal, albedo;
    float density; /* Of its source's rays, per unit area. */
} pilot_hit;

/* What the octree construction sorts. */
typedef struct hit_key {
    uint32_t coordinates[3], hit_index;
} hit_key;

typedef struct leaf_cell {
    uint32_t node, first_key, key_count, size_log2, record_count;
    cache_record *records;
} leaf_cell;

typedef struct placement_job {
    path_integrator integrator; /* Without lights or guides. */
    const guide_set *guides;
    receiver_set receivers;
    placement_options options;
    path_batch *batches;
    record_tree *tree;
    uint32_t batch_count, *hit_counts; /* For each batch. */
    pilot_hit *hits;                   /* MAX_BATCH_HITS for each batch. */
    hit_key *keys, *sorted_keys;
    dynamic_array nodes, leaves;
    cache_record *leaf_records; /* MAX_CELL_RECORDS for each leaf. */
} placement_job;

static void start_pilot_paths(const placement_job *job, uint32_t batch, uint32_t seed, path_batch *paths) {
    const ray *selected = nullptr;
    guide_mixture guides;
    paths->count = PATH_BATCH_SIZE;
    for (uint32_t i = 0; i < PATH_BATCH_SIZE; i++) {
        /* Groups of paths share a receiver, and neighboring groups are far apart, so that any prefix is a fair sample.
         */
        const uint32_t group_size = 8, group = i / group_size;
        if (i % group_size == 0) {
            selected = sample_receiver_set(job->receivers,
                                           batch * (PATH_BATCH_SIZE / group_size) + (reverse_bits(group) >> 25),
                                           job->batch_count * (PATH_BATCH_SIZE / group_size), hash_pair(~seed, group));
            select_guides(job->guides, selected->origin, selected->direction, false, &guides);
        }
        const sample_point point = sample_sobol(i % group_size, seed + group);
        const bool is_guided = guides.count > 0 && (i + hash_pair(seed, group)) % group_size == 0;
        const bake_vec3 direction = is_guided ? sample_guides(&guides, selected->origin, point)
                                              : sample_receiver_direction(selected->direction, point);
        paths->rays[i] = make_ray(selected->origin, direction);
        paths->pdfs[i] = evaluate_receiver_pdf(selected->direction, direction);
        if (paths->pdfs[i] == 0) paths->rays[i].t_max = 0;
    }
}

static bake_status trace_pilot_paths(void *user, size_t batch, uint32_t worker, bake_error *) {
    const placement_job *job = user;
    const path_integrator *integrator = &job->integrator;
    const uint32_t seed = hash_pair(job->options.seed, (uint32_t)batch);
    path_batch *paths = &job->batches[worker];
    pilot_hit *hits = job->hits + batch * MAX_BATCH_HITS;
    start_pilot_paths(job, (uint32_t)batch, seed, paths);
    trace_primary_rays(integrator, paths, false, seed);
    for (uint32_t bounce = 0;; bounce++) {
        uint32_t indices[PATH_BATCH_SIZE];
        ray normal_rays[PATH_BATCH_SIZE];
        const size_t count =
            spawn_rays(integrator->scene.tracer, paths->rays, paths->hits, paths->count, indices, normal_rays);
        for (size_t k = 0; k < count; k++) {
            const ray_hit *hit = &paths->hits[indices[k]];
            const material_point point = get_material_point(&integrator->scene, hit);
            const float cosine = -bake_dot(normal_rays[k].direction, paths->rays[indices[k]].direction);
            /* An error that reaches the receiver by a bounce is averaged with many others. */
            hits[job->hit_counts[batch]++] = (pilot_hit){
                normal_rays[k].origin, normal_rays[k].direction, evaluate_albedo(&point),
                bounce > 0 ? 0 : paths->pdfs[indices[k]] * cosine / (hit->distance * hit->distance + 1e-20F)};
        }
        if (count == 0 || bounce + 1 >= min_u32(integrator->bounce_limit, MAX_PILOT_DEPTH)) return BAKE_OK;
        paths->count /= 2;
        extend_paths(integrator, paths, bounce, hash_pair(seed, bounce));
    }
}

/* The root's margins are unequal, so that cell boundaries do not fall on the round coordinates of walls. */
static void set_root_cell(const placement_job *job) {
    bake_box bounds = bake_box_empty();
    for (size_t batch = 0; batch < job->batch_count; batch++)
        for (uint32_t i = 0; i < job->hit_counts[batch]; i++)
            bounds = bake_box_with(bounds, job->hits[batch * MAX_BATCH_HITS + i].point);
    const float extent = bake_maxf(bake_box_extent(bounds), 1e-6F);
    job->tree->corner = bake_add_scaled(bounds.low, bake_v3(0.0131F, 0.0173F, 0.0211F), -extent);
    job->tree->scale = (float)(1U << RECORD_TREE_DEPTH) / (1.0417F * extent);
}

/* Makes the keys, grouped by facing. `starts` has FACING_COUNT + 1 zeros, and receives each group's first key. */
static void make_keys(const placement_job *job, uint32_t *starts) {
    uint32_t ends[FACING_COUNT] = {};
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t batch = 0; batch < job->batch_count; batch++)
            for (uint32_t i = batch * MAX_BATCH_HITS; i < batch * MAX_BATCH_HITS + job->hit_counts[batch]; i++) {
                const uint32_t slot = ends[get_facing(job->hits[i].normal)]++;
                const bake_vec3 cell = bake_scale(bake_sub(job->hits[i].point, job->tree->corner), job->tree->scale);
                if (pass) job->keys[slot] = (hit_key){{(uint32_t)cell.x, (uint32_t)cell.y, (uint32_t)cell.z}, i};
            }
        for (uint32_t facing = 0; !pass && facing < FACING_COUNT; facing++) {
            starts[facing + 1] = starts[facing] + ends[facing];
            ends[facing] = starts[facing];
        }
    }
}

static uint32_t get_child(const hit_key *key, uint32_t bit) {
    return (key->coordinates[0] >> bit & 1) | (key->coordinates[1] >> bit & 1) << 1 |
           (key->coordinates[2] >> bit & 1) << 2;
}

/* Returns false if allocation fails. */
static bool split_cell(placement_job *job, leaf_cell cell) {
    ((uint32_t *)job->nodes.items)[cell.node] = NO_RECORD;
    if (cell.key_count == 0) return true;
    if (cell.key_count <= HITS_PER_CELL || cell.size_log2 <= 2) return append_item(&job->leaves, &cell, sizeof cell);
    if (!reserve_items(&job->nodes, 8, sizeof(uint32_t))) return false;
    const uint32_t first_child = (uint32_t)job->nodes.count, bit = cell.size_log2 - 1;
    ((uint32_t *)job->nodes.items)[cell.node] = first_child;
    job->nodes.count += 8;
    hit_key *keys = job->keys + cell.first_key;
    uint32_t counts[8] = {}, ends[8] = {};
    for (uint32_t i = 0; i < cell.key_count; i++) counts[get_child(&keys[i], bit)]++;
    for (uint32_t child = 1; child < 8; child++) ends[child] = ends[child - 1] + counts[child - 1];
    for (uint32_t i = 0; i < cell.key_count; i++) job->sorted_keys[ends[get_child(&keys[i], bit)]++] = keys[i];
    memcpy(keys, job->sorted_keys, cell.key_count * sizeof *keys);
    for (uint32_t child = 0; child < 8; child++)
        if (!split_cell(job, (leaf_cell){.node = first_child + child,
                                         .first_key = cell.first_key + ends[child] - counts[child],
                                         .key_count = counts[child],
                                         .size_log2 = bit}))
            return false;
    return true;
}

static bool build_octrees(placement_job *job) {
    size_t hit_count = 0;
    for (size_t batch = 0; batch < job->batch_count; batch++) hit_count += job->hit_counts[batch];
    job->keys = allocate_array(hit_count, sizeof *job->keys);
    job->sorted_keys = allocate_array(hit_count, sizeof *job->sorted_keys);
    if (!job->keys || !job->sorted_keys || !reserve_items(&job->nodes, FACING_COUNT, sizeof(uint32_t))) return false;
    job->nodes.count = FACING_COUNT;
    uint32_t starts[FACING_COUNT + 1] = {};
    set_root_cell(job);
    make_keys(job, starts);
    for (uint32_t facing = 0; facing < FACING_COUNT; facing++)
        if (!split_cell(job, (leaf_cell){.node = facing,
                                         .first_key = starts[facing],
                                         .key_count = starts[facing + 1] - starts[facing],
                                         .size_log2 = RECORD_TREE_DEPTH}))
            return false;
    return true;
}

static bake_box get_cell_bounds(const placement_job *job, const leaf_cell *leaf) {
    const uint32_t *coordinates = job->keys[leaf->first_key].coordinates, size = 1U << leaf->size_log2;
    const bake_vec3 low = {(float)(coordinates[0] & -size), (float)(coordinates[1] & -size),
                           (float)(coordinates[2] & -size)};
    return (bake_box){bake_add_scaled(job->tree->corner, low, 1 / job->tree->scale),
                      bake_add_scaled(job->tree->corner, bake_add(low, bake_v3((float)size, (float)size, (float)size)),
                                      1 / job->tree->scale)};
}

/* Starts a record at the hit nearest to the centroid. */
static cache_record start_record(const ray_tracer *tracer, const pilot_hit *hits, uint32_t count, float cell_size) {
    bake_vec3 centroid = {0, 0, 0};
    for (uint32_t i = 0; i < count; i++) centroid = bake_add_scaled(centroid, hits[i].point, 1 / (float)count);
    const pilot_hit *nearest = hits;
    float min_distance = INFINITY;
    for (const pilot_hit *hit = hits; hit < hits + count; hit++) {
        const bake_vec3 offset = bake_sub(hit->point, centroid);
        if (bake_dot(offset, offset) < min_distance) nearest = hit;
        min_distance = bake_minf(min_distance, bake_dot(offset, offset));
    }
    ray_hit occluder;
    trace_rays(tracer, &(ray){nearest->point, nearest->normal, 0, cell_size}, 1, false, false, &occluder);
    return (cache_record){.viewpoint = bake_add_scaled(nearest->point, nearest->normal,
                                                       (occluder.found ? occluder.distance : cell_size) / 2),
                          .cell_size = cell_size,
                          .normal_ray = make_ray(nearest->point, nearest->normal),
                          .albedo = nearest->albedo};
}

/* Gives the record the hits that its viewpoint sees. Moves the others to the front, and returns their count. */
static uint32_t assign_hits(const ray_tracer *tracer, bake_box cell, pilot_hit *hits, uint32_t count,
                            cache_record *record) {
    ray rays[MAX_CELL_HITS];
    ray_hit occluders[MAX_CELL_HITS];
    for (uint32_t i = 0; i < count; i++)
        rays[i] = (ray){record->viewpoint, bake_sub(hits[i].point, record->viewpoint), 0, 0.999F};
    trace_rays(tracer, rays, count, false, true, occluders);
    bake_box bounds = {record->normal_ray.origin, record->normal_ray.origin};
    uint32_t remaining_count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!occluders[i].found) bounds = bake_box_with(bounds, hits[i].point);
    /* The surface extends past the outermost hits, by more if there are few. */
    float assigned_count = 0;
    for (uint32_t i = 0; i < count; i++) assigned_count += (float)!occluders[i].found;
    const float margin = (3 * bake_box_extent(bounds) + record->cell_size / 4) / (assigned_count + 1);
    record->bounds = (bake_box){bake_max(cell.low, bake_sub(bounds.low, bake_v3(margin, margin, margin))),
                                bake_min(cell.high, bake_add(bounds.high, bake_v3(margin, margin, margin)))};
    const bake_vec3 sides = bake_sub(record->bounds.high, record->bounds.low);
    const float area = bake_dot(bake_abs(record->normal_ray.direction),
                                bake_v3(sides.y * sides.z, sides.z * sides.x, sides.x * sides.y));
    for (uint32_t i = 0; i < count; i++)
        if (occluders[i].found)
            hits[remaining_count++] = hits[i];
        else
            record->form_factor += bake_minf(area * hits[i].density, MAX_FORM_FACTOR) / assigned_count;
    return remaining_count;
}

static bake_status create_leaf_records(void *user, size_t index, uint32_t, bake_error *) {
    const placement_job *job = user;
    const ray_tracer *tracer = job->integrator.scene.tracer;
    leaf_cell *leaf = (leaf_cell *)job->leaves.items + index;
    const bake_box cell = get_cell_bounds(job, leaf);
    pilot_hit hits[MAX_CELL_HITS];
    uint32_t count = min_u32(leaf->key_count, MAX_CELL_HITS);
    for (uint32_t i = 0; i < count; i++) hits[i] = job->hits[job->keys[leaf->first_key + i].hit_index];
    leaf->records = job->leaf_records + index * MAX_CELL_RECORDS;
    for (; count > 0 && leaf->record_count < MAX_CELL_RECORDS; leaf->record_count++) {
        cache_record *record = &leaf->records[leaf->record_count];
        *record = start_record(tracer, hits, count, (float)(1U << leaf->size_log2) / job->tree->scale);
        count = assign_hits(tracer, cell, hits, count, record);
        if (leaf->record_count > 0) record[-1].has_next = true;
    }
    return BAKE_OK;
}

static bake_status build_tree(placement_job *job, const bake_run *run, bake_error *error) {
    record_tree *tree = job->tree;
    job->hit_counts = allocate_array(job->batch_count, sizeof *job->hit_counts);
    job->hits = allocate_array((size_t)job->batch_count * MAX_BATCH_HITS, sizeof *job->hits);
    if (!job->hit_counts || !job->hits) return set_memory_error(error);
    TRY(parallel_for(run, "placing the cache", job->batch_count, trace_pilot_paths, job, error));
    if (!build_octrees(job)) return set_memory_error(error);
    const leaf_cell *leaves = job->leaves.items;
    job->leaf_records = allocate_array(job->leaves.count * MAX_CELL_RECORDS, sizeof *job->leaf_records);
    if (!job->leaf_records) return set_memory_error(error);
    TRY(parallel_for(run, nullptr, job->leaves.count, create_leaf_records, job, error));
    size_t record_count = 0;
    for (size_t i = 0; i < job->leaves.count; i++) record_count += leaves[i].record_count;
    tree->records = allocate_array(record_count, sizeof *tree->records);
    if (!tree->records) return set_memory_error(error);
    for (size_t i = 0; i < job->leaves.count; tree->record_count += leaves[i++].record_count) {
        ((uint32_t *)job->nodes.items)[leaves[i].node] = LEAF_FLAG + tree->record_count;
        memcpy(tree->records + tree->record_count, leaves[i].records, leaves[i].record_count * sizeof *tree->records);
    }
    return BAKE_OK;
}

bake_status place_records(const path_integrator *integrator, receiver_set receivers, placement_options options,
                          path_batch *batches, const bake_run *run, record_tree *out, bake_error *error) {
    *out = (record_tree){};
    if (receivers.count == 0) return BAKE_OK;
    placement_job job = {.integrator = {.scene = integrator->scene, .bounce_limit = integrator->bounce_limit},
                         .guides = integrator->guides,
                         .receivers = receivers,
                         .options = options,
                         .batches = batches,
                         .tree = out,
                         .batch_count = divide_round_up(options.path_count, PATH_BATCH_SIZE)};
    const bake_status status = build_tree(&job, run, error);
    out->nodes = job.nodes.items;
    free(job.hit_counts);
    free(job.hits);
    free(job.keys);
    free(job.sorted_keys);
    free(job.leaves.items);
    free(job.leaf_records);
    return status;
}
