/* Fills the volume a brick at a time: first distances, then signs. A brick's voxels are kept in Morton order, so that
 * every aligned run of 16 is a compact packet and every run of 8^k is a cube. */
#include "bakers/sdf/bricks.h"

#include "bakers/sdf/bvh.h"
#include "bakers/sdf/lattice.h"
#include "bakers/sdf/query_kernels.h"
#include "core/shard.h"
#include "math/scalar.h"
#include "simd/dispatch.h"

constexpr int BRICK_VOXELS = BRICK_SIDE * BRICK_SIDE * BRICK_SIDE;

constexpr float EXACT_RANGE = 3.05F;
constexpr float DISTANCE_TOLERANCE = 0.06F;
constexpr float HALF_DIAGONAL = 0.87F;
/* A winding number this far from 1/2 is classified correctly despite the dipole approximation and its variation between
 * samples. */
constexpr float WINDING_MARGIN = 0.25F;

typedef struct fill_job {
    const sdf_geometry *geometry;
    simd_target simd;
    const bake_sdf *sdf;
    uint32_t counts[3]; /* Bricks along each axis. */
    uint8_t offsets[3][BRICK_VOXELS];
} fill_job;

typedef struct voxel_brick {
    uint32_t corner[3];
    float distances[BRICK_VOXELS];
} voxel_brick;

static bake_vec3 get_voxel_center(const fill_job *job, const voxel_brick *brick, uint32_t voxel) {
    return bake_v3((float)(brick->corner[0] + job->offsets[0][voxel]),
                   (float)(brick->corner[1] + job->offsets[1][voxel]),
                   (float)(brick->corner[2] + job->offsets[2][voxel]));
}

static point_packet load_packet(const fill_job *job, const voxel_brick *brick, uint32_t first) {
    point_packet packet;
    for (int lane = 0; lane < POINT_PACKET_SIZE; lane++)
        set_packet_point(&packet, lane, get_voxel_center(job, brick, first + (uint32_t)lane));
    return packet;
}

/* Bricks overhang the volume's far sides. A run's first voxel is its lowest in every axis. */
static bool is_in_volume(const fill_job *job, const voxel_brick *brick, uint32_t voxel) {
    const bake_texture *volume = &job->sdf->distances;
    return brick->corner[0] + job->offsets[0][voxel] < volume->width &&
           brick->corner[1] + job->offsets[1][voxel] < volume->height &&
           brick->corner[2] + job->offsets[2][voxel] < volume->depth;
}

/* Sets each of the brick's distances to the minimum of itself and the distance to `bvh` minus `inset`. */
static void compute_distances(const fill_job *job, const distance_bvh *bvh, float inset, voxel_brick *brick) {
    if (!bvh->nodes) return;
    distance_lattice lattice;
    compute_lattice(job->simd, bvh, get_voxel_center(job, brick, 0), &lattice);
    distance_query query = {.exact_range = EXACT_RANGE + inset, .tolerance = DISTANCE_TOLERANCE};
    for (uint32_t first = 0; first < BRICK_VOXELS; first += POINT_PACKET_SIZE) {
        if (!is_in_volume(job, brick, first)) continue;
        const point_packet packet = load_packet(job, brick, first);
        seed_distance_query(&lattice, job->offsets[0][first], job->offsets[1][first], job->offsets[2][first], &query);
        float distances[POINT_PACKET_SIZE];
        get_query_kernels(job->simd)->query_distances(bvh, &packet, &query, distances);
        for (uint32_t lane = 0; lane < POINT_PACKET_SIZE; lane++)
            brick->distances[first + lane] = bake_minf(brick->distances[first + lane], distances[lane] - inset);
    }
}

/* A closed mesh has integer winding numbers, so a coarser approximation suffices. */
static void compute_windings(const fill_job *job, const point_packet *packet, float *windings) {
    get_query_kernels(job->simd)->query_windings(&job->geometry->exact, packet, job->geometry->is_open ? 2 : 1.5F,
                                                 windings);
}

/* In a cube that no surface crosses, the winding number is smooth and the corners determine the sign. Returns -1 for
 * inside, 1 for outside, and 0 if the cube must be subdivided. */
