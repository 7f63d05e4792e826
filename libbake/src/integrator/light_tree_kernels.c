/* A child's importance estimates its irradiance at the receiver from its centroid. It is 0 only where the child's
 * bounds show that none of its light arrives, and it is exact for a single punctual light. */
#define AT_MOST_8_LANES
#include "integrator/light_tree_kernels.h"

#include "simd/vector3.h"

#include <float.h>

#define ALWAYS_INLINE [[gnu::always_inline]] static inline

constexpr double MAX_RANDOM = 1 - 0x1p-23; /* Its product with a float stays below that float after rounding. */
constexpr float MIN_SQUARED_DISTANCE = 1e-20F;
constexpr float MIN_TOTAL_IMPORTANCE = 1e-36F;
/* The fraction of a cluster's variance that is added to its squared distance. */
constexpr float VARIANCE_WEIGHT = 0.5F;
/* A cluster of spot lights has half its importance a quarter of a standard deviation outside its cone. */
constexpr float CONE_EXCESS_WEIGHT = 16;

typedef struct node_weights {
    float importances[LIGHT_NODE_WIDTH];
    float cdf[LIGHT_NODE_WIDTH]; /* Inclusive prefix sums. */
} node_weights;

static inline vvec3 load_vectors(const float columns[3][LIGHT_NODE_WIDTH], uint32_t first) {
    return (vvec3){vload(columns[0] + first), vload(columns[1] + first), vload(columns[2] + first)};
}

static inline vvec3 splat_vector(bake_vec3 vector) {
    return (vvec3){vsplat(vector.x), vsplat(vector.y), vsplat(vector.z)};
}

static inline vfloat clamp_to_zero(vfloat values) {
    return vmax(values, vsplat(0));
}

/* Estimates the mean positive part of a height from its mean and its upper bound. 1/4 is exact for a uniform
 * distribution with mean 0. */
static inline vfloat estimate_positive_height(vfloat mean, vfloat maximum) {
    return clamp_to_zero(vmax(mean, maximum * 0.25F));
}

/* Returns the largest dot product of a vector with a unit vector in each child's cone. `axial` is its dot product with
 * the cone's axis. */
static inline vfloat maximize_over_cone(const light_node *node, uint32_t first, vfloat axial, vfloat squared_length) {
    const vfloat cosine = vload(node->spread_cosine + first), length = vsqrt(squared_length),
                 radial = vsqrt(clamp_to_zero(squared_length - axial * axial));
    return vselect(axial > cosine * length, length, cosine * axial + vload(node->spread_sine + first) * radial);
}

/* Returns the cosine at the emitter, times the distance. */
static inline vfloat estimate_emitter_height(const light_node *node, uint32_t first, vvec3 from_centroid) {
    const vfloat axial = vdot3(load_vectors(node->axis, first), from_centroid);
    const vfloat height = maximize_over_cone(node, first, vmax(axial, axial * vload(node->back_sign + first)),
                                             vdot3(from_centroid, from_centroid));
    return estimate_positive_height(height, height + vload(node->plane_offset + first));
}

static inline vfloat bound_range_falloff(const light_node *node, uint32_t first, vvec3 from_center, vvec3 half_extent) {
    const vvec3 from_box = vmax3(vsub3(vabs3(from_center), half_extent), (vvec3){});
    const vfloat squared_ratio = vdot3(from_box, from_box) * vload(node->inverse_squared_range + first);
    return clamp_to_zero(1 - squared_ratio * squared_ratio);
}

/* Evaluates the falloff at the receiver's angle to the cone, less the angle that the bounding sphere subtends. */
static inline vfloat estimate_spot_falloff(const light_node *node, uint32_t first, vvec3 from_center,
                                           vvec3 half_extent) {
    const vfloat squared_distance = vmax(vdot3(from_center, from_center), vsplat(MIN_SQUARED_DISTANCE)),
                 squared_radius = vdot3(half_extent, half_extent);
    const vfloat adjacent =
        maximize_over_cone(node, first, vdot3(load_vectors(node->axis, first), from_center), squared_distance);
    const vfloat tangent_length = vsqrt(clamp_to_zero(squared_distance - squared_radius));
    const vfloat cosine =
        (adjacent * tangent_length + vsqrt(clamp_to_zero(squared_distance - adjacent * adjacent) * squared_radius)) *
        (1 / squared_distance);
    const vint is_inside = (adjacent > tangent_length) | (squared_distance < squared_radius);
    const vfloat ramp =
        (vselect(is_inside, vsplat(1), cosine) - vload(node->cutoff_cosine + first)) * vload(node->ramp_scale + first);
    const vfloat clamped_ramp = vmin(clamp_to_zero(ramp), vsplat(1));
    /* If the receiver is outside the cone from the center, few of the cluster's lights reach it. */
    const vfloat excess = clamp_to_zero(vload(node->cutoff_cosine + first) * vsqrt(squared_distance) - adjacent),
                 variance = vload(node->variance + first) + MIN_SQUARED_DISTANCE;
    return clamped_ramp * clamped_ramp * (variance / (variance + CONE_EXCESS_WEIGHT * excess * excess));
}

