/* OpenEXR's center column is +Z, so its u is bake's u - 1/4. The centers of its border pixels lie on the poles and the
 * seam, so n pixels span n - 1 intervals and those at the border are half as large. Each target pixel is the mean of
 * the source pixels that it overlaps, weighted by the solid angle of the overlap. */
#include "environment/exr_latlong.h"

#include <bake/vec3.h>

#include "core/parallel.h"
#include "core/status.h"

/* A target pixel is no larger than a source pixel, and overlaps two, or three where it contains the seam. */
constexpr int MAX_OVERLAPS = 3;

typedef struct axis_overlaps {
    size_t indices[MAX_OVERLAPS];
    float weights[MAX_OVERLAPS];
} axis_overlaps;

typedef struct resampling_job {
    const bake_texture *source;
    bake_texture target;
} resampling_job;

/* The fraction of the sphere's solid angle between coordinate 0 and `coordinate`. */
static double get_cumulative_area(double coordinate, bool is_polar) {
    return is_polar ? (1 - cos(BAKE_PI * coordinate)) / 2 : coordinate;
}

/* The target pixel starts at source coordinate `start`, in [0, 1). Longitude wraps from 1 to 0. */
static axis_overlaps find_overlaps(double start, uint32_t size, bool is_polar) {
    axis_overlaps overlaps = {.weights = {1}};
    if (size == 1) return overlaps;
    const double end = start + 1.0 / size, interval_count = size - 1;
    const double total_area = get_cumulative_area(end, is_polar) - get_cumulative_area(start, is_polar);
    size_t index = (size_t)(start * interval_count + 0.5);
    double period = 0;
    for (int i = 0; i < MAX_OVERLAPS; i++) {
        const double boundary = fmin(end, period + fmin(((double)index + 0.5) / interval_count, 1));
        overlaps.indices[i] = index;
        overlaps.weights[i] =
            (float)((get_cumulative_area(boundary, is_polar) - get_cumulative_area(start, is_polar)) / total_area);
        start = boundary;
        if (++index < size) continue;
        index = 0;
        period = 1;
    }
    return overlaps;
}

static bake_status resample_row(void *user, size_t y, uint32_t, bake_error *) {
    const resampling_job *job = user;
    const uint32_t width = job->target.width, height = job->target.height;
    const axis_overlaps rows = find_overlaps((double)y / height, height, true);
    const bake_vec3 *source = (const bake_vec3 *)job->source->texels;
    for (size_t x = 0; x < width; x++) {
        const double u = (double)x / width - 0.25;
        const axis_overlaps columns = find_overlaps(u < 0 ? u + 1 : u, width, false);
        bake_vec3 sum = {};
        for (int j = 0; j < MAX_OVERLAPS; j++)
            for (int i = 0; i < MAX_OVERLAPS; i++)
                sum = bake_add_scaled(sum, source[rows.indices[j] * width + columns.indices[i]],
                                      bake_maxf(rows.weights[j] * columns.weights[i], 0));
        ((bake_vec3 *)job->target.texels)[y * width + x] = sum;
    }
    return BAKE_OK;
}

bake_status convert_exr_latlong(bake_texture *image, const bake_run *run, bake_error *error) {
    resampling_job job = {.source = image};
    TRY(bake_texture_create(*image, &job.target, error));
    const bake_status status = parallel_for(run, nullptr, image->height, resample_row, &job, error);
    bake_texture_free(image);
    *image = job.target;
    return status;
}