static int classify_cube(const fill_job *job, const voxel_brick *brick, uint32_t first, uint32_t count) {
    int near_count = 0;
    for (uint32_t voxel = first; voxel < first + count; voxel++) near_count += brick->distances[voxel] < HALF_DIAGONAL;
    if (near_count || !is_in_volume(job, brick, first + count - 1)) return 0;
    point_packet corners;
    for (uint32_t lane = 0; lane < POINT_PACKET_SIZE; lane++)
        set_packet_point(&corners, (int)lane, get_voxel_center(job, brick, first + lane % 8 * ((count - 1) / 7)));
    float windings[POINT_PACKET_SIZE];
    compute_windings(job, &corners, windings);
    int inside_count = 0, outside_count = 0;
    for (int lane = 0; lane < 8; lane++) {
        inside_count += windings[lane] > 0.5F + WINDING_MARGIN;
        outside_count += windings[lane] < 0.5F - WINDING_MARGIN;
    }
    return (outside_count == 8) - (inside_count == 8);
}

static void apply_signs(const fill_job *job, voxel_brick *brick, uint32_t first, uint32_t count) {
    if (!is_in_volume(job, brick, first)) return;
    const int sign = classify_cube(job, brick, first, count);
    if (sign != 0) {
        for (uint32_t voxel = first; voxel < first + count; voxel++) brick->distances[voxel] *= (float)sign;
    } else if (count > 4 * POINT_PACKET_SIZE) {
        for (uint32_t octant = 0; octant < 8; octant++) apply_signs(job, brick, first + octant * count / 8, count / 8);
    } else {
        for (uint32_t start = first; start < first + count; start += POINT_PACKET_SIZE) {
            const point_packet packet = load_packet(job, brick, start);
            float windings[POINT_PACKET_SIZE];
            compute_windings(job, &packet, windings);
            for (uint32_t lane = 0; lane < POINT_PACKET_SIZE; lane++)
                if (windings[lane] > 0.5F) brick->distances[start + lane] *= -1;
        }
    }
}

static bake_status fill_brick(void *user, size_t item, uint32_t, bake_error *) {
    const fill_job *job = user;
    const sdf_geometry *geometry = job->geometry;
    voxel_brick brick;
    for (uint32_t axis = 0, remainder = (uint32_t)item; axis < 3; remainder /= job->counts[axis++])
        brick.corner[axis] = remainder % job->counts[axis] * BRICK_SIDE;
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) brick.distances[voxel] = INFINITY;
    compute_distances(job, &geometry->exact, 0, &brick);
    if (geometry->has_inside) apply_signs(job, &brick, 0, BRICK_VOXELS);
    compute_distances(job, &geometry->thickened, geometry->half_thickness, &brick);

    const bake_texture *volume = &job->sdf->distances;
    const size_t row = volume->width, slice = row * volume->height;
    float *corner = volume->texels + brick.corner[2] * slice + brick.corner[1] * row + brick.corner[0];
    const bool is_interior = is_in_volume(job, &brick, BRICK_VOXELS - 1);
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++)
        if (is_interior || is_in_volume(job, &brick, voxel))
            corner[job->offsets[2][voxel] * slice + job->offsets[1][voxel] * row + job->offsets[0][voxel]] =
                brick.distances[voxel] * (float)job->sdf->voxel_size;
    return BAKE_OK;
}

bake_status fill_sdf_volume(const sdf_geometry *geometry, const bake_run *run, bake_sdf *sdf, bake_error *error) {
    const bake_texture *volume = &sdf->distances;
    fill_job job = {geometry,
                    select_simd_target(run),
                    sdf,
                    {divide_round_up(volume->width, BRICK_SIDE), divide_round_up(volume->height, BRICK_SIDE),
                     divide_round_up(volume->depth, BRICK_SIDE)},
                    {}};
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++)
        for (uint32_t bit = 0; 1U << bit < BRICK_VOXELS; bit++)
            job.offsets[bit % 3][voxel] |= (uint8_t)((voxel >> bit & 1) << bit / 3);
    /* Shards take complete layers of bricks, so that each touches only its own pages. */
    return parallel_for_shard(run, "computing distances", job.counts[2], (size_t)job.counts[0] * job.counts[1],
                              fill_brick, &job, error);
}
