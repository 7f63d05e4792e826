#include "integrator/emitters.h"

#include "core/memory.h"
#include "geometry/transform.h"
#include "integrator/emission_table.h"

/* The normalized axes of an instance with a shared tree have at least this determinant, so that they can be inverted.
 */
constexpr float MIN_DETERMINANT = 1e-9F;

static float get_emission_factor(const bake_mesh *mesh) {
    return bake_sum(bake_max(mesh->material.emission, bake_v3(0, 0, 0)));
}

/* `table` is that of the mesh's emissive bitmap, if it has one. */
static bool find_emitting_triangles(const bake_mesh *mesh, const emission_table *table, emissive_mesh *out) {
    out->radiances = allocate_array(mesh->triangle_count, sizeof *out->radiances);
    out->light_indices = allocate_array(mesh->triangle_count, sizeof *out->light_indices);
    out->triangles = allocate_array(mesh->triangle_count, sizeof *out->triangles);
    if (!out->radiances || !out->light_indices || !out->triangles) return false;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        out->radiances[i] = get_emission_factor(mesh) * (table->bitmap ? estimate_mean_emission(table, mesh, i) : 1);
        out->light_indices[i] = out->radiances[i] > 0 ? out->light_count : NO_LIGHT;
        if (out->radiances[i] > 0) out->triangles[out->light_count++] = i;
    }
    return true;
}

static bool is_pending(const emitter_set *set, uint32_t mesh) {
    return !set->meshes[mesh].radiances && set->meshes[mesh].instance_count > 0 &&
           get_emission_factor(&set->source->meshes[mesh]) > 0;
}

/* Processes the meshes that share a bitmap together, so that it is summed once and only one table exists at a time. */
static bool find_all_emitting_triangles(const emitter_set *set, const srgb_table *srgb) {
    const bake_scene *source = set->source;
    bool has_memory = true;
    for (uint32_t first = 0; has_memory && first < source->mesh_count; first++) {
        if (!is_pending(set, first)) continue;
        const bake_bitmap *bitmap = source->meshes[first].material.emissive.bitmap;
        emission_table table = {};
        has_memory = !bitmap || build_emission_table(bitmap, srgb, &table);
        for (uint32_t i = first; has_memory && i < source->mesh_count; i++)
            if (source->meshes[i].material.emissive.bitmap == bitmap && is_pending(set, i))
                has_memory = find_emitting_triangles(&source->meshes[i], &table, &set->meshes[i]);
        free(table.sums);
    }
    return has_memory;
}

/* The two triangles of a quad are too alike for importances to repay their cost. */
static light_tree_kind select_tree_kind(uint32_t light_count, bool is_one_instance) {
    return is_one_instance && light_count <= 2 ? LIGHT_TREE_POWER : LIGHT_TREE_TRIANGLES;
}

static bake_vec3 get_corner(const bake_mesh *mesh, uint32_t triangle, size_t corner) {
    return mesh->positions[mesh->indices[(size_t)3 * triangle + corner]];
}

static bool build_shared_tree(const bake_mesh *source, emissive_mesh *mesh) {
    light_bounds *lights = allocate_array(mesh->light_count, sizeof *lights);
    if (!lights) return false;
    mesh->box = bake_box_empty();
    for (uint32_t i = 0; i < 3 * mesh->light_count; i++)
        mesh->box = bake_box_with(mesh->box, get_corner(source, mesh->triangles[i / 3], i % 3));
    const bake_vec3 center = bake_box_center(mesh->box);
    const float scale = 1 / bake_box_extent(mesh->box);
    double power = 0;
    for (uint32_t i = 0; i < mesh->light_count; i++) {
        const uint32_t triangle = mesh->triangles[i];
        const bake_mat3 corners = {bake_scale(bake_sub(get_corner(source, triangle, 0), center), scale),
                                   bake_scale(bake_sub(get_corner(source, triangle, 1), center), scale),
                                   bake_scale(bake_sub(get_corner(source, triangle, 2), center), scale)};
        lights[i] = make_triangle_light_bounds(&corners, mesh->radiances[triangle], source->material.double_sided);
        power += lights[i].power;
    }
    bake_mat3 *moments = &mesh->normal_moments;
    for (uint32_t i = 0; i < mesh->light_count; i++) {
        const bake_vec3 normal = lights[i].axis, weighted = bake_scale(normal, (float)(lights[i].power / power));
        *moments = (bake_mat3){bake_add_scaled(moments->x, weighted, normal.x),
                               bake_add_scaled(moments->y, weighted, normal.y),
                               bake_add_scaled(moments->z, weighted, normal.z)};
    }
    const bool is_built = build_light_tree(LIGHT_TREE_TRIANGLES, lights, mesh->light_count, &mesh->tree);
    free(lights);
    return is_built;
}

