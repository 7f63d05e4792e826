#include "mesh/unique_meshes.h"

#include "core/status.h"
#include "gltf/node_edit.h"
#include "io/bytes.h"

#include <stdlib.h>

static cJSON *create_instance_node(const cJSON *parent, trs_transform local) {
    static const char *const inherited_keys[] = {"name", "mesh", "weights"};
    cJSON *node = cJSON_CreateObject();
    for (size_t i = 0; i < sizeof inherited_keys / sizeof *inherited_keys; i++)
        json_set(node, inherited_keys[i], cJSON_Duplicate(json_get(parent, inherited_keys[i]), true));
    const double length =
        hypot(hypot(local.rotation[0], local.rotation[1]), hypot(local.rotation[2], local.rotation[3]));
    for (int i = 0; i < 4; i++) local.rotation[i] = length > 0 ? local.rotation[i] / length : identity_trs.rotation[i];
    json_set(node, "translation", cJSON_CreateDoubleArray(local.translation, 3));
    json_set(node, "rotation", cJSON_CreateDoubleArray(local.rotation, 4));
    json_set(node, "scale", cJSON_CreateDoubleArray(local.scale, 3));
    return node;
}

/* Replaces the node's GPU instances with children, and sets `*first_child` to the node of instance 0. */
static bake_status expand_gpu_instances(gltf_document *document, gltf_appender *nodes, uint32_t index,
                                        uint32_t *first_child, bake_error *error) {
    cJSON *node = document->items[GLTF_NODES][index];
    trs_transform *locals;
    uint32_t count = 0;
    const bake_status status = read_gpu_instances(document, node, &locals, &count, error);
    *first_child = nodes->count;
    for (uint32_t i = 0; status == BAKE_OK && i < count; i++)
        cJSON_AddItemToArray(json_ensure_array(node, "children"),
                             cJSON_CreateNumber(append_to_list(nodes, create_instance_node(node, locals[i]))));
    free(locals);
    detach_mesh(document, index, *first_child, nodes->count - *first_child);
    return status;
}

/* The parts of one node are consecutive. */
static bake_status find_part_nodes(gltf_document *document, const mesh_template *mesh, const bake_surface *surface,
                                   uint32_t *part_nodes, bake_error *error) {
    gltf_appender nodes = create_appender(document->json, GLTF_NODES);
    for (uint32_t i = 0, previous = GLTF_NONE, first = 0; i < surface->part_count; i++) {
        const instance_source source = mesh->instances[surface->parts[i].instance].source;
        if (source.node >= document->counts[GLTF_NODES])
            return set_corrupt_error(error, "a node index is out of range");
        const cJSON *node = document->items[GLTF_NODES][source.node];
        if (source.node != previous) first = previous = source.node;
        if (has_gpu_instances(node)) TRY(expand_gpu_instances(document, &nodes, source.node, &first, error));
        part_nodes[i] = first + source.gpu_instance;
        if (part_nodes[i] >= nodes.count) return set_corrupt_error(error, "a node index is out of range");
    }
    return index_document(document, error);
}

static uint32_t get_node_mesh(const gltf_document *document, uint32_t node) {
    return gltf_get_index(document, GLTF_MESHES, json_get(document->items[GLTF_NODES][node], "mesh"));
}

/* Runs backward, so that the first node keeps the original. */
static bake_status copy_shared_meshes(gltf_document *document, const uint32_t *part_nodes, uint32_t part_count,
                                      bake_error *error) {
    uint32_t *use_counts = allocate_array(document->counts[GLTF_MESHES], sizeof *use_counts);
    if (!use_counts) return set_memory_error(error);
    for (uint32_t node = 0; node < document->counts[GLTF_NODES]; node++)
        if (get_node_mesh(document, node) != GLTF_NONE) use_counts[get_node_mesh(document, node)]++;
    gltf_appender meshes = create_appender(document->json, GLTF_MESHES);
    for (uint32_t i = part_count; i-- > 0;) {
        const uint32_t mesh = get_node_mesh(document, part_nodes[i]); /* GLTF_NONE once it is a copy. */
        if (mesh == GLTF_NONE || use_counts[mesh] == 1) continue;
        use_counts[mesh]--;
        json_set_number(document->items[GLTF_NODES][part_nodes[i]], "mesh",
                        append_to_list(&meshes, cJSON_Duplicate(document->items[GLTF_MESHES][mesh], true)));
    }
    free(use_counts);
    return index_document(document, error);
}

bake_status assign_unique_meshes(gltf_document *document, const mesh_template *mesh, const bake_surface *surface,
                                 uint32_t *nodes, baked_primitive *primitives, bake_error *error) {
    TRY(find_part_nodes(document, mesh, surface, nodes, error));
    drop_unused_instancing(document);
    TRY(copy_shared_meshes(document, nodes, surface->part_count, error));
    cJSON *primitive = nullptr;
    for (uint32_t i = 0, index = 0; i < surface->part_count; i++) {
        if (i == 0 || nodes[i] != nodes[i - 1]) {
            primitive = json_get_first(
                json_get(gltf_get_item(document, GLTF_MESHES, json_get(document->items[GLTF_NODES][nodes[i]], "mesh")),
                         "primitives"));
            index = 0;
        }
        for (; primitive && index < mesh->instances[surface->parts[i].instance].source.primitive; index++)
            primitive = primitive->next;
        if (!primitive) return set_corrupt_error(error, "a primitive index is out of range");
        primitives[i].json = primitive;
    }
    return BAKE_OK;
}
