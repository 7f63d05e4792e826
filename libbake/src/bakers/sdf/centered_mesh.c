#include "bakers/sdf/centered_mesh.h"

#include "core/memory.h"
#include "core/status.h"
#include "geometry/flatten.h"
#include "geometry/transform.h"

/* Returns axes * point + origin - center, rounded to float only at the end. */
static bake_vec3 transform_centered(const bake_instance *instance, bake_vec3 point, const double center[3]) {
    const bake_mat3 *axes = &instance->axes;
    const double x = point.x, y = point.y, z = point.z;
    return bake_v3((float)(axes->x.x * x + axes->y.x * y + axes->z.x * z + (instance->origin.x - center[0])),
                   (float)(axes->x.y * x + axes->y.y * y + axes->z.y * z + (instance->origin.y - center[1])),
                   (float)(axes->x.z * x + axes->y.z * y + axes->z.z * z + (instance->origin.z - center[2])));
}

/* The center need not be exact, so one corner of each triangle and float bounds suffice. */
void compute_scene_center(const bake_scene *scene, double center[3]) {
    bake_box box = bake_box_empty();
    for (const bake_instance *instance = scene->instances; instance < scene->instances + scene->instance_count;
         instance++) {
        const bake_mesh *mesh = &scene->meshes[instance->mesh];
        for (size_t i = 0; i < mesh->triangle_count && !instance->occluder; i++)
            box = bake_box_with(box, transform_point(instance, mesh->positions[mesh->indices[3 * i]]));
    }
    const bake_vec3 local = box.low.x <= box.high.x ? bake_box_center(box) : (bake_vec3){};
    center[0] = scene->origin[0] + local.x;
    center[1] = scene->origin[1] + local.y;
    center[2] = scene->origin[2] + local.z;
}

static void append_instance(const bake_mesh *mesh, const bake_instance *instance, const double center[3],
                            bake_surface *out) {
    bake_vec3 *positions = out->positions + out->vertex_count;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        positions[i] = transform_centered(instance, mesh->positions[i], center);
    append_instance_triangles(mesh, instance, out);
    out->vertex_count += mesh->vertex_count;
}

bake_status create_centered_mesh(const bake_scene *scene, const double center[3], bake_surface *out,
                                 bake_error *error) {
    *out = (bake_surface){};
    size_t vertex_count, triangle_count;
    TRY(count_baked_geometry(scene, &vertex_count, &triangle_count, error));
    out->positions = allocate_array(vertex_count, sizeof(bake_vec3));
    out->indices = allocate_array(3 * triangle_count, sizeof(uint32_t));
    if (!out->positions || !out->indices) return set_memory_error(error);
    const double local_center[3] = {center[0] - scene->origin[0], center[1] - scene->origin[1],
                                    center[2] - scene->origin[2]};
    for (uint32_t i = 0; i < scene->instance_count; i++)
        if (!scene->instances[i].occluder)
            append_instance(&scene->meshes[scene->instances[i].mesh], &scene->instances[i], local_center, out);
    return out->triangle_count ? BAKE_OK : set_error(error, BAKE_ERROR_DATA, "there are no triangles to bake");
}
