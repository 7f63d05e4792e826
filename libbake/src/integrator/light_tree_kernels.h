/* Traversal of a light_tree that has at least one light. All instruction sets give the same bits. */
#pragma once
#include "integrator/light_tree.h"
#include "simd/dispatch.h"

typedef struct light_receiver {
    bake_vec3 origin;
    bake_vec3 normal; /* Unit, or zero to receive from all directions. */
} light_receiver;

typedef struct light_selection {
    uint32_t light_index; /* NO_LIGHT if traversal reached a node none of whose children lights the receiver. */
    float probability;
} light_selection;

typedef struct light_tree_kernels {
    /* Inverts the CDF at `*random` in [0, 1), and remaps that to a uniform sample within the selected light. */
    light_selection (*select_light)(const light_tree *tree, const light_receiver *receiver, double *random);
    /* Returns exactly the probability that select_light reports for the light. */
    float (*compute_probability)(const light_tree *tree, const light_receiver *receiver, uint32_t light_index);
    /* Approximates the unshadowed irradiance, summed over RGB. */
    float (*estimate_irradiance)(const light_tree *tree, const light_receiver *receiver);
} light_tree_kernels;

DECLARE_KERNELS(light_tree_kernels)
