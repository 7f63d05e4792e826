/* Lays out the grid and prepares the mesh. The sign comes from the generalized winding number (Jacobson, Kavan and
 * Sorkine-Hornung 2013), which degrades smoothly at holes and overlaps, where ray parity fails. */
#include "bakers/sdf/bricks.h"
#include "bakers/sdf/bvh.h"
#include "bakers/sdf/bvh_node.h"
#include "bakers/sdf/centered_mesh.h"
#include "bakers/sdf/classify.h"
#include "bakers/sdf/components.h"
#include "bakers/sdf/voxels.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "geometry/flatten.h"

#include <float.h>
#include <stdlib.h>

bake_sdf_options bake_sdf_default_options(void) {
    return (bake_sdf_options){.size = 64, .padding = 0.05F};
}

static bake_status check_origin(const char *name, const double origin[3], bake_error *error) {
    if (isfinite(origin[0]) && isfinite(origin[1]) && isfinite(origin[2])) return BAKE_OK;
    return set_error(error, BAKE_ERROR_ARGUMENT, "%s must be finite, got (%g, %g, %g)", name, origin[0], origin[1],
                     origin[2]);
}

static bake_status check_options(const bake_sdf_options *options, bake_error *error) {
    const bake_vec3 extents = bake_sub(options->bounds.high, options->bounds.low);
    if (options->has_bounds && !(bake_is_finite(extents) && extents.x > 0 && extents.y > 0 && extents.z > 0))
        return set_error(error, BAKE_ERROR_ARGUMENT,
                         "bounds.high - bounds.low must be positive and finite on every axis, got (%g, %g, %g)",
                         extents.x, extents.y, extents.z);
    TRY(check_origin("bounds_origin", options->bounds_origin, error));
    TRY(check_range("inward", options->inward, BAKE_SDF_INWARD_AUTO, BAKE_SDF_INWARD_SOLID, error));
    TRY(check_float_range("padding", options->padding, 0, 10, error));
    TRY(check_float_range("thickness", options->thickness, 0, FLT_MAX, error));
    TRY(check_float_range("voxel_size", options->voxel_size, 0, FLT_MAX, error));
    return check_range("size", options->size, 2, BAKE_SDF_MAX_SIZE, error);
}

/* `box` is relative to the world-space point `origin`. */
static bake_status create_grid(bake_box box, const double origin[3], const bake_sdf_options *options, bake_sdf *out,
                               bake_error *error) {
    const double low[3] = {box.low.x, box.low.y, box.low.z}, high[3] = {box.high.x, box.high.y, box.high.z};
    const double max_extent = fmax(high[0] - low[0], fmax(high[1] - low[1], high[2] - low[2]));
    const double margin = options->has_bounds ? 0 : options->padding * max_extent + options->thickness / 2.0;
    out->voxel_size = options->voxel_size > 0 ? options->voxel_size : (max_extent + 2 * margin) / options->size;
    double counts[3];
    for (int axis = 0; axis < 3; axis++) {
        /* Rounding in the bounds must not add a layer. */
        counts[axis] = fmax(ceil((high[axis] - low[axis] + 2 * margin) / out->voxel_size - 0.01), 2);
        out->low[axis] = origin[axis] + (low[axis] + high[axis] - counts[axis] * out->voxel_size) / 2;
    }
    if (fmax(counts[0], fmax(counts[1], counts[2])) > BAKE_SDF_MAX_SIZE ||
        counts[0] * counts[1] * counts[2] > BAKE_SDF_MAX_VOXELS)
        return set_error(error, BAKE_ERROR_ARGUMENT,
                         "the volume would be %.0f x %.0f x %.0f voxels; the limits are %u per axis and %u in total",
                         counts[0], counts[1], counts[2], BAKE_SDF_MAX_SIZE, BAKE_SDF_MAX_VOXELS);
    return bake_texture_create(
        (bake_texture){(uint32_t)counts[0], (uint32_t)counts[1], (uint32_t)counts[2], 1, 1, 1, nullptr},
        &out->distances, error);
}

/* `mesh` and its triangles' AABB `box` are relative to `center`. Unreferenced vertices may lie anywhere, so all
 * vertices are clamped to `box`. */
static bake_status transform_mesh_to_voxels(const bake_sdf *sdf, const double center[3], bake_box box,
                                            const bake_surface *mesh, bake_error *error) {
    const bake_sdf grid = {.low = {sdf->low[0] - center[0], sdf->low[1] - center[1], sdf->low[2] - center[2]},
                           .voxel_size = sdf->voxel_size};
    const bake_vec3 low = transform_to_voxel_space(&grid, box.low.x, box.low.y, box.low.z),
                    high = transform_to_voxel_space(&grid, box.high.x, box.high.y, box.high.z);
    if (!(bake_largest(bake_max(bake_abs(low), bake_abs(high))) < 1e7F))
        return set_error(error, BAKE_ERROR_DATA,
                         "the mesh extends more than 1e7 voxels from the bounds, with voxel_size %g", sdf->voxel_size);
    for (bake_vec3 *p = mesh->positions; p < mesh->positions + mesh->vertex_count; p++)
        *p = bake_min(bake_max(transform_to_voxel_space(&grid, p->x, p->y, p->z), low), high);
    return BAKE_OK;
}

typedef struct geometry_job {
    const bake_surface *mesh;
    uint32_t *triangle_indices;
    bool is_unsigned;
    bake_sdf_inward inward;
    mesh_components components;
    sdf_geometry geometry;
} geometry_job;

static bake_status build_full_bvh(geometry_job *job, const bake_run *run, bake_error *error) {
    return build_bvh_topology(job->mesh, job->triangle_indices, job->mesh->triangle_count, run, &job->geometry.exact,
                              error);
}

