/* The triangles on a non-manifold edge are sorted by their angle around it. Two consecutive ones bound a wedge of
 * space, so the sides that face the wedge are in one shell (Weiler's radial edge structure, 1986). */
#include "bakers/sdf/shells.h"

#include "core/memory.h"

#include <stdlib.h>

constexpr float COPLANAR_ANGLE = 1e-3F; /* In radians. */
constexpr float BRANCH_CUT = -2.7F;     /* Angles wrap here, because coplanar triangles at pi are common. */

typedef struct edge_use {
    uint64_t edge; /* Its two position IDs, with the lower one in the high bits. */
    uint32_t patch, corner;
    float angle;
    int direction; /* 1 if the patch traverses the edge from the lower ID: its front then faces higher angles. */
} edge_use;

typedef struct link_job {
    const mesh_connectivity *graph;
    const mesh_patches *patches;
    patch_links *links;
    uint32_t *cluster_sets, *shell_sets; /* Union-find parents, for each patch and each side. */
    dynamic_array uses;
} link_job;

static float compute_edge_length(const bake_surface *mesh, uint32_t corner) {
    return bake_length(bake_sub(get_corner_position(mesh, get_next_corner(corner)), get_corner_position(mesh, corner)));
}

static bool collect_edge_uses(link_job *job, uint32_t index) {
    const mesh_connectivity *graph = job->graph;
    const mesh_patch *patch = &job->patches->items[index];
    for (uint32_t i = patch->first; i < patch->first + patch->count; i++) {
        const uint32_t triangle = job->patches->triangles[i];
        for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
            if (graph->opposites[corner] == OPEN_EDGE)
                job->links[index].open_length += compute_edge_length(graph->mesh, corner);
            if (graph->opposites[corner] != NONMANIFOLD_EDGE) continue;
            if (!reserve_items(&job->uses, 1, sizeof(edge_use))) return false;
            const uint64_t start = graph->position_ids[corner], end = graph->position_ids[get_next_corner(corner)];
            ((edge_use *)job->uses.items)[job->uses.count++] =
                (edge_use){.edge = start < end ? start << 32 | end : end << 32 | start,
                           .patch = index,
                           .corner = corner,
                           .direction = (start < end ? 1 : -1) * job->patches->orientations[triangle]};
        }
    }
    return true;
}

static int compare_corners(const edge_use *a, const edge_use *b) {
    return (a->corner > b->corner) - (a->corner < b->corner);
}

static int compare_edges(const void *left, const void *right) {
    const edge_use *a = left, *b = right;
    if (a->edge != b->edge) return a->edge < b->edge ? -1 : 1;
    if (a->patch != b->patch) return a->patch < b->patch ? -1 : 1;
    return compare_corners(a, b);
}

/* Equal angles are ordered as if each patch were offset backward by an amount that grows with its index. That is
 * consistent between edges, and separates solids that touch. */
static int compare_angles(const void *left, const void *right) {
    const edge_use *a = left, *b = right;
    if (a->angle != b->angle) return a->angle < b->angle ? -1 : 1;
    const int64_t difference = b->direction * ((int64_t)b->patch + 1) - a->direction * ((int64_t)a->patch + 1);
    return difference ? (difference > 0) - (difference < 0) : compare_corners(a, b);
}

/* A patch that traverses the edge in both directions continues across it. Removes such pairs, and returns the number of
 * remaining uses. */
static size_t cancel_opposite_uses(edge_use *uses, size_t count) {
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++)
        if (kept_count && uses[kept_count - 1].patch == uses[i].patch &&
            uses[kept_count - 1].direction != uses[i].direction)
            kept_count--;
        else
            uses[kept_count++] = uses[i];
    return kept_count;
}

static void sort_radially(const mesh_connectivity *graph, edge_use *uses, size_t count) {
    bake_vec3 reference = {};
    for (size_t i = 0; i < count; i++) {
        const uint32_t corner = uses[i].corner, next = get_next_corner(corner);
        const bake_vec3 start = get_corner_position(graph->mesh, corner);
        const bake_vec3 axis = bake_scale(bake_normalize(bake_sub(get_corner_position(graph->mesh, next), start)),
                                          graph->position_ids[corner] < graph->position_ids[next] ? 1 : -1);
        const bake_vec3 normal = bake_normalize(
            bake_cross(axis, bake_sub(get_corner_position(graph->mesh, get_previous_corner(corner)), start)));
        if (i == 0) reference = normal;
        const float angle = atan2f(bake_dot(bake_cross(reference, normal), axis), bake_dot(reference, normal));
        uses[i].angle = angle < BRANCH_CUT ? angle + 2 * (float)BAKE_PI : angle;
    }
    qsort(uses, count, sizeof *uses, compare_angles);
    for (size_t i = 1; i < count; i++)
        if (uses[i].angle - uses[i - 1].angle < COPLANAR_ANGLE) uses[i].angle = uses[i - 1].angle;
    qsort(uses, count, sizeof *uses, compare_angles);
}

static void link_edge_uses(const link_job *job, edge_use *uses, size_t count) {
    if (count == 1) {
        job->links[uses->patch].open_length += compute_edge_length(job->graph->mesh, uses->corner);
        return;
    }
    sort_radially(job->graph, uses, count);
    int64_t balance = 0;
    for (size_t i = 0; i < count; i++)
        balance += (int64_t)uses[i].direction * job->patches->items[uses[i].patch].multiplicity;
    for (size_t i = 0; i < count; i++) {
        const edge_use *use = &uses[i], *next = &uses[(i + 1) % count];
        job->links[use->patch].is_linked = true;
        job->links[use->patch].is_unbalanced |= balance != 0;
        join_sets(job->cluster_sets, use->patch, next->patch);
        join_sets(job->shell_sets, 2 * use->patch + (use->direction < 0), 2 * next->patch + (next->direction > 0));
    }
}

static bool run_link_job(link_job *job) {
    const uint32_t count = job->patches->count;
    for (uint32_t i = 0; i < count; i++) job->cluster_sets[i] = i;
    for (uint32_t i = 0; i < 2 * count; i++) job->shell_sets[i] = i;
    for (uint32_t i = 0; i < count; i++)
        if (job->patches->items[i].has_nonmanifold_edges && !collect_edge_uses(job, i)) return false;
    edge_use *uses = job->uses.items;
    if (uses) qsort(uses, job->uses.count, sizeof *uses, compare_edges);
    for (size_t first = 0, end = 0; uses && first < job->uses.count; first = end) {
        while (end < job->uses.count && uses[end].edge == uses[first].edge) end++;
        link_edge_uses(job, uses + first, cancel_opposite_uses(uses + first, end - first));
    }
    for (uint32_t i = 0; i < count; i++) {
        job->links[i].cluster = find_set(job->cluster_sets, i);
        for (uint32_t side = 0; side < 2; side++) job->links[i].shells[side] = find_set(job->shell_sets, 2 * i + side);
    }
    return true;
}

patch_links *link_patches(const mesh_connectivity *graph, const mesh_patches *patches) {
    link_job job = {.graph = graph,
                    .patches = patches,
                    .links = allocate_array(patches->count, sizeof(patch_links)),
                    .cluster_sets = allocate_array(patches->count, sizeof(uint32_t)),
                    .shell_sets = allocate_array(patches->count, 2 * sizeof(uint32_t))};
    const bool succeeded = job.links && job.cluster_sets && job.shell_sets && run_link_job(&job);
    free(job.cluster_sets);
    free(job.shell_sets);
    free(job.uses.items);
    if (succeeded) return job.links;
    free(job.links);
    return nullptr;
}
