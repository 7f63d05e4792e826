/* A cell is a region that one shell encloses. Each cell is classified as solid or air by the winding of its faces, and
 * a patch's weight is then solid(back) - solid(front). That handles interior and two-sided faces, but needs patches
 * that do not intersect. Where the file's winding is balanced on every edge of a cluster, it defines a solid too,
 * whether or not patches intersect; it is used if it encloses more. */
#include "bakers/sdf/cells.h"

#include "bakers/sdf/moments.h"
#include "bakers/sdf/shells.h"
#include "core/memory.h"

#include <stdlib.h>

constexpr double MAX_OPENING = 0.15;      /* A cell's holes, as a fraction of its area. */
constexpr double MIN_CELL_VOLUME = 1e-6;  /* For compute_relative_volume. */
constexpr double MIN_CAVITY_FRONTS = 0.9; /* The fraction of a cavity's area that must face into it. */
constexpr double MIN_BACK_RATIO = 0.9;    /* Below 1, for a bottomless box between the ground and another box. */
constexpr int PROPAGATION_PASSES = 4;
constexpr double VOLUME_TOLERANCE = 1.001; /* The ratio below which two volumes are equal. */

typedef struct shell_info {
    surface_moments moments; /* With normals that point away from the region. */
    double open_length;
    double back_area, front_area; /* One-sided faces, by the side that the region sees. */
    double exterior_balance;      /* back_area - front_area, of only the faces that have no cell on their other side. */
    double shared_area;           /* Two-sided faces that have a source on their other side. */
    bool is_cell, is_solid;
    bool is_source; /* Whether it is a solid that counts toward its neighbors' shared_area. */
} shell_info;

typedef struct cluster_info {
    surface_moments file_boundary, cell_boundary;
    bool is_unbalanced;
    bool has_outward_cell; /* Whether a solid cell is mostly bounded by back faces. */
} cluster_info;

typedef struct cell_complex {
    const mesh_patches *patches;
    patch_links *links;
    surface_moments *moments; /* For each patch. */
    shell_info *shells;       /* Indexed by patch_links.shells. */
    cluster_info *clusters;   /* Indexed by patch_links.cluster. */
} cell_complex;

static shell_info *get_shell(const cell_complex *cells, uint32_t patch, int side) {
    return &cells->shells[cells->links[patch].shells[side]];
}

/* A patch with one shell on both sides bounds nothing. */
static bool separates_shells(const cell_complex *cells, uint32_t patch) {
    return cells->links[patch].is_linked && get_shell(cells, patch, 0) != get_shell(cells, patch, 1);
}

static void find_cells(const cell_complex *cells) {
    for (uint32_t i = 0; i < cells->patches->count; i++)
        for (int side = 0; side < 2 && separates_shells(cells, i); side++) {
            shell_info *shell = get_shell(cells, i, side);
            add_moments(&shell->moments, &cells->moments[i], side ? 1 : -1);
            shell->open_length += cells->links[i].open_length;
        }
    /* The area of the holes is at most that of a circle with their total perimeter. */
    for (shell_info *shell = cells->shells; shell < cells->shells + (size_t)2 * cells->patches->count; shell++)
        shell->is_cell = compute_relative_volume(&shell->moments) > MIN_CELL_VOLUME &&
                         shell->open_length * shell->open_length / (4 * BAKE_PI) < MAX_OPENING * shell->moments.area;
}

static bool faces_outward(const shell_info *shell) {
    return shell->is_cell && shell->back_area > shell->front_area;
}

/* Interior faces have arbitrary winding, so exterior faces decide first, and a cavity must be almost unanimous. */
static bool is_solid_cell(const shell_info *shell) {
    if (shell->exterior_balance > 0) return true;
    if (shell->exterior_balance < 0) return shell->back_area + shell->shared_area > MIN_BACK_RATIO * shell->front_area;
    return shell->front_area < MIN_CAVITY_FRONTS * shell->moments.area;
}

/* A two-sided face of an outward-facing cell is evidence of a solid on its other side, and so on from that solid. */
static void propagate_solids(const cell_complex *cells) {
    for (uint32_t i = 0; i < cells->patches->count; i++)
        for (int side = 0; side < 2 && separates_shells(cells, i) && !cells->patches->items[i].multiplicity; side++)
            if (get_shell(cells, i, !side)->is_source) get_shell(cells, i, side)->shared_area += cells->moments[i].area;
    for (shell_info *shell = cells->shells; shell < cells->shells + (size_t)2 * cells->patches->count; shell++) {
        shell->is_solid = shell->is_cell && is_solid_cell(shell);
        shell->is_source = faces_outward(shell) || (shell->is_solid && shell->shared_area > 0);
        shell->shared_area = 0;
    }
}

