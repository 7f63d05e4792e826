/* Builds top-down. A node splits its most costly range of lights in two until it has LIGHT_NODE_WIDTH ranges. Each
 * split is the best of the binned candidates along three position axes and three orientation axes. */
#include "integrator/light_tree.h"

#include "core/memory.h"
#include "math/scalar.h"

#include <float.h>

constexpr uint32_t BIN_COUNT = 8;
constexpr uint32_t MAX_BINNED_LIGHT_COUNT = 128; /* A longer range is split according to a subset. */
constexpr float MIN_POWER_FRACTION = 1e-15F;     /* Keeps importances from underflowing. */

typedef struct light_range {
    uint32_t begin, end;
    float cost;
} light_range;

typedef struct light_bin {
    bake_box box;
    bake_vec3 axis_sum; /* Weighted by power. */
    float power;
} light_bin;

typedef struct light_split {
    uint32_t dimension, first_right_bin;
    float offset, scale; /* Map a coordinate to a bin index. */
    float left_cost, right_cost;
} light_split;

static light_bin merge_bins(light_bin a, light_bin b) {
    return (light_bin){bake_box_union(a.box, b.box), bake_add(a.axis_sum, b.axis_sum), a.power + b.power};
}

/* Power x squared diagonal x a measure of the spread of the axes, which is 1 if they are parallel and at most 4. */
static float compute_bin_cost(const light_bin *bin) {
    if (bin->power == 0) return INFINITY;
    const bake_vec3 size = bake_sub(bin->box.high, bin->box.low);
    return bake_dot(size, size) * (4 * bin->power - 3 * bake_length(bin->axis_sum));
}

static float get_coordinate(const light_bounds *light, uint32_t dimension) {
    const bake_vec3 *vector = dimension < 3 ? &light->centroid : &light->axis;
    return dimension % 3 == 0 ? vector->x : dimension % 3 == 1 ? vector->y : vector->z;
}

static uint32_t find_bin(const light_split *split, const light_bounds *light) {
    return (uint32_t)bake_clampf((get_coordinate(light, split->dimension) - split->offset) * split->scale, 0,
                                 BIN_COUNT - 1);
}

/* Replaces `best` if a split along `dimension`, where the coordinates are in [low, high], costs less. */
static void search_dimension(const light_bounds *lights, uint32_t count, uint32_t stride, uint32_t dimension, float low,
                             float high, light_split *best) {
    light_split split = {.dimension = dimension, .offset = low, .scale = BIN_COUNT / (high - low)};
    light_bin bins[BIN_COUNT], left = {.box = bake_box_empty()}, right = left;
    for (uint32_t i = 0; i < BIN_COUNT; i++) bins[i] = left;
    for (uint32_t i = 0; i < count; i += stride) {
        const light_bounds *light = &lights[i];
        const float power = light->power * (float)stride;
        light_bin *bin = &bins[find_bin(&split, light)];
        *bin = merge_bins(*bin, (light_bin){light->box, bake_scale(light->axis, power * light->alignment), power});
    }
    float left_costs[BIN_COUNT];
    for (uint32_t i = 1; i < BIN_COUNT; i++) {
        left = merge_bins(left, bins[i - 1]);
        left_costs[i] = compute_bin_cost(&left);
    }
    for (split.first_right_bin = BIN_COUNT - 1; split.first_right_bin > 0; split.first_right_bin--) {
        right = merge_bins(right, bins[split.first_right_bin]);
        split.left_cost = left_costs[split.first_right_bin];
        split.right_cost = compute_bin_cost(&right);
        if (split.left_cost + split.right_cost < best->left_cost + best->right_cost) *best = split;
    }
}

/* The costs are infinite if no split separates the lights. */
static light_split find_split(const light_bounds *lights, uint32_t count) {
    const uint32_t stride = divide_round_up(count, MAX_BINNED_LIGHT_COUNT) | 1;
    bake_box centroids = bake_box_empty(), axes = bake_box_empty();
    for (uint32_t i = 0; i < count; i += stride) {
        centroids = bake_box_with(centroids, lights[i].centroid);
        axes = bake_box_with(axes, lights[i].axis);
    }
    const light_bounds low = {.centroid = centroids.low, .axis = axes.low},
                       high = {.centroid = centroids.high, .axis = axes.high};
    light_split best = {.left_cost = INFINITY, .right_cost = INFINITY};
    for (uint32_t dimension = 0; dimension < 6; dimension++) {
        /* A short dimension rarely has the best split. */
        const float min_extent = dimension < 3 ? bake_box_extent(centroids) / 2 : 1;
        const float minimum = get_coordinate(&low, dimension), maximum = get_coordinate(&high, dimension);
        if (maximum - minimum > min_extent) search_dimension(lights, count, stride, dimension, minimum, maximum, &best);
    }
    return best;
}

/* Partitions a range of at least 2 lights. Reduces `range` to the first part, and returns the second. */
static light_range split_range(light_bounds *lights, light_range *range) {
    const uint32_t begin = range->begin, end = range->end;
    const light_split split = find_split(lights + begin, end - begin);
    if (!isfinite(split.left_cost)) {
        *range = (light_range){begin, begin + (end - begin) / 2, range->cost / 2};
        return (light_range){range->end, end, range->cost};
    }
    uint32_t middle = begin;
    for (uint32_t right_begin = end; middle < right_begin;) {
        if (find_bin(&split, &lights[middle]) < split.first_right_bin) {
            middle++;
        } else if (find_bin(&split, &lights[--right_begin]) < split.first_right_bin) {
            const light_bounds swapped = lights[middle];
            lights[middle++] = lights[right_begin];
            lights[right_begin] = swapped;
        }
    }
    *range = (light_range){begin, middle, split.left_cost};
    return (light_range){middle, end, split.right_cost};
}

