#include "geometry/shading_normals.h"

#include "core/memory.h"
#include "core/status.h"
#include "geometry/flatten.h"
#include "geometry/instancing.h"
#include "geometry/normals.h"
#include "geometry/transform.h"

struct instance_normals {
    bake_mat3 normal_matrix;
    bool needs_generated, is_shared, owns_generated;
    bake_vec3
        *generated; /* For each of the mesh's corners; in object space if `is_shared`, and otherwise in world space. */
};

typedef struct mesh_normals {
    bool is_checked, lacks_normals;
    const instance_normals *owner; /* Of the object-space normals. */
} mesh_normals;

static bool is_zero(bake_vec3 vector) {
    return vector.x == 0 && vector.y == 0 && vector.z == 0;
}

static bool lacks_any_normal(const bake_mesh *mesh) {
    for (size_t i = 0; i < (size_t)3 * mesh->triangle_count; i++)
        if (!mesh->normals || is_zero(mesh->normals[mesh->indices[i]]) ||
            !bake_is_finite(mesh->normals[mesh->indices[i]]))
            return true;
    return false;
}

static bool store_corner_normals(const bake_scene *scene, const bake_surface *flattened, const bake_part *part,
                                 const bake_vec3 *corner_normals, instance_normals *out) {
    const bake_instance *instance = &scene->instances[part->instance];
    out->generated = allocate_array(scene->meshes[instance->mesh].triangle_count, 3 * sizeof(bake_vec3));
    out->owns_generated = true;
    const size_t second = is_mirrored(instance) ? 2 : 1; /* Undoes the swap of append_instance_triangles. */
    for (size_t i = part->first_triangle; out->generated && i < part->first_triangle + part->triangle_count; i++) {
        bake_vec3 *corners = out->generated + (size_t)3 * flattened->source_triangles[i];
        corners[0] = corner_normals[3 * i];
        corners[1] = corner_normals[3 * i + second];
        corners[2] = corner_normals[3 * i + 3 - second];
    }
    return out->generated != nullptr;
}

/* Fills `generated` for each instance of `scene` that needs it and is not an occluder. */
static bool generate_normals(const bake_scene *scene, instance_normals *instances) {
    bake_surface flattened;
    const bake_status status = flatten_scene(scene, &flattened, nullptr);
    bake_vec3 *corner_normals = status == BAKE_OK ? compute_corner_normals(&flattened) : nullptr;
    bool succeeded = corner_normals || status == BAKE_ERROR_DATA; /* All triangles may be degenerate. */
    for (uint32_t i = 0; corner_normals && succeeded && i < flattened.part_count; i++) {
        instance_normals *instance = &instances[flattened.parts[i].instance];
        if (instance->needs_generated)
            succeeded = store_corner_normals(scene, &flattened, &flattened.parts[i], corner_normals, instance);
    }
    free(corner_normals);
    bake_surface_free(&flattened);
    return succeeded;
}

static bool share_generated_normals(bake_mesh *mesh, mesh_normals *shared, instance_normals *instance) {
    if (shared->owner) {
        instance->generated = shared->owner->generated;
        return true;
    }
    shared->owner = instance;
    bake_instance identity = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    return generate_normals(&(bake_scene){.mesh_count = 1, .instance_count = 1, .meshes = mesh, .instances = &identity},
                            instance);
}

/* `copied` receives the instances, with those of shared meshes marked as occluders so that they are not flattened. */
static bool init_instances(shading_normals *normals, const bool *is_shared, mesh_normals *meshes,
                           bake_instance *copied) {
    bake_scene copied_scene = *normals->scene;
    copied_scene.instances = copied;
    bool needs_flattening = false;
    for (uint32_t i = 0; i < copied_scene.instance_count; i++) {
        const bake_instance *source = &normals->scene->instances[i];
        copied[i] = *source;
        copied[i].occluder |= is_shared[source->mesh];
        if (source->occluder) continue;
        bake_mesh *mesh = &copied_scene.meshes[source->mesh];
        mesh_normals *state = &meshes[source->mesh];
        if (!state->is_checked) *state = (mesh_normals){.is_checked = true, .lacks_normals = lacks_any_normal(mesh)};
        instance_normals *instance = &normals->instances[i];
        *instance = (instance_normals){.normal_matrix = get_normal_matrix(source),
                                       .needs_generated = state->lacks_normals,
                                       .is_shared = is_shared[source->mesh]};
        if (!instance->needs_generated) continue;
        needs_flattening |= !instance->is_shared;
        if (instance->is_shared && !share_generated_normals(mesh, state, instance)) return false;
    }
    return !needs_flattening || generate_normals(&copied_scene, normals->instances);
}

bake_status init_shading_normals(shading_normals *normals, const bake_scene *scene, bake_error *error) {
    *normals = (shading_normals){scene, allocate_array(scene->instance_count, sizeof(instance_normals))};
    bool *is_shared = select_shared_meshes(scene, MAX_TOTAL_COPIED_TRIANGLES);
    mesh_normals *meshes = allocate_array(scene->mesh_count, sizeof *meshes);
    bake_instance *copied = allocate_array(scene->instance_count, sizeof *copied);
    const bool succeeded =
        normals->instances && is_shared && meshes && copied && init_instances(normals, is_shared, meshes, copied);
    free(is_shared);
    free(meshes);
    free(copied);
    return succeeded ? BAKE_OK : set_memory_error(error);
}

void free_shading_normals(shading_normals *normals) {
    for (uint32_t i = 0; normals->instances && i < normals->scene->instance_count; i++)
        if (normals->instances[i].owns_generated) free(normals->instances[i].generated);
    free(normals->instances);
}

static bake_vec3 get_corner_normal(const instance_normals *instance, const bake_mesh *mesh, size_t corner) {
    bake_vec3 normal = {};
    if (mesh->normals)
        normal = bake_normalize(bake_apply(&instance->normal_matrix, mesh->normals[mesh->indices[corner]]));
    if (!instance->generated || !is_zero(normal)) return normal;
    normal = instance->generated[corner];
    return instance->is_shared ? bake_normalize(bake_apply(&instance->normal_matrix, normal)) : normal;
}

bake_vec3 interpolate_shading_normal(const shading_normals *normals, uint32_t instance_index, uint32_t triangle,
                                     float u, float v) {
    const instance_normals *instance = &normals->instances[instance_index]; /* Zeroed for an occluder. */
    const bake_mesh *mesh = &normals->scene->meshes[normals->scene->instances[instance_index].mesh];
    const size_t first = (size_t)3 * triangle;
    const bake_mat3 corners = {get_corner_normal(instance, mesh, first), get_corner_normal(instance, mesh, first + 1),
                               get_corner_normal(instance, mesh, first + 2)};
    return bake_normalize(bake_apply(&corners, bake_v3(1 - u - v, u, v)));
}
