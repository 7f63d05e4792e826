#include "scene/instances.h"

#include "core/status.h"
#include "gltf/glb_layout.h"
#include "scene/meshes.h"
#include "scene/node_filter.h"

#include <stdlib.h>
#include <string.h>

/* A primitive that has triangles, as one of the scene's meshes. */
typedef struct mesh_origin {
    uint32_t primitive;
    bool is_skinned;
} mesh_origin;

typedef struct mesh_range {
    uint32_t first, count;
    bool is_imported;
} mesh_range;

typedef struct instance_builder {
    scene_import *import;
    dynamic_array meshes, origins, instances;
    mesh_range *shared_meshes; /* By glTF mesh, for the nodes that do not pose it. */
    uint64_t triangle_count;
} instance_builder;

static bake_status import_primitives(instance_builder *builder, uint32_t node, const cJSON *mesh, mesh_range *out,
                                     bake_error *error) {
    *out = (mesh_range){(uint32_t)builder->meshes.count, 0, true};
    mesh_origin origin = {};
    for (const cJSON *primitive = json_get_first(json_get(mesh, "primitives")); primitive;
         primitive = primitive->next, origin.primitive++) {
        if (!reserve_items(&builder->meshes, 1, sizeof(bake_mesh))) return set_memory_error(error);
        bake_mesh *added = (bake_mesh *)builder->meshes.items + builder->meshes.count++;
        TRY(import_mesh(builder->import, node, primitive, added, &origin.is_skinned, error));
        if (added->triangle_count == 0) {
            builder->meshes.count--;
            continue;
        }
        if (!append_item(&builder->origins, &origin, sizeof origin) ||
            !append_item(&builder->import->primitives, &primitive, sizeof(cJSON *)))
            return set_memory_error(error);
        out->count++;
    }
    return BAKE_OK;
}

static bake_status append_instances(instance_builder *builder, uint32_t node, mesh_range range,
                                    const trs_transform *locals, uint32_t local_count, bool is_occluder,
                                    bake_error *error) {
    scene_import *import = builder->import;
    if (!builder->meshes.items || !builder->origins.items) return BAKE_OK; /* No primitive has triangles. */
    for (uint32_t mesh = range.first; mesh < range.first + range.count; mesh++) {
        builder->triangle_count +=
            (uint64_t)local_count * ((const bake_mesh *)builder->meshes.items)[mesh].triangle_count;
        if (builder->triangle_count > BAKE_SCENE_MAX_TRIANGLES)
            return set_error(error, BAKE_ERROR_DATA,
                             "the scene exceeds the limit of %u triangles, counting each instance",
                             BAKE_SCENE_MAX_TRIANGLES);
    }
    char storage[32];
    const char *name = get_node_name(import->document, node, storage);
    for (uint32_t i = 0; i < local_count; i++) {
        const affine local = convert_trs(&locals[i]), world = multiply_affines(&import->tree.nodes[node].world, &local);
        for (uint32_t mesh = range.first; mesh < range.first + range.count; mesh++) {
            const mesh_origin origin = ((const mesh_origin *)builder->origins.items)[mesh];
            if (!reserve_items(&builder->instances, 1, sizeof(bake_instance))) return set_memory_error(error);
            bake_instance *instance = (bake_instance *)builder->instances.items + builder->instances.count++;
            *instance = convert_to_instance(origin.is_skinned ? &identity_affine : &world);
            instance->name = strdup(name);
            instance->mesh = mesh;
            instance->occluder = is_occluder;
            if (!instance->name ||
                !append_item(&import->sources, &(instance_source){node, origin.primitive, i}, sizeof(instance_source)))
                return set_memory_error(error);
        }
    }
    return BAKE_OK;
}

static bake_status import_node_mesh(instance_builder *builder, uint32_t node, bool is_occluder, bake_error *error) {
    gltf_document *document = builder->import->document;
    const cJSON *json = document->items[GLTF_NODES][node];
    uint32_t mesh, local_count;
    TRY(gltf_require_index(document, GLTF_MESHES, json_get(json, "mesh"), &mesh, error));
    mesh_range posed = {},
               *range = json_get(json, "skin") || json_get(json, "weights") ? &posed : &builder->shared_meshes[mesh];
    if (!range->is_imported) TRY(import_primitives(builder, node, document->items[GLTF_MESHES][mesh], range, error));
    trs_transform *locals;
    bake_status status = read_gpu_instances(document, json, &locals, &local_count, error);
    if (status == BAKE_OK) status = append_instances(builder, node, *range, locals, local_count, is_occluder, error);
    free(locals);
    return status;
}

