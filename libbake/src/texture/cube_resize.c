/* Resizing, rotating and mirroring cube maps. */
#include "texture/cube_resize.h"

#include <bake/cube.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "math/scalar.h"
#include "texture/cube.h"

#include <stdlib.h>
#include <string.h>

typedef struct resize_job {
    const bake_texture *source, *target;
} resize_job;

/* Returns the length of the overlap of source texel `texel` and target texel `target` along one axis, and its midpoint
 * as a face coordinate. */
static float compute_overlap(const resize_job *job, uint32_t target, uint32_t texel, float *midpoint) {
    const uint32_t source_size = job->source->width, target_size = job->target->width;
    const uint32_t start = max_u32(target * source_size, texel * target_size),
                   end = min_u32((target + 1) * source_size, (texel + 1) * target_size);
    *midpoint = (float)((double)(start + end) / (source_size * target_size) - 1);
    return (float)(end - start);
}

static bake_status resize_row(void *user, size_t item, uint32_t, bake_error *) {
    const resize_job *job = user;
    const uint32_t source_size = job->source->width, target_size = job->target->width,
                   face = (uint32_t)item / target_size, y = (uint32_t)item % target_size;
    for (uint32_t x = 0; x < target_size; x++) {
        double sums[3] = {0, 0, 0}, total = 0;
        for (uint32_t j = y * source_size / target_size; j * target_size < (y + 1) * source_size; j++)
            for (uint32_t i = x * source_size / target_size; i * target_size < (x + 1) * source_size; i++) {
                float u, v;
                const float area = compute_overlap(job, x, i, &u) * compute_overlap(job, y, j, &v),
                            squared = 1 + u * u + v * v;
                const double solid_angle = area / (squared * sqrtf(squared));
                for (size_t c = 0; c < 3; c++)
                    sums[c] += solid_angle * job->source->texels[3 * get_cube_index(source_size, face, i, j) + c];
                total += solid_angle;
            }
        for (size_t c = 0; c < 3; c++)
            job->target->texels[3 * get_cube_index(target_size, face, x, y) + c] = (float)(sums[c] / total);
    }
    return BAKE_OK;
}

bake_status resize_cube(const bake_texture *source, const bake_run *run, bake_texture *target, bake_error *error) {
    return parallel_for(run, "resampling", (size_t)6 * target->width, resize_row, &(resize_job){source, target}, error);
}

/* A cube symmetry maps faces onto faces, so three texels determine the mapping of all the others. */
void bake_cube_set_face(const bake_texture *cube, const bake_mat3 *axes, const bake_vec3 *pixels, size_t row_stride) {
    const uint32_t size = cube->width;
    const float first = get_face_coordinate(0.5F, size), second = get_face_coordinate(size > 1 ? 1.5F : 0.5F, size);
    const ptrdiff_t corner = (ptrdiff_t)find_cube_texel(size, bake_apply(axes, bake_v3(first, first, 1)));
    const ptrdiff_t x_stride = (ptrdiff_t)find_cube_texel(size, bake_apply(axes, bake_v3(second, first, 1))) - corner;
    const ptrdiff_t y_stride = (ptrdiff_t)find_cube_texel(size, bake_apply(axes, bake_v3(first, second, 1))) - corner;
    for (ptrdiff_t y = 0; y < size; y++, pixels += row_stride)
        for (ptrdiff_t x = 0; x < size; x++) get_rgb_texels(cube)[corner + y * y_stride + x * x_stride] = pixels[x];
}

bake_mat3 bake_cube_face_axes(uint32_t face) {
    return *get_face_axes(face);
}

bake_status bake_cube_transform(bake_texture *cube, const bake_mat3 *symmetry, bake_error *error) {
    if (symmetry->x.x == 1 && symmetry->y.y == 1 && symmetry->z.z == 1) return BAKE_OK;
    bake_vec3 *copy = allocate_array((size_t)6 * cube->width * cube->width, sizeof *copy);
    if (!copy) return set_memory_error(error);
    for (uint32_t i = 0; i < cube->level_count; i++) {
        const bake_texture level = bake_texture_level(cube, i);
        memcpy(copy, level.texels, bake_texture_texel_count(&level) * sizeof *copy);
        for (uint32_t face = 0; face < 6; face++) {
            const bake_mat3 *axes = get_face_axes(face);
            const bake_mat3 transformed_axes = {bake_apply(symmetry, axes->x), bake_apply(symmetry, axes->y),
                                                bake_apply(symmetry, axes->z)};
            bake_cube_set_face(&level, &transformed_axes, copy + get_cube_index(level.width, face, 0, 0), level.width);
        }
    }
    free(copy);
    return BAKE_OK;
}
