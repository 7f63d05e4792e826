/* Each mesh has an AABB, and one for each chunk of consecutive triangles. Only accepted chunks are transformed. */
#include "geometry/triangle_visitor.h"

#include "core/memory.h"
#include "core/status.h"
#include "geometry/transform.h"
#include "math/scalar.h"

constexpr uint32_t CHUNK_TRIANGLE_COUNT = 128;

typedef struct chunked_mesh {
    bake_box box, *chunk_boxes;
} chunked_mesh;

static bool init_chunked_mesh(chunked_mesh *chunked, const bake_mesh *mesh) {
    chunked->box = bake_box_empty();
    chunked->chunk_boxes =
        allocate_array(divide_round_up(mesh->triangle_count, CHUNK_TRIANGLE_COUNT), sizeof(bake_box));
    if (!chunked->chunk_boxes) return false;
    for (uint32_t first = 0; first < mesh->triangle_count; first += CHUNK_TRIANGLE_COUNT) {
        const uint32_t end = min_u32(first + CHUNK_TRIANGLE_COUNT, mesh->triangle_count);
        bake_box box = bake_box_empty();
        for (uint32_t i = 3 * first; i < 3 * end; i++) box = bake_box_with(box, mesh->positions[mesh->indices[i]]);
        chunked->chunk_boxes[first / CHUNK_TRIANGLE_COUNT] = box;
        chunked->box = bake_box_union(chunked->box, box);
    }
    return true;
}

static void visit_instance(const bake_instance *instance, const bake_mesh *mesh, const chunked_mesh *chunked,
                           const triangle_visitor *visitor) {
    if (!visitor->accept_box(visitor->user, transform_box(instance, chunked->box))) return;
    const bool mirrored = is_mirrored(instance);
    for (uint32_t first = 0; first < mesh->triangle_count; first += CHUNK_TRIANGLE_COUNT) {
        const bake_box box = transform_box(instance, chunked->chunk_boxes[first / CHUNK_TRIANGLE_COUNT]);
        if (!visitor->accept_box(visitor->user, box)) continue;
        for (uint32_t i = first; i < min_u32(first + CHUNK_TRIANGLE_COUNT, mesh->triangle_count); i++) {
            const bake_mat3 corners = transform_triangle(instance, mesh, i);
            visitor->visit_triangle(visitor->user, mirrored ? &(bake_mat3){corners.x, corners.z, corners.y} : &corners);
        }
    }
}

static bool visit_instances(const bake_scene *scene, chunked_mesh *chunked_meshes, const triangle_visitor *visitor) {
    /* Instances are often sorted by position, so that each would improve on a search's best result so far. Stepping by
     * a prime above 2^32 permutes them. */
    constexpr uint64_t stride = 4294967311;
    for (uint64_t i = 0, index = 0; i < scene->instance_count; i++, index = (index + stride) % scene->instance_count) {
        const bake_instance *instance = &scene->instances[index];
        const bake_mesh *mesh = &scene->meshes[instance->mesh];
        if (instance->occluder || mesh->triangle_count == 0) continue;
        chunked_mesh *chunked = &chunked_meshes[instance->mesh];
        if (!chunked->chunk_boxes && !init_chunked_mesh(chunked, mesh)) return false;
        visit_instance(instance, mesh, chunked, visitor);
    }
    return true;
}

bake_status visit_baked_triangles(const bake_scene *scene, const triangle_visitor *visitor, bake_error *error) {
    chunked_mesh *chunked_meshes = allocate_array(scene->mesh_count, sizeof *chunked_meshes);
    const bool succeeded = chunked_meshes && visit_instances(scene, chunked_meshes, visitor);
    for (uint32_t i = 0; chunked_meshes && i < scene->mesh_count; i++) free(chunked_meshes[i].chunk_boxes);
    free(chunked_meshes);
    return succeeded ? BAKE_OK : set_memory_error(error);
}
