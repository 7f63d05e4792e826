/* Split-sum (Karis 2013) and energy (Kulla and Conty 2017) tables, by quadrature. */
#include "bakers/lut/brdf_kernels.h"
#include "bakers/lut/brdf_quadrature.h"
#include "core/parallel.h"
#include "core/status.h"
#include "math/quadrature.h"
#include "microfacet/ndf.h"
#include "simd/dispatch.h"

constexpr int AVERAGE_NODE_COUNT = 16;

typedef struct table_job {
    const bake_table_options *options;
    simd_target simd;
    bake_texture *table;
    float max_albedo;
    double average_nodes[AVERAGE_NODE_COUNT], average_weights[AVERAGE_NODE_COUNT];
} table_job;

/* 2 * integral of E mu, with mu = x^2 to follow E's dip at grazing angles. */
static float compute_average_albedo(const table_job *job, const brdf_quadrature *quadrature) {
    float mu[AVERAGE_NODE_COUNT], scale[AVERAGE_NODE_COUNT], bias[AVERAGE_NODE_COUNT];
    for (int i = 0; i < AVERAGE_NODE_COUNT; i++) mu[i] = (float)(job->average_nodes[i] * job->average_nodes[i]);
    get_brdf_kernels(job->simd)->integrate_brdf(quadrature, mu, AVERAGE_NODE_COUNT, scale, bias);
    double sum = 0;
    for (int i = 0; i < AVERAGE_NODE_COUNT; i++)
        sum += 4 * job->average_weights[i] * job->average_nodes[i] * mu[i] * (scale[i] + bias[i]);
    return bake_minf((float)sum, job->max_albedo);
}

static bake_status integrate_row(void *user, size_t row, uint32_t, bake_error *) {
    const table_job *job = user;
    const uint32_t size = job->options->size;
    const bool is_energy = job->options->kind == BAKE_TABLE_KULLA_CONTY;
    brdf_quadrature quadrature;
    build_brdf_quadrature(job->simd, job->options, ((float)row + 0.5F) / (float)size, &quadrature);
    float mu[BAKE_TABLE_MAX_SIZE], scale[BAKE_TABLE_MAX_SIZE], bias[BAKE_TABLE_MAX_SIZE];
    for (uint32_t x = 0; x < size; x++) mu[x] = ((float)x + 0.5F) / (float)size;
    get_brdf_kernels(job->simd)->integrate_brdf(&quadrature, mu, size, scale, bias);
    const float average = is_energy ? compute_average_albedo(job, &quadrature) : 0;
    float *texel = job->table->texels + row * size * 2;
    for (uint32_t x = 0; x < size; x++, texel += 2) {
        const float albedo = bake_minf(scale[x] + bias[x], job->max_albedo), grazing = bake_clampf(bias[x], 0, albedo);
        texel[0] = is_energy ? albedo : albedo - grazing;
        texel[1] = is_energy ? average : grazing;
    }
    return BAKE_OK;
}

bake_table_options bake_table_default_options(void) {
    return (bake_table_options){.kind = BAKE_TABLE_SPLIT_SUM, .size = 128, .lobe = {BAKE_LOBE_GGX, 1}};
}

bake_status bake_table(const bake_table_options *options, const bake_run *run, bake_texture *out, bake_error *error) {
    *out = (bake_texture){};
    TRY(check_range("kind", options->kind, 0, BAKE_TABLE_KULLA_CONTY, error));
    TRY(check_range("size", options->size, 2, BAKE_TABLE_MAX_SIZE, error));
    TRY(check_range("masking", options->masking, 0, BAKE_MASKING_SCHLICK, error));
    TRY(check_lobe(options->lobe, error));
    TRY(bake_texture_create(bake_image_shape(options->size, options->size, 2), out, error));
    table_job job = {.options = options, .simd = select_simd_target(run), .table = out};
    /* Smith masking conserves energy, so clamp rounding errors at 1. The Schlick and sheen terms can really exceed 1.
     */
    const bool conserves = options->lobe.kind != BAKE_LOBE_CHARLIE && options->masking != BAKE_MASKING_SCHLICK;
    job.max_albedo = conserves ? 1 : INFINITY;
    compute_gauss_legendre(AVERAGE_NODE_COUNT, job.average_nodes, job.average_weights);
    const bake_status status = parallel_for(run, "integrating", options->size, integrate_row, &job, error);
    if (status != BAKE_OK) bake_texture_free(out);
    return status;
}