/* Returns the number of children, whose ranges are consecutive. */
static uint32_t partition_node(light_bounds *lights, light_range range, bool is_root,
                               light_range children[LIGHT_NODE_WIDTH]) {
    const uint32_t count = range.end - range.begin;
    if (count <= LIGHT_NODE_WIDTH) {
        for (uint32_t i = 0; i < count; i++) children[i] = (light_range){range.begin + i, range.begin + i + 1, 0};
        return count;
    }
    /* Splitting a range that fits in one node would double the number of nodes, so only the root does that. */
    const uint32_t max_unsplit_count = is_root ? 1 : LIGHT_NODE_WIDTH;
    children[0] = range;
    for (uint32_t child_count = 1; child_count < LIGHT_NODE_WIDTH; child_count++) {
        light_range *selected = nullptr;
        for (light_range *child = children; child < children + child_count; child++)
            if (child->end - child->begin > max_unsplit_count && (!selected || child->cost > selected->cost))
                selected = child;
        if (!selected) return child_count;
        memmove(selected + 1, selected, (size_t)(children + child_count - selected) * sizeof *children);
        selected[1] = split_range(lights, selected);
    }
    return LIGHT_NODE_WIDTH;
}

static void store_vector(float columns[3][LIGHT_NODE_WIDTH], uint32_t child, bake_vec3 vector) {
    columns[0][child] = vector.x;
    columns[1][child] = vector.y;
    columns[2][child] = vector.z;
}

static void store_child(light_tree_kind kind, const light_bounds *bounds, uint32_t child, light_node *node) {
    node->power[child] = bounds->power;
    node->variance[child] = bounds->variance;
    store_vector(node->centroid, child, bounds->centroid);
    store_vector(node->center, child, bake_box_center(bounds->box));
    store_vector(node->half_extent, child, bake_scale(bake_sub(bounds->box.high, bounds->box.low), 0.5F));
    store_vector(node->axis, child, bounds->axis);
    node->spread_cosine[child] = cosf(bounds->spread);
    node->spread_sine[child] = fabsf(sinf(bounds->spread));
    if (kind == LIGHT_TREE_TRIANGLES) {
        /* The kernel uses the largest cosine in the cone. The mean over a sphere is 1/4 of that for each side. */
        const float sphere_mean = bounds->is_double_sided ? 0.5F : 0.25F;
        node->power[child] *= sphere_mean + (1 - sphere_mean) * bounds->alignment;
        node->plane_offset[child] = bounds->plane_offset;
        node->back_sign[child] = bounds->is_double_sided ? -1 : 1;
    } else if (kind != LIGHT_TREE_POWER) {
        node->inverse_squared_range[child] = bake_minf(1 / (bounds->range * bounds->range), FLT_MAX);
        node->cutoff_cosine[child] = bounds->cutoff_cosine;
        node->ramp_scale[child] = bounds->ramp_scale;
    }
}

/* Builds breadth-first: `ranges` is a queue with one entry for each node. */
static bool build_nodes(light_tree *tree, light_bounds *lights, dynamic_array *ranges, dynamic_array *nodes) {
    if (!append_item(ranges, &(light_range){0, tree->light_count, 0}, sizeof(light_range))) return false;
    while (nodes->count < ranges->count) {
        light_range children[LIGHT_NODE_WIDTH];
        const uint32_t child_count =
            partition_node(lights, ((light_range *)ranges->items)[nodes->count], nodes->count == 0, children);
        light_node node = {};
        for (uint32_t i = 0; i < LIGHT_NODE_WIDTH; i++) node.end_ranks[i] = NO_LIGHT;
        for (uint32_t i = 0; i < child_count; i++) {
            const uint32_t begin = children[i].begin, count = children[i].end - begin;
            const light_bounds bounds = merge_light_bounds(lights + begin, count);
            store_child(tree->kind, &bounds, i, &node);
            node.end_ranks[i] = children[i].end;
            node.children[i] = count == 1 ? LIGHT_LEAF_FLAG | bounds.light_index : (uint32_t)ranges->count;
            if (count == 1) tree->ranks[bounds.light_index] = begin;
            if (count > 1 && !append_item(ranges, &children[i], sizeof *children)) return false;
        }
        if (!append_item(nodes, &node, sizeof node)) return false;
    }
    return true;
}

bool build_light_tree(light_tree_kind kind, light_bounds *lights, uint32_t count, light_tree *out) {
    *out = (light_tree){.kind = kind, .ranks = allocate_array(count, sizeof *out->ranks)};
    if (!out->ranks) return false;
    for (uint32_t i = 0; i < count; i++) {
        out->ranks[i] = NO_LIGHT;
        lights[i].light_index = i;
        lights[i].power = lights[i].power > 0 ? bake_minf(lights[i].power, FLT_MAX / (2 * (float)count)) : 0;
        if (lights[i].power > 0) lights[out->light_count++] = lights[i];
    }
    if (out->light_count == 0) return true;
    out->bounds = merge_light_bounds(lights, out->light_count);
    for (uint32_t i = 0; i < out->light_count; i++)
        lights[i].power = bake_maxf(lights[i].power / out->bounds.power, MIN_POWER_FRACTION);
    dynamic_array ranges = {}, nodes = {};
    const bool is_built = build_nodes(out, lights, &ranges, &nodes);
    free(ranges.items);
    /* A scene may have thousands of small trees, so release the array's spare capacity. */
    out->nodes = is_built ? realloc(nodes.items, nodes.count * sizeof(light_node)) : nullptr;
    if (!out->nodes) free(nodes.items);
    return out->nodes != nullptr;
}

void free_light_tree(light_tree *tree) {
    free(tree->nodes);
    free(tree->ranks);
}
