#include "geometry/mesh_components.h"

#include "core/memory.h"
#include "geometry/weld.h"

/* `labels` is zeroed, and receives 1 + the component of each set's representative. */
static void label_triangles(const bake_mesh *mesh, const uint32_t *position_ids, uint32_t *parents, uint32_t *labels,
                            mesh_components *out) {
    for (uint32_t i = 0; i < mesh->vertex_count; i++) parents[i] = i;
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++)
        join_sets(parents, position_ids[mesh->indices[i]], position_ids[mesh->indices[i - i % 3]]);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        uint32_t *label = &labels[find_set(parents, position_ids[mesh->indices[3 * i]])];
        if (!*label) *label = ++out->count;
        out->ids[i] = *label - 1;
    }
}

static bool find_mesh_components(const bake_mesh *mesh, mesh_components *out) {
    *out = (mesh_components){.ids = allocate_array(mesh->triangle_count, sizeof(uint32_t))};
    const size_t count = mesh->vertex_count;
    uint32_t *scratch = allocate_array(count, 3 * sizeof *scratch), position_count;
    const bool is_welded =
        out->ids && scratch &&
        weld_records((const float *)mesh->positions, 3, mesh->vertex_count, scratch, &position_count);
    if (is_welded) label_triangles(mesh, scratch, scratch + count, scratch + 2 * count, out);
    free(scratch);
    out->bounds = allocate_array(out->count, sizeof *out->bounds);
    if (!is_welded || !out->bounds) return false;
    for (uint32_t i = 0; i < out->count; i++) out->bounds[i] = bake_box_empty();
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++)
        out->bounds[out->ids[i / 3]] = bake_box_with(out->bounds[out->ids[i / 3]], mesh->positions[mesh->indices[i]]);
    return build_vertex_adjacency(out->ids, mesh->triangle_count, out->count, &out->members);
}

mesh_components *find_scene_components(const bake_scene *scene) {
    mesh_components *components = allocate_array(scene->mesh_count, sizeof *components);
    for (uint32_t i = 0; components && i < scene->instance_count; i++) {
        const uint32_t mesh = scene->instances[i].mesh;
        if (components[mesh].ids || find_mesh_components(&scene->meshes[mesh], &components[mesh])) continue;
        free_scene_components(scene, components);
        return nullptr;
    }
    return components;
}

void free_scene_components(const bake_scene *scene, mesh_components *components) {
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        free(components[i].ids);
        free(components[i].bounds);
        free_vertex_adjacency(&components[i].members);
    }
    free(components);
}

float compute_world_extent(const bake_instance *instance, bake_box box) {
    const bake_mat3 axes = {bake_abs(instance->axes.x), bake_abs(instance->axes.y), bake_abs(instance->axes.z)};
    return bake_largest(bake_apply(&axes, bake_sub(box.high, box.low)));
}

bool is_finely_tessellated(const bake_scene *scene, const mesh_components *components, float fraction) {
    const bake_instance *end = scene->instances + scene->instance_count;
    float min_extent = INFINITY;
    for (const bake_instance *instance = scene->instances; instance < end; instance++)
        for (uint32_t i = 0; i < components[instance->mesh].count; i++)
            min_extent = bake_minf(min_extent, compute_world_extent(instance, components[instance->mesh].bounds[i]));
    for (const bake_instance *instance = scene->instances; instance < end; instance++) {
        const bake_mesh *mesh = &scene->meshes[instance->mesh];
        for (uint32_t i = 0; !instance->occluder && i < 3 * mesh->triangle_count; i++) {
            const bake_vec3 edge =
                bake_sub(mesh->positions[mesh->indices[i]], mesh->positions[mesh->indices[get_next_corner(i)]]);
            if (!(bake_length(bake_scale(bake_apply(&instance->axes, edge), 1 / min_extent)) <= fraction)) return false;
        }
    }
    return true;
}
