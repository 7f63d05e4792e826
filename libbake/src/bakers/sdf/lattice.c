/* d(p)^2 - |p|^2 is a minimum of linear functions, one per mesh point, and so is concave. Between two lattice points,
 * d^2 is therefore at least their linear interpolation minus the product of the distances to them. Far from the mesh,
 * this lower bound is within a fraction of a voxel of the distance to a lattice point's nearest triangle. */
#include "bakers/sdf/lattice.h"

#include "bakers/sdf/bvh.h"
#include "bakers/sdf/query_kernels.h"

constexpr float LATTICE_TOLERANCE = 0.01F;

static const uint8_t lattice_coordinates[LATTICE_SIDE] = {0, 2, 4, 6, 9, 11, 13, 15};
static const uint8_t cell_indices[BRICK_SIDE] = {0, 0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 6, 6};

/* A packet is 4 x 2 x 2 in Morton order. */
static const uint8_t lane_x[POINT_PACKET_SIZE] = {0, 1, 0, 1, 0, 1, 0, 1, 2, 3, 2, 3, 2, 3, 2, 3};
#define LANE_Y(lane) ((lane) >> 1 & 1)
#define LANE_Z(lane) ((lane) >> 2 & 1)

/* Interpolates lower bounds along one axis, from rows of `width` floats at the lattice coordinates to rows at every
 * voxel. */
static inline void interpolate_bounds(const float *restrict source, size_t width, float *restrict destination) {
    for (size_t voxel = 0; voxel < BRICK_SIDE; voxel++) {
        const size_t cell = cell_indices[voxel];
        const float left_gap = (float)(voxel - lattice_coordinates[cell]),
                    right_gap = (float)(lattice_coordinates[cell + 1] - voxel),
                    fraction = left_gap / (left_gap + right_gap);
        const float *before = source + cell * width, *after = before + width;
        for (size_t i = 0; i < width; i++)
            destination[voxel * width + i] = before[i] + fraction * (after[i] - before[i]) - left_gap * right_gap;
    }
}

void compute_lattice(simd_target simd, const distance_bvh *bvh, bake_vec3 corner, distance_lattice *out) {
    float points[LATTICE_SIDE][LATTICE_SIDE][LATTICE_SIDE], rows[LATTICE_SIDE][BRICK_SIDE],
        layers[LATTICE_SIDE][BRICK_SIDE * BRICK_SIDE];
    distance_query query = {.tolerance = LATTICE_TOLERANCE};
    for (uint32_t i = 0; i < LATTICE_SIDE * LATTICE_SIDE * LATTICE_SIDE / POINT_PACKET_SIZE; i++) {
        const uint32_t x = i / 16 * 4, y = i % 4 * 2, z = i / 4 % 4 * 2;
        point_packet packet;
        for (uint32_t lane = 0; lane < POINT_PACKET_SIZE; lane++)
            set_packet_point(
                &packet, (int)lane,
                bake_add(corner, bake_v3(lattice_coordinates[x + lane_x[lane]], lattice_coordinates[y + LANE_Y(lane)],
                                         lattice_coordinates[z + LANE_Z(lane)])));
        float distances[POINT_PACKET_SIZE];
        get_query_kernels(simd)->query_distances(bvh, &packet, &query, distances);
        for (uint32_t lane = 0; lane < POINT_PACKET_SIZE; lane++) {
            const float lower_bound = bake_maxf(distances[lane] - LATTICE_TOLERANCE, 0);
            points[z + LANE_Z(lane)][y + LANE_Y(lane)][x + lane_x[lane]] = lower_bound * lower_bound;
            out->nearest[z + LANE_Z(lane)][y + LANE_Y(lane)][x + lane_x[lane]] = query.nearest[lane];
        }
    }
    for (size_t z = 0; z < LATTICE_SIDE; z++) {
        for (size_t y = 0; y < LATTICE_SIDE; y++) interpolate_bounds(points[z][y], 1, rows[y]);
        interpolate_bounds((const float *)rows, BRICK_SIDE, layers[z]);
    }
    interpolate_bounds((const float *)layers, (size_t)BRICK_SIDE * BRICK_SIDE, (float *)out->lower_bounds);
}

void seed_distance_query(const distance_lattice *lattice, uint32_t x, uint32_t y, uint32_t z, distance_query *query) {
    for (uint32_t lane = 0; lane < POINT_PACKET_SIZE; lane++) {
        query->lower_bounds[lane] = lattice->lower_bounds[z + LANE_Z(lane)][y + LANE_Y(lane)][x + lane_x[lane]];
        /* The corners of the cells that the packet's two cubes lie in. */
        query->nearest[lane] =
            lattice
                ->nearest[cell_indices[z + LANE_Z(lane)] + LANE_Z(lane)][cell_indices[y + LANE_Y(lane)] + LANE_Y(lane)]
                         [cell_indices[x + lane_x[lane]] + (lane & 1)];
    }
}
