/* Options for reading scenes. */
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef enum up_axis { UP_FILE, UP_Y, UP_Z } up_axis;

typedef enum normal_source { NORMALS_FILE, NORMALS_SMOOTH, NORMALS_FLIP } normal_source;

/* How much of the materials to read. Each includes the one before. */
typedef enum scene_detail { DETAIL_GEOMETRY, DETAIL_ALBEDO, DETAIL_EMISSION, DETAIL_SPECULAR } scene_detail;

/* Shell patterns for node names. A match holds for the node's descendants too, until one of them matches. */
typedef struct name_patterns {
    const char **items;
    size_t count;
    const char *label; /* What messages call this list, such as the caller's option name. */
} name_patterns;

/* The max_texture_size for bakes, in which a texture only colors diffuse bounces. */
constexpr uint32_t DIFFUSE_TEXTURE_SIZE = 1024;

typedef struct scene_options {
    /* These replace the up axis and the unit that the file declares. */
    up_axis up;
    float scale; /* Multiplies the file's lengths; 0 to use its unit. */
    /* With `only`, the other nodes become occluders. Where one node matches several, the later of these wins. */
    name_patterns only, occluder, exclude;
    normal_source normals;
    scene_detail detail;
    float roughness, metalness; /* For every material; negative to use the file's. */
    float albedo;               /* One gray for every material, with textures ignored; negative to use the file's. */
    uint32_t max_texture_size;  /* Larger color textures are reduced; 0 for no limit. */
    bool skips_textures;
    bool uses_origin;       /* The caller honors bake_scene.origin, which keeps the precision of map coordinates. */
    bool requires_textures; /* A sampled texture that cannot be read is an error instead of a warning. */
    const char *texture_override_label; /* What that error calls the caller's way to clear requires_textures. */
    bool needs_unlit_materials;         /* The mesh template is for a bake with vertex colors. */
} scene_options;

static const scene_options default_scene_options = {.roughness = -1, .metalness = -1, .albedo = -1};