static bake_status import_light(const scene_import *import, uint32_t node, const cJSON *reference, bake_error *error) {

    uint32_t index, kind;
    TRY(gltf_require_index(import->document, GLTF_LIGHTS, reference, &index, error));
    const cJSON *light = import->document->items[GLTF_LIGHTS][index], *spot = json_get(light, "spot");
    if (!json_read_choice(json_get(light, "type"), gltf_light_types, 3, &kind))
        return set_error(error, BAKE_ERROR_DATA, "light %u has the unknown type '%s'", index,
                         json_get_string(light, "type"));
    bake_vec3 color;
    if (!json_read_vec3(json_get(light, "color"), &color)) color = bake_v3(1, 1, 1);
    /* A light keeps its direction where its node is scaled to zero along Z. */
    const bake_instance transform = convert_to_instance(&import->tree.nodes[node].world);
    const bake_vec3 axis =
        bake_length(transform.axes.z) > 0 ? transform.axes.z : bake_cross(transform.axes.x, transform.axes.y);
    import->scene->lights[import->scene->light_count++] =
        (bake_light){kind,
                     transform.origin,
                     bake_scale(axis, -1),
                     bake_scale(color, (float)json_get_number(light, "intensity", 1)),
                     (float)json_get_number(light, "range", 0),
                     (float)json_get_number(spot, "innerConeAngle", 0),
                     (float)json_get_number(spot, "outerConeAngle", BAKE_PI / 4)};
    return BAKE_OK;
}

/* Moves the nodes toward zero along each axis on which all meshes are far from it. */
static void extract_origin(const scene_import *import, const node_role *roles) {
    constexpr double MIN_DISTANCE = 1024;
    tree_node *nodes = import->tree.nodes;
    const uint32_t count = import->document->counts[GLTF_NODES];
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (uint32_t i = 0; i < count; i++) {
            if (!nodes[i].is_visible || roles[i] == ROLE_EXCLUDED ||
                !json_get(import->document->items[GLTF_NODES][i], "mesh"))
                continue;
            low = fmin(low, nodes[i].world.columns[3][axis]);
            high = fmax(high, nodes[i].world.columns[3][axis]);
        }
        const double nearest = fmin(fmax(0, low), high);
        if (!(fabs(nearest) > MIN_DISTANCE && isfinite(nearest))) continue;
        import->scene->origin[axis] = nearest;
        for (uint32_t i = 0; i < count; i++) nodes[i].world.columns[3][axis] -= nearest;
    }
}

static bake_status import_nodes(instance_builder *builder, node_role *roles, bake_error *error) {
    const scene_import *import = builder->import;
    TRY(assign_node_roles(import, roles, error));
    if (import->options->uses_origin) extract_origin(import, roles);
    for (uint32_t i = 0; i < import->document->counts[GLTF_NODES]; i++) {
        const uint32_t node = import->tree.order[i];
        const cJSON *json = import->document->items[GLTF_NODES][node],
                    *light = json_get(gltf_get_extension(json, GLTF_PUNCTUAL_LIGHTS), "light");
        if (!import->tree.nodes[node].is_visible || roles[node] == ROLE_EXCLUDED) continue;
        bake_status status =
            light && import->options->detail >= DETAIL_EMISSION ? import_light(import, node, light, error) : BAKE_OK;
        if (status == BAKE_OK && json_get(json, "mesh"))
            status = import_node_mesh(builder, node, roles[node] == ROLE_OCCLUDER, error);
        char storage[32];
        if (status == BAKE_ERROR_DATA)
            return set_error(error, status, "node '%s': %s", get_node_name(import->document, node, storage),
                             error ? error->message : "");
        TRY(status);
    }
    return BAKE_OK;
}

bake_status import_instances(scene_import *import, bake_error *error) {
    bake_scene *scene = import->scene;
    const uint32_t *counts = import->document->counts;
    instance_builder builder = {.import = import,
                                .shared_meshes = allocate_array(counts[GLTF_MESHES], sizeof(mesh_range))};
    node_role *roles = import->roles = allocate_array(counts[GLTF_NODES], sizeof *roles);
    scene->lights = allocate_array(counts[GLTF_LIGHTS] ? counts[GLTF_NODES] : 0, sizeof *scene->lights);
    const bake_status status = builder.shared_meshes && roles && scene->lights ? import_nodes(&builder, roles, error)
                                                                               : set_memory_error(error);
    scene->meshes = builder.meshes.items;
    scene->mesh_count = (uint32_t)builder.meshes.count;
    scene->instances = builder.instances.items;
    scene->instance_count = (uint32_t)builder.instances.count;
    free(builder.origins.items);
    free(builder.shared_meshes);

    return status;
}