/* Returns the determinant times the inverse transpose. It transforms a normal whose length is an area. */
static bake_mat3 compute_cofactors(const bake_mat3 *m) {
    return (bake_mat3){bake_cross(m->y, m->z), bake_cross(m->z, m->x), bake_cross(m->x, m->y)};
}

static bake_mat3 scale_matrix(const bake_mat3 *m, float scale) {
    return (bake_mat3){bake_scale(m->x, scale), bake_scale(m->y, scale), bake_scale(m->z, scale)};
}

static emissive_instance prepare_instance(const ray_tracer *tracer, const bake_instance *source,
                                          const emissive_mesh *mesh) {
    emissive_instance instance = {.is_mirrored = is_mirrored(source)};
    const bake_mat3 unit_axes = get_normalized_axes(source), cofactors = compute_cofactors(&unit_axes);
    if (mesh->tree.light_count == 0 || fabsf(bake_dot(unit_axes.x, cofactors.x)) < MIN_DETERMINANT) return instance;
    const float tracer_scale = get_tracer_scale(tracer);
    instance.has_shared_tree = true;
    instance.axes = scale_matrix(&source->axes, tracer_scale * bake_box_extent(mesh->box));
    instance.inverse_transpose = scale_matrix(&cofactors, 1 / bake_dot(instance.axes.x, cofactors.x));
    instance.origin = bake_add_scaled(transform_to_tracer_space(tracer, source->origin),
                                      bake_apply(&source->axes, bake_box_center(mesh->box)), tracer_scale);
    return instance;
}

/* The power grows by the RMS growth of the triangles' areas, which is exact for a flat mesh or a uniform scale. */
static light_bounds compute_instance_bounds(const emissive_instance *instance, const emissive_mesh *mesh) {
    light_bounds bounds = transform_light_bounds(&mesh->tree.bounds,
                                                 &(bake_instance){.axes = instance->axes, .origin = instance->origin});
    const bake_mat3 cofactors = compute_cofactors(&instance->axes), *moments = &mesh->normal_moments;
    bounds.power *= sqrtf(bake_dot(cofactors.x, bake_apply(&cofactors, moments->x)) +
                          bake_dot(cofactors.y, bake_apply(&cofactors, moments->y)) +
                          bake_dot(cofactors.z, bake_apply(&cofactors, moments->z)));
    return bounds;
}

/* Fills in the instance's entries of `lights` and of set->emitters. */
static void add_instance_lights(const emitter_set *set, const ray_tracer *tracer, uint32_t index,
                                light_bounds *lights) {
    const uint32_t mesh_index = set->source->instances[index].mesh;
    const emissive_mesh *mesh = &set->meshes[mesh_index];
    const emissive_instance *instance = &set->instances[index];
    if (instance->has_shared_tree) {
        set->emitters[instance->first_light].instance = index;
        lights[instance->first_light] = compute_instance_bounds(instance, mesh);
        return;
    }
    for (uint32_t i = 0; i < mesh->light_count; i++) {
        const uint32_t triangle = mesh->triangles[i];
        const bake_mat3 corners = get_triangle_vertices(tracer, index, triangle);
        light_bounds *light = &lights[instance->first_light + i];
        *light = make_triangle_light_bounds(&corners, mesh->radiances[triangle],
                                            set->source->meshes[mesh_index].material.double_sided);
        if (instance->is_mirrored) light->axis = bake_scale(light->axis, -1);
        set->emitters[instance->first_light + i] = (emitter){index, triangle};
    }
}