/* The component search is single-threaded and takes as long as a single-threaded BVH build, so they run concurrently.
 */
static bake_status prepare_task(void *user, size_t item, uint32_t, bake_error *error) {
    geometry_job *job = user;
    if (item == 0) return build_full_bvh(job, &(bake_run){.thread_count = 1}, error);
    return find_components(job->mesh, &job->components) ? BAKE_OK : set_memory_error(error);
}

static bool is_sheet(const mesh_components *components, const mesh_component *component) {
    return components->weights[components->triangles[component->first]] == 0;
}

/* Builds `out` over the surfaces of the solids, over the sheets, or over both. It stays empty if there are none. */
static bake_status build_partial_bvh(const geometry_job *job, bool has_solids, bool has_sheets, const bake_run *run,
                                     distance_bvh *out, bake_error *error) {
    const mesh_components *components = &job->components;
    uint32_t count = 0;
    for (const mesh_component *component = components->items; component < components->items + components->count;
         component++) {
        if (!(is_sheet(components, component) ? has_sheets : has_solids)) continue;
        const uint32_t length = component->count + (is_sheet(components, component) ? component->interior_count : 0);
        for (uint32_t i = 0; i < length; i++)
            job->triangle_indices[count++] = components->triangles[component->first + i];
    }
    free_bvh(out);
    if (count == 0) return BAKE_OK;
    TRY(build_bvh_topology(job->mesh, job->triangle_indices, count, run, out, error));
    TRY(fit_bvh_bounds(job->mesh, run, out, error));
    set_bvh_weights(out, components->weights);
    return BAKE_OK;
}

/* Removes the interior faces of solids, and moves sheets that get a thickness to a separate BVH. */
static bake_status partition_geometry(geometry_job *job, const bake_run *run, bake_error *error) {
    sdf_geometry *geometry = &job->geometry;
    bool has_interior_faces = false, thickens_sheets = false;
    for (uint32_t i = 0; i < job->components.count; i++) {
        const mesh_component *component = &job->components.items[i];
        if (is_sheet(&job->components, component)) {
            thickens_sheets = geometry->half_thickness > 0;
        } else {
            has_interior_faces |= component->interior_count > 0;
            geometry->has_inside = true;
            geometry->is_open |= component->is_open;
        }
    }
    if (has_interior_faces || thickens_sheets)
        TRY(build_partial_bvh(job, true, !thickens_sheets, run, &geometry->exact, error));
    return thickens_sheets ? build_partial_bvh(job, false, true, run, &geometry->thickened, error) : BAKE_OK;
}

static bake_status prepare_geometry(geometry_job *job, const bake_run *run, bake_sdf_report *report,
                                    bake_error *error) {
    sdf_geometry *geometry = &job->geometry;
    if (!job->triangle_indices) return set_memory_error(error);
    for (uint32_t i = 0; i < job->mesh->triangle_count; i++) job->triangle_indices[i] = i;
    TRY(job->is_unsigned ? build_full_bvh(job, run, error) : parallel_for(run, nullptr, 2, prepare_task, job, error));

    TRY(fit_bvh_bounds(job->mesh, run, &geometry->exact, error));
    if (job->is_unsigned) {
        geometry->thickened = geometry->exact;
        geometry->exact = (distance_bvh){};
        return BAKE_OK;
    }
    TRY(classify_components(&geometry->exact, &job->components, job->inward, run, report, error));
    return partition_geometry(job, run, error);
}

static bake_status compute_mesh_sdf(const bake_surface *mesh, const double center[3], const bake_sdf_options *options,
                                    const bake_run *run, bake_sdf *out, bake_error *error) {
    const bake_box box = compute_triangle_bounds(mesh);
    TRY(options->has_bounds ? create_grid(options->bounds, options->bounds_origin, options, out, error)
                            : create_grid(box, center, options, out, error));
    TRY(transform_mesh_to_voxels(out, center, box, mesh, error));
    geometry_job job = {.mesh = mesh,
                        .triangle_indices = allocate_array(mesh->triangle_count, sizeof(uint32_t)),
                        .is_unsigned = options->is_unsigned,
                        .inward = options->inward,
                        .geometry.half_thickness = (float)(options->thickness / (2 * out->voxel_size))};
    bake_status status = prepare_geometry(&job, run, &out->report, error);
    free(job.triangle_indices);
    free_components(&job.components);
    if (status == BAKE_OK) status = fill_sdf_volume(&job.geometry, run, out, error);
    free_bvh(&job.geometry.exact);
    free_bvh(&job.geometry.thickened);
    return status;
}

/* Writes the world-space point that float positions are relative to, so that they are most precise in the grid. */
static void choose_center(const bake_scene *scene, const bake_sdf_options *options, double center[3]) {
    if (!options->has_bounds) {
        compute_scene_center(scene, center);
        return;
    }
    const bake_vec3 local = bake_box_center(options->bounds);
    center[0] = options->bounds_origin[0] + local.x;
    center[1] = options->bounds_origin[1] + local.y;
    center[2] = options->bounds_origin[2] + local.z;
}

bake_status bake_sdf_from_scene(const bake_scene *scene, const bake_sdf_options *options, const bake_run *run,
                                bake_sdf *out, bake_error *error) {
    *out = (bake_sdf){};
    TRY(check_options(options, error));
    TRY(check_origin("scene origin", scene->origin, error));
    TRY(bake_scene_check(scene, error));
    double center[3];
    choose_center(scene, options, center);
    bake_surface mesh;
    bake_status status = create_centered_mesh(scene, center, &mesh, error);
    if (status == BAKE_OK) status = compute_mesh_sdf(&mesh, center, options, run, out, error);
    bake_surface_free(&mesh);
    if (status != BAKE_OK) bake_sdf_free(out);
    return status;
}
