#include "core/memory.h"
#include "core/status.h"
#include "geometry/transform.h"

#include <stdlib.h>

typedef struct mesh_bounds {
    bool is_computed;
    bake_box box; /* Of the referenced vertices; empty if an index or a position is invalid. */
} mesh_bounds;

static bake_box compute_valid_bounds(const bake_mesh *mesh) {
    bake_box box = bake_box_empty();
    for (size_t i = 0; i < (size_t)3 * mesh->triangle_count; i++) {
        const uint32_t index = mesh->indices[i];
        if (index >= mesh->vertex_count || !bake_is_finite(mesh->positions[index])) return bake_box_empty();
        box = bake_box_with(box, mesh->positions[index]);
    }
    return box;
}

/* Visits the instance's vertices only if its mesh's bounds do not prove them valid. */
static bake_status check_instance(const bake_scene *scene, const bake_instance *instance, mesh_bounds *all_bounds,
                                  bake_error *error) {
    const char *name = instance->name ? instance->name : "";
    if (instance->mesh >= scene->mesh_count)
        return set_error(error, BAKE_ERROR_DATA, "instance '%s': mesh index %u is out of range (mesh_count is %u)",
                         name, instance->mesh, scene->mesh_count);
    const bake_mesh *mesh = &scene->meshes[instance->mesh];
    mesh_bounds *bounds = &all_bounds[instance->mesh];
    if (!bounds->is_computed) *bounds = (mesh_bounds){true, compute_valid_bounds(mesh)};
    if (bake_is_finite(transform_box(instance, bounds->box).low)) return BAKE_OK;
    for (size_t i = 0; i < (size_t)3 * mesh->triangle_count; i++) {
        if (mesh->indices[i] >= mesh->vertex_count)
            return set_error(error, BAKE_ERROR_DATA,
                             "instance '%s', triangle %zu: vertex index %u is out of range (vertex_count is %u)", name,
                             i / 3, mesh->indices[i], mesh->vertex_count);
        if (!bake_is_finite(transform_point(instance, mesh->positions[mesh->indices[i]])))
            return set_error(error, BAKE_ERROR_DATA, "instance '%s': the position of vertex %u is NaN or infinite",
                             name, mesh->indices[i]);
    }
    return BAKE_OK;
}

bake_status bake_scene_check(const bake_scene *scene, bake_error *error) {
    uint64_t triangle_count = 0;
    for (uint32_t i = 0; i < scene->instance_count; i++)
        if (scene->instances[i].mesh < scene->mesh_count)
            triangle_count += scene->meshes[scene->instances[i].mesh].triangle_count;
    if (triangle_count > BAKE_SCENE_MAX_TRIANGLES)
        return set_error(error, BAKE_ERROR_DATA, "the scene has %ju triangles; the limit is %u",
                         (uintmax_t)triangle_count, BAKE_SCENE_MAX_TRIANGLES);
    mesh_bounds *bounds = allocate_array(scene->mesh_count, sizeof *bounds);
    bake_status status = bounds ? BAKE_OK : set_memory_error(error);
    for (uint32_t i = 0; status == BAKE_OK && i < scene->instance_count; i++)
        status = check_instance(scene, &scene->instances[i], bounds, error);
    free(bounds);
    return status;
}

void bake_scene_free(bake_scene *scene) {
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        free(scene->meshes[i].positions);
        free(scene->meshes[i].normals);
        free(scene->meshes[i].uvs);
        free(scene->meshes[i].second_uvs);
        free(scene->meshes[i].colors);
        free(scene->meshes[i].indices);
        free(scene->meshes[i].alphas);
        free(scene->meshes[i].source_triangles);
    }
    for (uint32_t i = 0; i < scene->instance_count; i++) free(scene->instances[i].name);
    for (uint32_t i = 0; i < scene->bitmap_count; i++) free(scene->bitmaps[i].texels);
    free(scene->meshes);
    free(scene->instances);
    free(scene->bitmaps);
    free(scene->lights);
    *scene = (bake_scene){};
}
