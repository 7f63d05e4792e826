/* A 16-wide BVH of occluder triangles, and the bit masks that they are rasterized into. */
#pragma once
#include <bake/wavelet.h>

constexpr int BVH_WIDTH = 16;
constexpr int TILE_WIDTH = 32;
constexpr int TILE_HEIGHT = 16;
constexpr int SUPERSAMPLING = 4;
constexpr int SAMPLES_PER_TEXEL = 16;
constexpr int MAX_FACE_SIZE = SUPERSAMPLING * BAKE_WAVELET_MAX_SIZE;

typedef struct occluder_node {
    int32_t count;   /* The child count. A negative value marks an occluder_leaf, whose triangle count is -count. */
    float lod_error; /* Bound on the distance between `lod` and the original surface. */
    struct occluder_node *lod, *children[BVH_WIDTH]; /* `lod` is an optional simplified copy of this subtree. */
    alignas(64) float low[3][BVH_WIDTH];
    float high[3][BVH_WIDTH];
} occluder_node;

typedef struct occluder_leaf {
    int32_t count;
    alignas(64) float corners[3][3][BVH_WIDTH]; /* By corner, then axis. */
} occluder_leaf;

static_assert(sizeof(occluder_node) <= sizeof(occluder_leaf),
              "an occluder_leaf allocation must be able to hold an occluder_node");

static inline bake_vec3 get_lane(float (*point)[BVH_WIDTH], int lane) {
    return bake_v3(point[0][lane], point[1][lane], point[2][lane]);
}

static inline void set_lane(float (*point)[BVH_WIDTH], size_t lane, bake_vec3 value) {
    point[0][lane] = value.x;
    point[1][lane] = value.y;
    point[2][lane] = value.z;
}

/* One cube face around a point, with a visibility bit for each sample. */
typedef struct face_view {
    bake_vec3 origin, normal;
    bake_mat3 axes;    /* Right, down and center. */
    uint32_t size;     /* In samples; a multiple of TILE_WIDTH. */
    uint32_t *visible; /* Sample (x, y) is bit x % 32 of word (x / 32) * size + y. */
} face_view;
