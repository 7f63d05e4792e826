/* Computes visibility from a point by rasterization, which is much cheaper than one ray per sample.
 *
 * With the point at the origin, a triangle (a, b, c) covers the directions d for which d . (a x b), d . (b x c) and d .
 * (c x a) have the same sign (Olano and Greer 1997), so no clipping is needed. Each row's covered samples form one
 * span, and a SIMD vector of rows is cleared at once (Hasselgren et al. 2016). Nodes are traversed front to back, and
 * culled if all samples in their screen rectangle are occluded. */
#include "bakers/wavelet/raster_kernels.h"

#include "simd/vector.h"
#include "simd/vector3.h"

#include <string.h>

/* An LOD is used where its projected error is below both half a sample and this angle in radians. */
constexpr float MAX_LOD_ANGLE = 0.004F;

typedef uint32_t vbits __attribute__((vector_size(4 * LANES)));

static inline vbits load_bits(const uint32_t *words) {
    vbits bits;
    memcpy(&bits, words, sizeof bits);
    return bits;
}

static inline vfloat get_lane_indices(void) {
    return vload((const float[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
}

static inline vfloat vclamp(vfloat value, float low, float high) {
    return vmin(vmax(value, vsplat(low)), vsplat(high));
}

/* Returns a mask of the bits from round(first_bit) up. Any finite `first_bit` is allowed. */
static inline vbits make_mask_from(vfloat first_bit) {
#if LANES == 16
    return (vbits)_mm512_sllv_epi32(_mm512_set1_epi32(-1), _mm512_cvtps_epi32(vmax(first_bit, vsplat(0))));
#elif LANES == 8
    return (vbits)_mm256_sllv_epi32(_mm256_set1_epi32(-1), _mm256_cvtps_epi32(vmax(first_bit, vsplat(0))));
#else
    const vbits clear = (vbits) __builtin_convertvector(vclamp(first_bit, 0, 32) + 0.5F, vint);
    return ~(vbits){} << clear / 2 << (clear - clear / 2); /* One shift by 32 is undefined. */
#endif
}

/* A face's axes are the world's, permuted and signed. */
typedef struct raster_state {
    const face_view *view;
    int axis[3];
    float sign[3], origin[3], half;
    bake_vec3 normal;
    /* For each tile column, a bit for each tile that is known to be fully occluded. */
    uint32_t occluded_tiles[MAX_FACE_SIZE / TILE_WIDTH];
} raster_state;
static_assert(MAX_FACE_SIZE / TILE_HEIGHT <= 32, "a column of tiles fits in a word");

static raster_state init_raster(const face_view *view) {
    raster_state raster = {.view = view, .half = (float)view->size / 2};
    const bake_vec3 axes[3] = {view->axes.x, view->axes.y, view->axes.z};
    for (int i = 0; i < 3; i++) {
        raster.axis[i] = axes[i].x != 0 ? 0 : axes[i].y != 0 ? 1 : 2;
        raster.sign[i] = bake_sum(axes[i]);
        raster.origin[i] = bake_dot(axes[i], view->origin);
    }
    raster.normal = bake_apply_transposed(&view->axes, view->normal);
    return raster;
}

static inline vvec3 load_point(const raster_state *raster, const float (*point)[BVH_WIDTH], int lane) {
    return (vvec3){vload(point[raster->axis[0]] + lane) * raster->sign[0] - raster->origin[0],
                   vload(point[raster->axis[1]] + lane) * raster->sign[1] - raster->origin[1],
                   vload(point[raster->axis[2]] + lane) * raster->sign[2] - raster->origin[2]};
}

static inline vfloat get_height(const raster_state *raster, vvec3 p) {
    return p.x * raster->normal.x + p.y * raster->normal.y + p.z * raster->normal.z;
}

/* Half-open sample ranges [begin, end), indexed by axis (x, y) and then by child. */
typedef struct rectangles {
    int32_t begin[2][BVH_WIDTH], end[2][BVH_WIDTH];
} rectangles;

/* Returns the mask of boxes that cover at least one sample. */
static inline vint project_boxes(const raster_state *raster, vvec3 low, vvec3 high, int lane, rectangles *out) {
    const vfloat near_scale = raster->half / vmax(low.z, vsplat(1e-20F)),
                 far_scale = raster->half / vmax(high.z, vsplat(1e-20F));
    const float side = 2 * raster->half, margin = 0.01F;
    vint is_visible = high.z > 0;
    for (int i = 0; i < 2; i++) {
        const vfloat a = i ? low.y : low.x, b = i ? high.y : high.x;
        const vint first = __builtin_convertvector(
            vclamp(vmin(a * near_scale, a * far_scale) + (raster->half + 0.5F - margin), 0, side), vint);
        const vint end = __builtin_convertvector(
            vclamp(vmax(b * near_scale, b * far_scale) + (raster->half + 0.5F + margin), 0, side), vint);
        memcpy(out->begin[i] + lane, &first, sizeof first);
        memcpy(out->end[i] + lane, &end, sizeof end);
        is_visible &= first < end;
    }
    return is_visible;
}

/* A left edge includes the samples with x >= slope * y + offset, and a right edge the others. */
typedef struct edge_equations {
    float slope[3][BVH_WIDTH], offset[3][BVH_WIDTH];
    uint32_t flip[3][BVH_WIDTH]; /* All ones for a right edge. */
} edge_equations;

/* Sets the edge equation that includes the directions d with d . plane >= 0. */
static inline void set_edge(const raster_state *raster, vvec3 plane, int edge, int lane, edge_equations *out) {
    const vfloat epsilon = 1e-7F * vnorm1(plane) + 1e-35F;
    const vint is_right = plane.x < 0;
    const vfloat inverse = vselect(is_right, vsplat(1), vsplat(-1)) / vmax(vabs(plane.x), epsilon);
    vstore(out->slope[edge] + lane, plane.y * inverse);
    vstore(out->offset[edge] + lane, plane.z * inverse * raster->half + raster->half);
    memcpy(out->flip[edge] + lane, &is_right, sizeof is_right);
}

/* `rows` are measured from the face's center. */
static inline vbits test_edge(const edge_equations *equations, int edge, int i, vfloat rows, int32_t left) {
    return make_mask_from(equations->slope[edge][i] * rows + equations->offset[edge][i] - (float)left) ^
           equations->flip[edge][i];
}

static inline vfloat get_row_coordinates(const raster_state *raster, int32_t y) {
    return get_lane_indices() + ((float)y + 0.5F - raster->half);
}

static inline uint32_t *get_mask_words(const raster_state *raster, int32_t x, int32_t y) {
    return raster->view->visible + (size_t)(x / TILE_WIDTH) * raster->view->size + y;
}

/* Returns the samples of rectangle i in the words at column x and the rows from y. */
static inline vbits make_rectangle_mask(const rectangles *boxes, int i, int32_t x, int32_t y) {
    const int32_t begin = boxes->begin[0][i] - x, end = boxes->end[0][i] - x;
    const uint32_t columns = (begin > 0 ? ~0U << begin : ~0U) & (end < TILE_WIDTH ? (1U << end) - 1 : ~0U);
    const vint rows = __builtin_convertvector(get_lane_indices(), vint) + y;
    return (vbits)((rows >= boxes->begin[1][i]) & (rows < boxes->end[1][i])) & columns;
}

static inline bool has_visible_sample(raster_state *raster, const rectangles *boxes, int i) {
    const uint32_t tile_rows =
        ~0U << boxes->begin[1][i] / TILE_HEIGHT & ~0U >> (31 - (boxes->end[1][i] - 1) / TILE_HEIGHT);
    for (int32_t x = boxes->begin[0][i] & -TILE_WIDTH; x < boxes->end[0][i]; x += TILE_WIDTH)
        for (uint32_t tiles = tile_rows & ~raster->occluded_tiles[x / TILE_WIDTH]; tiles; tiles &= tiles - 1) {
            const int32_t top = __builtin_ctz(tiles) * TILE_HEIGHT;
            vbits tile_bits = {}, rectangle_bits = {};
            for (int32_t y = top; y < top + TILE_HEIGHT; y += LANES) {
                tile_bits |= load_bits(get_mask_words(raster, x, y));
                rectangle_bits |= load_bits(get_mask_words(raster, x, y)) & make_rectangle_mask(boxes, i, x, y);
            }
            if (vmovemask(rectangle_bits != 0)) return true;
            raster->occluded_tiles[x / TILE_WIDTH] |= vmovemask(tile_bits != 0) ? 0 : tiles & -tiles;
        }
    return false;
}

/* Returns a bit for each triangle that may cover a sample. */
static inline uint32_t project_triangles(const raster_state *raster, const occluder_leaf *leaf, vvec3 (*corners)[3],
                                         rectangles *boxes) {
    uint32_t active_mask = 0;
    for (int lane = 0; lane < BVH_WIDTH; lane += LANES) {
        vvec3 *p = corners[lane / LANES];
        for (int k = 0; k < 3; k++) p[k] = load_point(raster, leaf->corners[k], lane);
        const vint is_above =
            vmax(get_height(raster, p[0]), vmax(get_height(raster, p[1]), get_height(raster, p[2]))) > 0;
        active_mask |= vmovemask(is_above & project_boxes(raster, vmin3(p[0], vmin3(p[1], p[2])),
                                                          vmax3(p[0], vmax3(p[1], p[2])), lane, boxes))
                       << lane;
    }
    return active_mask & ((1U << -leaf->count) - 1);
}

static inline void set_edges(const raster_state *raster, const vvec3 p[3], int lane, edge_equations *equations) {
    const vvec3 face = vcross3(vsub3(p[1], p[0]), vsub3(p[2], p[0]));
    const vfloat sign = vselect(vdot3(face, p[0]) < 0, vsplat(-1), vsplat(1));
    for (int k = 0; k < 3; k++) {
        /* Each edge is moved outward by more than its rounding error, so adjacent triangles are watertight. */
        const vvec3 edge = vsub3(p[(k + 1) % 3], p[k]), plane = vcross3(p[k], edge);
        const vfloat epsilon = 1e-6F * vnorm1(p[k]) * vnorm1(edge);
        set_edge(raster, (vvec3){plane.x * sign, plane.y * sign, plane.z * sign + epsilon}, k, lane, equations);
    }
}

/* Returns a bit for each rectangle that overlaps [first, first + length) in x (axis 0) or y (axis 1). */
static inline uint32_t find_overlapping(const rectangles *boxes, int axis, int32_t first, int32_t length) {
    uint32_t bits = 0;
    for (int lane = 0; lane < BVH_WIDTH; lane += LANES) {
        const vint begin = (vint)load_bits((const uint32_t *)boxes->begin[axis] + lane),
                   end = (vint)load_bits((const uint32_t *)boxes->end[axis] + lane);
        bits |= vmovemask((begin < first + length) & (end > first)) << lane;
    }
    return bits;
}

/* Rectangle `index` of `bounds` contains the leaf. */
static void rasterize_leaf(const raster_state *raster, const occluder_leaf *leaf, const rectangles *bounds, int index) {
    rectangles boxes;
    edge_equations equations;
    vvec3 corners[BVH_WIDTH / LANES][3];
    const uint32_t active_mask = project_triangles(raster, leaf, corners, &boxes);
    if (!active_mask) return;
    for (int lane = 0; lane < BVH_WIDTH; lane += LANES) set_edges(raster, corners[lane / LANES], lane, &equations);
    for (int32_t x = bounds->begin[0][index] & -TILE_WIDTH; x < bounds->end[0][index]; x += TILE_WIDTH)
        for (int32_t y = bounds->begin[1][index] & -LANES; y < bounds->end[1][index]; y += LANES) {
            vbits visible = load_bits(get_mask_words(raster, x, y));
            const vfloat rows = get_row_coordinates(raster, y);
            uint32_t overlapping =
                active_mask & find_overlapping(&boxes, 0, x, TILE_WIDTH) & find_overlapping(&boxes, 1, y, LANES);
            for (overlapping = vmovemask(visible != 0) ? overlapping : 0; overlapping; overlapping &= overlapping - 1) {
                const int i = __builtin_ctz(overlapping);
                visible &= ~(test_edge(&equations, 0, i, rows, x) & test_edge(&equations, 1, i, rows, x) &
                             test_edge(&equations, 2, i, rows, x));
            }
            memcpy(get_mask_words(raster, x, y), &visible, sizeof visible);
        }
}

/* The nodes that one vertex visits exceed the CPU cache. */
static inline void prefetch_node(const occluder_node *node) {
    for (size_t byte = 0; byte < sizeof(occluder_leaf); byte += 64) __builtin_prefetch((const char *)node + byte);
}

static void rasterize_node(raster_state *raster, const occluder_node *node) {
    rectangles boxes;
    int32_t keys[BVH_WIDTH];
    float tolerances[BVH_WIDTH];
    uint32_t active_mask = 0;
    for (int lane = 0; lane < node->count; lane += LANES) {
        const vvec3 a = load_point(raster, node->low, lane), b = load_point(raster, node->high, lane);
        const vvec3 low = vmin3(a, b), high = vmax3(a, b);
        const vvec3 top = {raster->normal.x > 0 ? high.x : low.x, raster->normal.y > 0 ? high.y : low.y,
                           raster->normal.z > 0 ? high.z : low.z};
        active_mask |= vmovemask((get_height(raster, top) > 0) & project_boxes(raster, low, high, lane, &boxes))
                       << lane;
        const vfloat distance = vmax(vmax(vmax(low.x, -high.x), vmax(low.y, -high.y)), low.z);
        vstore(tolerances + lane, distance * bake_minf(0.5F / raster->half, MAX_LOD_ANGLE));
        /* Positive floats order as their bit patterns do, and the child index breaks ties. */
        const vint key = ((vint)vmax(low.z + high.z, vsplat(0)) & -BVH_WIDTH) +
                         __builtin_convertvector(get_lane_indices(), vint) + lane;
        memcpy(keys + lane, &key, sizeof key);
    }
    active_mask &= (1U << node->count) - 1;
    int order[BVH_WIDTH] = {};
    const int count = __builtin_popcount(active_mask);
    for (uint32_t remaining = active_mask; remaining; remaining &= remaining - 1) {
        const int i = __builtin_ctz(remaining);
        uint32_t nearer = 0;
        for (int lane = 0; lane < node->count; lane += LANES)
            nearer |= vmovemask((vint)load_bits((const uint32_t *)keys + lane) < keys[i]) << lane;
        order[__builtin_popcount(nearer & active_mask)] = i;
    }
    if (count) prefetch_node(node->children[order[0]]);
    for (int k = 0; k < count; k++) {
        const occluder_node *child = node->children[order[k]];
        if (k + 1 < count) prefetch_node(node->children[order[k + 1]]);
        if (!has_visible_sample(raster, &boxes, order[k])) continue;
        while (child->count > 0 && child->lod && child->lod_error < tolerances[order[k]]) child = child->lod;
        if (child->count < 0)
            rasterize_leaf(raster, (const occluder_leaf *)child, &boxes, order[k]);
        else
            rasterize_node(raster, child);
    }
}

static void init_visibility(const face_view *view) {
    const raster_state raster = init_raster(view);
    edge_equations equations;
    set_edge(&raster, (vvec3){vsplat(raster.normal.x), vsplat(raster.normal.y), vsplat(raster.normal.z)}, 0, 0,
             &equations);
    for (int32_t x = 0; x < (int32_t)view->size; x += TILE_WIDTH)
        for (int32_t y = 0; y < (int32_t)view->size; y += LANES) {
            const vbits visible = test_edge(&equations, 0, 0, get_row_coordinates(&raster, y), x);
            memcpy(get_mask_words(&raster, x, y), &visible, sizeof visible);
        }
}

static void rasterize_occluders(const face_view *view, const occluder_node *root) {
    raster_state raster = init_raster(view);
    const rectangles full_face = {.end = {{(int32_t)view->size}, {(int32_t)view->size}}};
    if (root && root->count < 0) rasterize_leaf(&raster, (const occluder_leaf *)root, &full_face, 0);
    if (root && root->count > 0) rasterize_node(&raster, root);
}

const raster_kernels KERNEL_TABLE(raster_kernels) = {init_visibility, rasterize_occluders};
