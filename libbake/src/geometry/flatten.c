#include "geometry/flatten.h"

#include "core/memory.h"
#include "core/status.h"
#include "geometry/transform.h"
#include "geometry/triangle.h"

#include <string.h>

bake_status count_baked_geometry(const bake_scene *scene, size_t *vertex_count, size_t *triangle_count,
                                 bake_error *error) {
    *vertex_count = *triangle_count = 0;
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        if (scene->instances[i].occluder) continue;
        *vertex_count += scene->meshes[scene->instances[i].mesh].vertex_count;
        *triangle_count += scene->meshes[scene->instances[i].mesh].triangle_count;
    }
    if (*vertex_count > (size_t)3 * BAKE_SCENE_MAX_TRIANGLES)
        return set_error(error, BAKE_ERROR_DATA, "the scene has %zu vertices; the limit is %u", *vertex_count,
                         3 * BAKE_SCENE_MAX_TRIANGLES);
    return BAKE_OK;
}

uint32_t append_instance_triangles(const bake_mesh *mesh, const bake_instance *instance, bake_surface *out) {
    const bake_vec3 *positions = out->positions + out->vertex_count;
    const uint32_t first_triangle = out->triangle_count;
    /* A mirroring transform reverses the winding order, so swap two corners to keep the front face. */
    const size_t second = is_mirrored(instance) ? 2 : 1;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *source = mesh->indices + 3 * i, corners[3] = {source[0], source[second], source[3 - second]};
        const bake_vec3 normal =
            compute_triangle_normal(positions[corners[0]], positions[corners[1]], positions[corners[2]]);
        if (bake_dot(normal, normal) == 0) continue;
        if (out->source_triangles) out->source_triangles[out->triangle_count] = (uint32_t)i;
        uint32_t *indices = out->indices + (size_t)3 * out->triangle_count++;
        for (int corner = 0; corner < 3; corner++) indices[corner] = out->vertex_count + corners[corner];
    }
    return out->triangle_count - first_triangle;
}

static bool append_instance(const bake_scene *scene, uint32_t index, bake_surface *out) {
    const bake_instance *instance = &scene->instances[index];
    const bake_mesh *mesh = &scene->meshes[instance->mesh];
    bake_part submesh = {.instance = index,
                         .first_vertex = out->vertex_count,
                         .vertex_count = mesh->vertex_count,
                         .first_triangle = out->triangle_count,
                         .base_color = mesh->material.base_color,
                         .material = mesh->material.number,
                         .uv_set_count = mesh->uvs ? 1U + (mesh->second_uvs != nullptr) : 0,
                         .has_colors = mesh->colors != nullptr};
    const bake_mat3 normal_transform = get_normal_matrix(instance);
    bake_vec3 *positions = out->positions + submesh.first_vertex, *normals = out->normals + submesh.first_vertex;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        positions[i] = transform_point(instance, mesh->positions[i]);
        if (mesh->normals) normals[i] = bake_normalize(bake_apply(&normal_transform, mesh->normals[i]));
    }
    submesh.triangle_count = append_instance_triangles(mesh, instance, out);
    if (submesh.triangle_count == 0) {
        memset(normals, 0, mesh->vertex_count * sizeof *normals);
        return true;
    }
    submesh.name = strdup(instance->name ? instance->name : "");
    out->vertex_count += submesh.vertex_count;

    out->parts[out->part_count++] = submesh;
    return submesh.name != nullptr;
}

bake_status flatten_scene(const bake_scene *scene, bake_surface *out, bake_error *error) {
    *out = (bake_surface){};
    TRY(bake_scene_check(scene, error));
    size_t vertex_count, triangle_count;
    TRY(count_baked_geometry(scene, &vertex_count, &triangle_count, error));
    out->positions = allocate_array(vertex_count, sizeof(bake_vec3));
    out->normals = allocate_array(vertex_count, sizeof(bake_vec3));
    out->indices = allocate_array(3 * triangle_count, sizeof(uint32_t));
    out->parts = allocate_array(scene->instance_count, sizeof(bake_part));
    out->source_triangles = allocate_array(triangle_count, sizeof(uint32_t));
    if (!out->source_triangles || !out->positions || !out->normals || !out->indices || !out->parts)
        return set_memory_error(error);
    for (uint32_t i = 0; i < scene->instance_count; i++)
        if (!scene->instances[i].occluder && !append_instance(scene, i, out)) return set_memory_error(error);
    return out->triangle_count ? BAKE_OK : set_error(error, BAKE_ERROR_DATA, "there are no triangles to bake");
}

bake_box compute_triangle_bounds(const bake_surface *mesh) {
    bake_box box = bake_box_empty();
    for (size_t i = 0; i < (size_t)3 * mesh->triangle_count; i++)
        box = bake_box_with(box, mesh->positions[mesh->indices[i]]);
    return box;
}
