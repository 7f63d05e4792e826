/* Exact SH projection of a lat-long image.
 *
 * In a frame whose pole is the image's, each basis function separates into a function of the row times a sinusoid in
 * azimuth, and a pixel is a rectangle. Each row therefore needs one Fourier sum per order, and one integral over its
 * height per band and order. The result is then rotated to the world frame. */
#include <bake/sh.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "environment/latlong.h"
#include "math/quadrature.h"
#include "math/scalar.h"
#include "sh/sh_kernels.h"
#include "simd/dispatch.h"
#include "simd/sphere_samples.h"

#include <stdlib.h>

/* Rows are summed in a fixed number of groups, so that the order of sums does not depend on the threads. */
constexpr int GROUP_COUNT = 64;
constexpr int MAX_NODE_COUNT = 64;

typedef struct projection_job {
    const bake_texture *image;
    simd_target simd;
    uint32_t band_count, node_count;
    double nodes[MAX_NODE_COUNT], weights[MAX_NODE_COUNT];
    float *fourier_weights; /* For orders 0, -1, 1, -2, 2, ...: the sinusoid's integral over each column, repeated for
                               each channel. */
    double (*sums)[3];      /* band_count^2 for each group. */
} projection_job;

static void compute_fourier_weights(const projection_job *job, const bake_environment *environment) {
    const size_t width = job->image->width;
    const double step = 2 * BAKE_PI / (double)width;
    for (uint32_t harmonic = 0; harmonic < 2 * job->band_count - 1; harmonic++) {
        const uint32_t m = (harmonic + 1) / 2;
        const double amplitude = m ? 2 * sin(m * step / 2) / m : step;
        for (size_t x = 0; x < width; x++) {
            const double phase = m * get_latlong_azimuth(environment, ((double)x + 0.5) / (double)width);
            float *entry = job->fourier_weights + (harmonic * width + x) * 3;
            entry[0] = entry[1] = entry[2] = (float)(amplitude * (harmonic % 2 ? sin(phase) : cos(phase)));
        }
    }
}

/* At azimuth 0 the basis functions of order m >= 0 are their Legendre factors alone. */
static void integrate_row_height(const projection_job *job, uint32_t row, bake_vec3 *integrals) {
    float storage[FLOATS_PER_SAMPLE * MAX_NODE_COUNT];
    sphere_samples meridian = init_samples(storage, MAX_NODE_COUNT);
    const double step = BAKE_PI / job->image->height;
    for (uint32_t i = 0; i < job->node_count; i++) {
        const double theta = (row + job->nodes[i]) * step;
        append_sample(&meridian, bake_v3((float)sin(theta), 0, (float)cos(theta)),
                      bake_v3((float)(sin(theta) * job->weights[i] * step), 0, 0));
    }
    get_sh_kernels(job->simd)->project_sh(&meridian, job->band_count, integrals);
}

static bake_status project_group(void *user, size_t group, uint32_t, bake_error *) {
    const projection_job *job = user;
    const size_t width = job->image->width, height = job->image->height;
    double (*sums)[3] = job->sums + group * job->band_count * job->band_count;
    for (size_t row = group * height / GROUP_COUNT; row < (group + 1) * height / GROUP_COUNT; row++) {
        bake_vec3 integrals[BAKE_SH_MAX_BANDS * BAKE_SH_MAX_BANDS];
        integrate_row_height(job, (uint32_t)row, integrals);
        for (uint32_t harmonic = 0; harmonic < 2 * job->band_count - 1; harmonic++) {
            const uint32_t m = (harmonic + 1) / 2;
            const bake_vec3 row_sum = get_sh_kernels(job->simd)->dot_rgb(
                job->image->texels + row * width * 3, job->fourier_weights + harmonic * width * 3, width);
            for (uint32_t l = m; l < job->band_count; l++) {
                const double factor = integrals[l * (l + 1) + m].x;
                double *sum = sums[harmonic % 2 ? l * (l + 1) - m : l * (l + 1) + m];
                sum[0] += factor * row_sum.x;
                sum[1] += factor * row_sum.y;
                sum[2] += factor * row_sum.z;
            }
        }
    }
    return BAKE_OK;
}

bake_status bake_sh_project(const bake_environment *environment, uint32_t band_count, const bake_run *run, bake_sh *out,
                            bake_error *error) {
    *out = (bake_sh){};
    TRY(check_environment(environment, error));
    TRY(check_range("band_count", band_count, 1, BAKE_SH_MAX_BANDS, error));
    const uint32_t count = band_count * band_count;
    projection_job job = {.image = &environment->image, .simd = select_simd_target(run), .band_count = band_count};
    /* Enough nodes for the highest band's oscillations within one row, at any image height. */
    job.node_count = min_u32(4 + (12 + 2 * band_count) / job.image->height, MAX_NODE_COUNT);
    compute_gauss_legendre(job.node_count, job.nodes, job.weights);
    job.fourier_weights = allocate_array((size_t)(2 * band_count - 1) * job.image->width, 3 * sizeof(float));
    job.sums = allocate_array((size_t)GROUP_COUNT * count, sizeof *job.sums);
    bake_status status = job.fourier_weights && job.sums ? BAKE_OK : set_memory_error(error);
    if (status == BAKE_OK) {
        compute_fourier_weights(&job, environment);
        status = parallel_for(run, "projecting", GROUP_COUNT, project_group, &job, error);
    }
    if (status == BAKE_OK) {
        for (uint32_t i = count; i < GROUP_COUNT * count; i++)
            for (int c = 0; c < 3; c++) job.sums[i % count][c] += job.sums[i][c];
        out->band_count = band_count;
        for (uint32_t i = 0; i < count; i++)
            out->coefficients[i] = bake_v3((float)job.sums[i][0], (float)job.sums[i][1], (float)job.sums[i][2]);
        bake_sh_rotate(out, &(bake_mat3){{1, 0, 0}, {0, 0, 1}, {0, 1, 0}});
    }
    free(job.fourier_weights);
    free(job.sums);
    return status;
}
