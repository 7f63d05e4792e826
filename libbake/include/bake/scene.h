/* Scenes as plain arrays. Bakers only read them, so concurrent bakes may share one. */
#pragma once
#include <bake/base.h>
#include <bake/vec3.h>

#define BAKE_DEFAULT_ALBEDO 0.8F
#define BAKE_SCENE_MAX_TRIANGLES 500000000U /* Counting each instance. */

#define BAKE_MAX_SUBDIVIDED_TRIANGLES 50000000U

/* (0, 0) is the top left corner of a bitmap. */
typedef struct bake_uv {
    float u, v;
} bake_uv;

/* RGBA, 8 bits each, sRGB, top row first. */
typedef struct bake_bitmap {
    uint32_t width, height;
    uint8_t *texels;
} bake_bitmap;

typedef enum bake_wrap { BAKE_WRAP_REPEAT, BAKE_WRAP_CLAMP, BAKE_WRAP_MIRROR } bake_wrap;

typedef struct bake_map {
    const bake_bitmap *bitmap; /* NULL for none. */
    bake_wrap wrap_u, wrap_v;
    bool uses_second_uvs;
    bool is_nearest;    /* Filter with the nearest texel, and not bilinearly. */
    bool has_transform; /* A mesh's (u, v) becomes u * transform[0] + v * transform[1] + transform[2]. */
    bake_uv transform[3];
} bake_map;

/* Lambertian on both sides. Each map multiplies the factor declared before it, and a zeroed struct is opaque black. */
typedef struct bake_material {
    bake_vec3 base_color; /* Also multiplied by vertex colors. */
    bake_map color;
    bake_vec3 emission; /* Radiance, from the front unless double-sided. */
    bake_map emissive;
    bool double_sided;
    float transparency; /* 1 - alpha. */
    bake_map alpha;     /* From its alpha channel or, if `alpha_is_red`, its first. */
    bool alpha_is_red;
    float alpha_cutoff; /* If above 0, alpha is a mask: opaque from this value up, and absent below. */
    float transmission; /* The fraction of light that is transmitted as through thin glass, tinted by the base color. */
    float roughness, metalness; /* For glossy renders. Metalness also reduces transmission, as in glTF. */
    bake_map finish;            /* Linear: roughness in green and metalness in blue. */
    uint32_t number;            /* An ID chosen by the caller, copied to bake_part.material. */
    bake_map transmissive;      /* Linear: its red channel multiplies `transmission`. */
} bake_material;

typedef enum bake_light_kind { BAKE_DIRECTIONAL_LIGHT, BAKE_POINT_LIGHT, BAKE_SPOT_LIGHT } bake_light_kind;

/* As in glTF's KHR_lights_punctual. */
typedef struct bake_light {
    bake_light_kind kind;
    bake_vec3 position, direction; /* In the world; it shines along `direction`. */
    bake_vec3 intensity;           /* Lux if directional, and otherwise candela. */
    float range;                   /* 0 for no limit. */
    float inner_angle, outer_angle;
} bake_light;

typedef struct bake_mesh {
    uint32_t vertex_count, triangle_count;
    bake_vec3 *positions;
    bake_vec3 *normals;  /* Optional. */
    bake_uv *uvs;        /* Optional. */
    bake_uv *second_uvs; /* Optional, with `uvs`. */
    bake_vec3 *colors;   /* Optional; linear. */
    uint32_t *indices;   /* Three per triangle, counter-clockwise from the front. */
    bake_material material;
    float *alphas;              /* Optional; multiplies the material's alpha. */
    uint32_t *source_triangles; /* Set by bake_scene_subdivide: the original triangle that each is a part of. */
} bake_mesh;

typedef struct bake_instance {
    char *name; /* Optional. */
    uint32_t mesh;
    bake_mat3 axes; /* A point p transforms to axes * p + origin. May scale, shear and mirror. */
    bake_vec3 origin;
    bool occluder; /* Blocks and bounces light, and is not baked. */
} bake_instance;

typedef struct bake_scene {
    uint32_t mesh_count, instance_count, bitmap_count, light_count;
    bake_light *lights;
    bake_mesh *meshes;
    bake_instance *instances;
    bake_bitmap *bitmaps; /* Storage for the materials' bitmaps; only bake_scene_free reads this. */
    double origin[3];     /* Added to every position and light, to give world space. */
} bake_scene;

/* Checks indices and positions. Every baker calls this first. */
BAKE_API bake_status bake_scene_check(const bake_scene *scene, bake_error *error);

/* bake_scene_subdivide and bake_scene_free require all arrays and names to come from malloc. */

/* Bisects the edges of all instances except occluders until none is longer than `max_edge` in world space. Shape and
 * shading are preserved, and no cracks open. On failure the scene remains valid. */
BAKE_API bake_status bake_scene_subdivide(bake_scene *scene, float max_edge, bake_error *error);
BAKE_API void bake_scene_free(bake_scene *scene);