static bool build_scene_tree(emitter_set *set, const ray_tracer *tracer) {
    const bake_scene *source = set->source;
    uint32_t light_count = 0;
    for (uint32_t i = 0; i < source->instance_count; i++) {
        const emissive_mesh *mesh = &set->meshes[source->instances[i].mesh];
        if (mesh->light_count == 0) continue;
        set->instances[i] = prepare_instance(tracer, &source->instances[i], mesh);
        set->instances[i].first_light = light_count;
        light_count += set->instances[i].has_shared_tree ? 1 : mesh->light_count;
    }
    if (light_count == 0) return true;
    light_bounds *lights = allocate_array(light_count, sizeof *lights);
    set->emitters = allocate_array(light_count, sizeof *set->emitters);
    bool is_built = false;
    if (lights && set->emitters) {
        for (uint32_t i = 0; i < source->instance_count; i++) add_instance_lights(set, tracer, i, lights);
        const bool is_one_instance = set->emitters[0].instance == set->emitters[light_count - 1].instance;
        is_built = build_light_tree(select_tree_kind(light_count, is_one_instance), lights, light_count, &set->tree);
    }
    free(lights);
    return is_built;
}

bool build_emitter_set(const traced_scene *scene, const light_tree_kernels *kernels, emitter_set *out) {
    const bake_scene *source = scene->source;
    *out = (emitter_set){.source = source,
                         .kernels = kernels,
                         .meshes = allocate_array(source->mesh_count, sizeof *out->meshes),
                         .instances = allocate_array(source->instance_count, sizeof *out->instances)};
    if (!out->meshes || !out->instances) return false;
    for (uint32_t i = 0; i < source->instance_count; i++) out->meshes[source->instances[i].mesh].instance_count++;
    if (!find_all_emitting_triangles(out, &scene->srgb)) return false;
    for (uint32_t i = 0; i < source->mesh_count; i++) {
        emissive_mesh *mesh = &out->meshes[i];
        const bool is_shared = mesh->instance_count > 1 && mesh->light_count > LIGHT_NODE_WIDTH;
        if (is_shared && !build_shared_tree(&source->meshes[i], mesh)) return false;
    }
    return build_scene_tree(out, scene->tracer);
}

void free_emitter_set(emitter_set *set) {
    for (uint32_t i = 0; set->meshes && i < set->source->mesh_count; i++) {
        free(set->meshes[i].radiances);
        free(set->meshes[i].light_indices);
        free(set->meshes[i].triangles);
        free_light_tree(&set->meshes[i].tree);
    }
    free(set->meshes);
    free(set->instances);
    free(set->emitters);
    free_light_tree(&set->tree);
}

/* An affine map preserves the side of a plane that a point is on, so the tree culls the same triangles in either space.
 */
static light_receiver transform_to_tree_space(const emissive_instance *instance, const light_receiver *receiver) {
    return (light_receiver){
        bake_apply_transposed(&instance->inverse_transpose, bake_sub(receiver->origin, instance->origin)),
        bake_normalize(bake_apply_transposed(&instance->axes, receiver->normal))};
}

float select_emitter(const emitter_set *set, const light_receiver *receiver, double *random, emitter *out) {
    const light_selection selection = set->kernels->select_light(&set->tree, receiver, random);
    if (selection.light_index == NO_LIGHT) return 0;
    *out = set->emitters[selection.light_index];
    const emissive_instance *instance = &set->instances[out->instance];
    if (!instance->has_shared_tree) return selection.probability;
    const emissive_mesh *mesh = &set->meshes[set->source->instances[out->instance].mesh];
    const light_receiver local_receiver = transform_to_tree_space(instance, receiver);
    const light_selection local_selection = set->kernels->select_light(&mesh->tree, &local_receiver, random);
    if (local_selection.light_index == NO_LIGHT) return 0;
    out->triangle = mesh->triangles[local_selection.light_index];
    return selection.probability * local_selection.probability;
}

float compute_emitter_probability(const emitter_set *set, const light_receiver *receiver, emitter selected) {
    const emissive_instance *instance = &set->instances[selected.instance];
    const emissive_mesh *mesh = &set->meshes[set->source->instances[selected.instance].mesh];
    const uint32_t light_index = mesh->light_indices[selected.triangle];
    if (!instance->has_shared_tree)
        return set->kernels->compute_probability(&set->tree, receiver, instance->first_light + light_index);
    const light_receiver local_receiver = transform_to_tree_space(instance, receiver);
    return set->kernels->compute_probability(&set->tree, receiver, instance->first_light) *
           set->kernels->compute_probability(&mesh->tree, &local_receiver, light_index);
}
