/* A quadtree over the environment, in which each node aggregates the radiance of its cell. */
#pragma once
#include <bake/environment.h>

/* The roots are an 8 x 4 lat-long grid. */
constexpr int QUADTREE_ROOT_COLUMNS = 8;
constexpr int QUADTREE_ROOT_COUNT = 32;
constexpr float QUADTREE_ROOT_ANGLE = (float)(2 * BAKE_PI / QUADTREE_ROOT_COLUMNS); /* Radians; each level halves it. */

/* The radiance of one cell. */
typedef struct radiance_node {
    bake_vec3 direction;    /* The energy centroid, with unit length. */
    bake_vec3 energy;       /* Radiance x solid angle. */
    float second_moment;    /* Summed energy x squared distance from `direction`. */
    float chromatic_offset; /* Summed energy x the distance of each channel's centroid from `direction`. */
} radiance_node;

typedef struct radiance_quadtree {
    radiance_node *nodes; /* In breadth-first order. Release with free(). */
    uint32_t first_leaf;
    bake_vec3 min_radiance; /* Every normalized filter preserves a constant, so the nodes hold only the radiance above
                               this. */
} radiance_quadtree;

/* A node's four children are consecutive. */
static inline uint32_t get_first_child(uint32_t node) {
    return QUADTREE_ROOT_COUNT + 4 * node;
}

/* The leaves are small enough for lobes of `alpha` and wider. */
bake_status build_radiance_quadtree(const bake_environment *environment, float alpha, const bake_run *run,
                                    radiance_quadtree *out, bake_error *error);
