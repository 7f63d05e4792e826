/* The constants of binary glTF 2.0, and tightly packed accessor layouts. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#define GLB_EXTENSION "BAKE_transport"

constexpr int GLB_BYTE = 5120;
constexpr int GLB_UBYTE = 5121;
constexpr int GLB_SHORT = 5122;
constexpr int GLB_USHORT = 5123;
constexpr int GLB_UINT = 5125;
constexpr int GLB_FLOAT = 5126;
constexpr int GLB_NO_TARGET = 0;
constexpr int GLB_VERTEX_TARGET = 34962;
constexpr int GLB_INDEX_TARGET = 34963;

typedef struct glb_layout {
    uint32_t component_type, width; /* Components per element: 1 to 4. */
    uint32_t target;
} glb_layout;

constexpr int GLB_MAGIC = 0x46546C67;
constexpr int GLB_JSON_CHUNK = 0x4E4F534A;
constexpr int GLB_BINARY_CHUNK = 0x004E4942;
constexpr int GLB_HEADER_SIZE = 12;
constexpr int GLB_CHUNK_HEADER_SIZE = 8;

static inline const char *get_type_name(glb_layout layout) {
    return layout.width == 4 ? "VEC4" : layout.width == 3 ? "VEC3" : layout.width == 2 ? "VEC2" : "SCALAR";
}

static inline size_t get_component_size(uint32_t component_type) {
    return component_type <= GLB_UBYTE ? 1 : component_type <= GLB_USHORT ? 2 : 4;
}

static inline size_t get_element_size(glb_layout layout) {
    return layout.width * get_component_size(layout.component_type);
}

/* Indexed by bake_wrap. */
static const int glb_wrap_modes[3] = {10497, 33071, 33648};

static const glb_layout scalar_attribute = {GLB_FLOAT, 1, GLB_VERTEX_TARGET},
                        uv_attribute = {GLB_FLOAT, 2, GLB_VERTEX_TARGET},
                        vector_attribute = {GLB_FLOAT, 3, GLB_VERTEX_TARGET},
                        index_layout = {GLB_UINT, 1, GLB_INDEX_TARGET};

/* Indexed by bake_light_kind. */
static const char *const gltf_light_types[3] = {"directional", "point", "spot"};
