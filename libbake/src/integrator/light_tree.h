/* An 8-wide hierarchy of lights, after Conty Estevez and Kulla, "Importance Sampling of Many Lights with Adaptive Tree
 * Splitting", 2018. light_tree_kernels.h traverses it. */
#pragma once
#include "integrator/light_bounds.h"

constexpr uint32_t LIGHT_NODE_WIDTH = 8;
constexpr uint32_t LIGHT_LEAF_FLAG = 1U << 31;
constexpr uint32_t NO_LIGHT = UINT32_MAX;

/* The light_bounds of each child, in structure-of-arrays form. An unused child has power 0. */
typedef struct light_node {
    float power[LIGHT_NODE_WIDTH], centroid[3][LIGHT_NODE_WIDTH], variance[LIGHT_NODE_WIDTH];
    float center[3][LIGHT_NODE_WIDTH], half_extent[3][LIGHT_NODE_WIDTH];
    uint32_t children[LIGHT_NODE_WIDTH];  /* A node index, or LIGHT_LEAF_FLAG plus a light index. */
    uint32_t end_ranks[LIGHT_NODE_WIDTH]; /* The exclusive end of each child's range of ranks. */
    float axis[3][LIGHT_NODE_WIDTH], spread_cosine[LIGHT_NODE_WIDTH], spread_sine[LIGHT_NODE_WIDTH];
    union {
        struct {
            float plane_offset[LIGHT_NODE_WIDTH];
            float back_sign[LIGHT_NODE_WIDTH]; /* -1 if double-sided, and otherwise 1. */
        };
        struct {
            float inverse_squared_range[LIGHT_NODE_WIDTH], cutoff_cosine[LIGHT_NODE_WIDTH],
                ramp_scale[LIGHT_NODE_WIDTH];
        };
    };
} light_node;

/* Selects the terms of a child's importance. */
typedef enum light_tree_kind {
    LIGHT_TREE_POWER, /* Ignores the receiver. */
    LIGHT_TREE_POINTS,
    LIGHT_TREE_SPOTS, /* Spot lights and point lights. */
    LIGHT_TREE_TRIANGLES
} light_tree_kind;

typedef struct light_tree {
    light_tree_kind kind;
    uint32_t light_count; /* Excludes the lights without power. */
    light_node *nodes;    /* The root is first. Its powers are fractions of bounds.power. */
    uint32_t *ranks;      /* Each light's index in depth-first order, or NO_LIGHT if it has no power. */
    light_bounds bounds;
} light_tree;

/* Overwrites `lights`, and identifies each by its original index. Returns false if allocation fails; call
 * free_light_tree even then. */
bool build_light_tree(light_tree_kind kind, light_bounds *lights, uint32_t count, light_tree *out);
void free_light_tree(light_tree *tree);
