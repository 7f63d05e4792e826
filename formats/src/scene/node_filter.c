#include "scene/node_filter.h"

#include "core/status.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

const char *get_node_name(const gltf_document *document, uint32_t node, char storage[32]) {
    const char *name = json_get_string(document->items[GLTF_NODES][node], "name");
    if (*name || document->is_converted) return name;
    snprintf(storage, 32, "nodes[%u]", node);
    return storage;
}

static bake_status set_unmatched_error(const scene_import *import, const char *label, const char *pattern,
                                       bake_error *error) {
    char names[400] = "", storage[32];
    for (uint32_t i = 0; i < import->document->counts[GLTF_NODES]; i++) {
        const uint32_t node = import->tree.order[i];
        const size_t length = strlen(names);
        if (import->tree.nodes[node].is_visible && json_get(import->document->items[GLTF_NODES][node], "mesh"))
            snprintf(names + length, sizeof names - length, "%s%.100s", length ? ", " : "",
                     get_node_name(import->document, node, storage));
    }
    return set_error(error, BAKE_ERROR_ARGUMENT, "%s '%s' matches no node; the names include %s", label, pattern,
                     names);
}

/* A name such as "Door[2]" also matches itself. Returns whether any node matches. */
static bool apply_pattern(const scene_import *import, const char *pattern, node_role role, node_role *roles) {
    bool has_match = false;
    for (uint32_t node = 0; node < import->file_node_count; node++) {
        char storage[32];
        const char *name = get_node_name(import->document, node, storage);
        if (strcmp(pattern, name) != 0 && fnmatch(pattern, name, 0) != 0) continue;
        roles[node] = role;
        has_match = true;
    }
    return has_match;
}

bake_status assign_node_roles(const scene_import *import, node_role *roles, bake_error *error) {
    const name_patterns *const lists[ROLE_COUNT] = {&import->options->only, &import->options->occluder,
                                                    &import->options->exclude};
    const uint32_t count = import->document->counts[GLTF_NODES];
    for (uint32_t i = 0; i < count; i++) roles[i] = ROLE_COUNT;
    for (node_role role = 0; role < ROLE_COUNT; role++)
        for (size_t i = 0; i < lists[role]->count; i++)
            if (!apply_pattern(import, lists[role]->items[i], role, roles))
                return set_unmatched_error(import, lists[role]->label, lists[role]->items[i], error);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t node = import->tree.order[i], parent = import->tree.nodes[node].parent;
        if (roles[node] == ROLE_COUNT)
            roles[node] = parent != GLTF_NONE ? roles[parent] : lists[ROLE_BAKED]->count ? ROLE_OCCLUDER : ROLE_BAKED;
    }
    return BAKE_OK;
}