static void classify_cells(const cell_complex *cells) {
    for (uint32_t i = 0; i < cells->patches->count; i++)
        for (int side = 0; side < 2 && separates_shells(cells, i) && cells->patches->items[i].multiplicity; side++) {
            shell_info *shell = get_shell(cells, i, side);
            const double area = cells->moments[i].area;
            *(side ? &shell->back_area : &shell->front_area) += area;
            if (!get_shell(cells, i, !side)->is_cell) shell->exterior_balance += side ? area : -area;
        }
    for (int pass = 0; pass < PROPAGATION_PASSES; pass++) propagate_solids(cells);
}

static int get_cell_weight(const cell_complex *cells, uint32_t patch) {
    return get_shell(cells, patch, 1)->is_solid - get_shell(cells, patch, 0)->is_solid;
}

static void measure_clusters(const cell_complex *cells) {
    for (uint32_t i = 0; i < cells->patches->count; i++) {
        cluster_info *cluster = &cells->clusters[cells->links[i].cluster];
        const shell_info *back = get_shell(cells, i, 1);
        add_moments(&cluster->file_boundary, &cells->moments[i], cells->patches->items[i].multiplicity);
        add_moments(&cluster->cell_boundary, &cells->moments[i], get_cell_weight(cells, i));
        cluster->is_unbalanced |= cells->links[i].is_unbalanced;
        cluster->has_outward_cell |= faces_outward(back);
    }
}

/* An inward-facing cluster with an outward-facing cell is a room with a solid attached, which only cells separate. */
static bool uses_file_winding(const cluster_info *cluster) {
    const double volume = compute_signed_volume(&cluster->file_boundary);
    return !cluster->is_unbalanced && (volume > 0 || !cluster->has_outward_cell) &&
           fabs(volume) > VOLUME_TOLERANCE * compute_signed_volume(&cluster->cell_boundary);
}

static patch_assignment assign_patch(const cell_complex *cells, uint32_t index) {
    const mesh_patch *patch = &cells->patches->items[index];
    const patch_links *links = &cells->links[index];
    const cluster_info *cluster = &cells->clusters[links->cluster];
    const shell_info *front = get_shell(cells, index, 0), *back = get_shell(cells, index, 1);
    const bool is_open = patch->open_edge_count > 0 || links->open_length > 0;
    /* Groups from patch count upward are clusters. */
    const uint32_t group = cells->patches->count + links->cluster;
    if (links->is_linked && uses_file_winding(cluster)) {
        const bool is_inward = compute_signed_volume(&cluster->file_boundary) < 0,
                   is_interior = is_inward ? front->is_cell && back->is_cell : front->is_solid && back->is_solid;
        if (patch->multiplicity || is_interior) return (patch_assignment){group, patch->multiplicity, true, is_open};
    } else if ((front->is_solid || back->is_solid) && cluster->cell_boundary.area > 0) {
        return (patch_assignment){group, (int8_t)get_cell_weight(cells, index), cluster->has_outward_cell, is_open};
    }
    return (patch_assignment){index, 1, patch->multiplicity > 0, is_open || links->is_linked};
}

bool assign_patches(const mesh_connectivity *graph, const mesh_patches *patches, patch_assignment *out) {
    const cell_complex cells = {
        patches, link_patches(graph, patches), allocate_array(patches->count, sizeof(surface_moments)),
        allocate_array(patches->count, 2 * sizeof(shell_info)), allocate_array(patches->count, sizeof(cluster_info))};
    const bool succeeded = cells.links && cells.moments && cells.shells && cells.clusters;
    if (succeeded) {
        for (uint32_t i = 0; i < patches->count; i++)
            if (cells.links[i].is_linked) cells.moments[i] = compute_patch_moments(graph->mesh, patches, i);
        find_cells(&cells);
        classify_cells(&cells);
        measure_clusters(&cells);
        for (uint32_t i = 0; i < patches->count; i++) out[i] = assign_patch(&cells, i);
    }
    free(cells.links);
    free(cells.moments);
    free(cells.shells);
    free(cells.clusters);
    return succeeded;
}