/* For the LANES children from `first`. */
ALWAYS_INLINE vfloat compute_importances(light_tree_kind kind, const light_node *node, uint32_t first,
                                         const light_receiver *receiver) {
    vfloat importance = vload(node->power + first);
    if (kind == LIGHT_TREE_POWER) return importance;
    const vvec3 origin = splat_vector(receiver->origin), normal = splat_vector(receiver->normal),
                from_centroid = vsub3(origin, load_vectors(node->centroid, first)),
                from_center = vsub3(origin, load_vectors(node->center, first)),
                half_extent = load_vectors(node->half_extent, first);
    const vfloat squared_distance =
        vdot3(from_centroid, from_centroid) + (vload(node->variance + first) * VARIANCE_WEIGHT + MIN_SQUARED_DISTANCE);
    const vfloat inverse_square = 1 / squared_distance, inverse_distance = vsqrt(squared_distance) * inverse_square;
    importance *= inverse_square;
    if (bake_dot(receiver->normal, receiver->normal) > 0)
        importance *=
            inverse_distance * estimate_positive_height(-vdot3(normal, from_centroid),
                                                        vdot3(vabs3(normal), half_extent) - vdot3(normal, from_center));
    if (kind == LIGHT_TREE_TRIANGLES)
        return importance * (inverse_distance * estimate_emitter_height(node, first, from_centroid));
    importance *= bound_range_falloff(node, first, from_center, half_extent);
    return kind == LIGHT_TREE_SPOTS ? importance * estimate_spot_falloff(node, first, from_center, half_extent)
                                    : importance;
}

/* Returns the importance of `child` in the lanes of the prefix sums that include it. */
static inline vfloat get_prefix_term(const node_weights *weights, uint32_t first, uint32_t child) {
    static const float STEP[2 * LIGHT_NODE_WIDTH] = {[LIGHT_NODE_WIDTH] = 1, 1, 1, 1, 1, 1, 1, 1};
    return vload(STEP + LIGHT_NODE_WIDTH + first - child) * weights->importances[child];
}

/* Returns the total importance. Every lane adds in the same order, so the CDF is monotonic, and constant across a child
 * of importance 0. */
ALWAYS_INLINE float compute_weights(light_tree_kind kind, const light_node *node, const light_receiver *receiver,
                                    node_weights *out) {
    for (uint32_t first = 0; first < LIGHT_NODE_WIDTH; first += LANES)
        vstore(out->importances + first, compute_importances(kind, node, first, receiver));
    for (uint32_t first = 0; first < LIGHT_NODE_WIDTH; first += LANES) {
        vfloat pairs[LIGHT_NODE_WIDTH / 2];
        for (uint32_t i = 0; i < LIGHT_NODE_WIDTH / 2; i++)
            pairs[i] = get_prefix_term(out, first, 2 * i) + get_prefix_term(out, first, 2 * i + 1);
        vstore(out->cdf + first, (pairs[0] + pairs[1]) + (pairs[2] + pairs[3]));
    }
    return out->cdf[LIGHT_NODE_WIDTH - 1];
}

static inline bool is_selectable(float total_importance) {
    return total_importance > MIN_TOTAL_IMPORTANCE && total_importance <= FLT_MAX;
}

static light_selection select_light(const light_tree *tree, const light_receiver *receiver, double *random) {
    double remapped = *random;
    float probability = 1;
    uint32_t index = 0;
    while (!(index & LIGHT_LEAF_FLAG)) {
        const light_node *node = &tree->nodes[index];
        node_weights weights;
        const float total = compute_weights(tree->kind, node, receiver, &weights);
        if (!is_selectable(total)) return (light_selection){NO_LIGHT, 0};
        const double target = (remapped < MAX_RANDOM ? remapped : MAX_RANDOM) * total;
        uint32_t mask = 0;
        for (uint32_t first = 0; first < LIGHT_NODE_WIDTH; first += LANES)
            mask |= vmovemask(vload(weights.cdf + first) > (float)target) << first;
        const int child = __builtin_ctz(mask);
        const float importance = weights.importances[child];
        remapped = fabs(1 - (weights.cdf[child] - target) / importance); /* Rounding can make it slightly negative. */
        probability *= importance / total;
        index = node->children[child];
    }
    *random = remapped < MAX_RANDOM ? remapped : MAX_RANDOM;
    return (light_selection){index & ~LIGHT_LEAF_FLAG, probability};
}

static float compute_probability(const light_tree *tree, const light_receiver *receiver, uint32_t light_index) {
    const uint32_t rank = tree->ranks[light_index];
    if (rank == NO_LIGHT) return 0;
    float probability = 1;
    for (uint32_t index = 0; !(index & LIGHT_LEAF_FLAG);) {
        const light_node *node = &tree->nodes[index];
        node_weights weights;
        const float total = compute_weights(tree->kind, node, receiver, &weights);
        if (!is_selectable(total)) return 0;
        uint32_t child = 0;
        for (uint32_t i = 0; i < LIGHT_NODE_WIDTH; i++) child += node->end_ranks[i] <= rank;
        probability *= weights.importances[child] / total;
        index = node->children[child];
    }
    return probability;
}

static float estimate_irradiance(const light_tree *tree, const light_receiver *receiver) {
    node_weights weights;
    const float total = compute_weights(tree->kind, tree->nodes, receiver, &weights);
    return is_selectable(total) ? total * tree->bounds.power : 0;
}

const light_tree_kernels KERNEL_TABLE(light_tree_kernels) = {select_light, compute_probability, estimate_irradiance};
