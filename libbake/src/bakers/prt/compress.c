/* Clustered PCA (Sloan, Hall, Hart and Snyder 2003).
 *
 * Matrix entries are weighted so that Euclidean distance equals error in shaded color. Clusters are split in half along
 * their principal axis, and each cluster's leading components come from subspace iteration (Halko, Martinsson and Tropp
 * 2011). Vertices are then reassigned to the cluster that approximates them best. Splitting continues until at most
 * BAKE_GLOSSY_MAX_WEIGHTS components meet the tolerance. */
#include "bakers/prt/decomposition.h"
#include "bakers/prt/matrix_kernels.h"
#include "bakers/prt/transfer_matrix.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "math/sampling.h"
#include "simd/dispatch.h"

#include <stdlib.h>
#include <string.h>

constexpr int RANK = BAKE_GLOSSY_MAX_WEIGHTS + 8;
constexpr int MAX_CLUSTER_SIZE = 2048;
constexpr int MIN_CLUSTER_SIZE = 32;
constexpr int FEATURE_COUNT = 48;
static_assert(RANK <= MAX_EIGEN_ORDER && FEATURE_COUNT <= MAX_EIGEN_ORDER);

/* Reassignment considers only the GROUP_SIZE clusters of a vertex's group, and their first ASSIGNMENT_RANK components,
 * which keeps the cost linear. */
constexpr int GROUP_SIZE = 32;
constexpr int ASSIGNMENT_RANK = 23;
constexpr int REASSIGNMENT_COUNT = 2;

typedef struct cluster_member {
    float sort_key; /* The coordinate on the split axis, or the index of the new cluster. */
    uint32_t vertex;
} cluster_member;

typedef struct cluster_basis {
    float *matrices; /* The mean, followed by each component scaled by its singular value. */
    float *weights;  /* RANK rows, with one column per member. */
    double energies[RANK], variance, total_energy;
} cluster_basis;

typedef struct compression_state {
    const bake_prt *prt;
    simd_target simd;
    size_t matrix_size; /* In floats. */
    float importance[3 * MAX_ROW_COUNT * MAX_ROW_COUNT];
    cluster_member *members;
    uint32_t cluster_count, *starts; /* Each cluster's first member, and then the vertex count. */
    cluster_basis *clusters;
    bake_glossy result;
} compression_state;

/* Rows are weighted by the GGX lobe's zonal response in their band. Columns are weighted by the model light: a sun has
 * equal expected energy in every coefficient, and the uniform environment doubles the first. */
static void compute_importance(compression_state *state) {
    const size_t bands = state->prt->band_count, count = bands * bands;
    const bake_vec3 pole = {0, 0, 1};
    for (size_t band = 0; band < bands; band++) {
        bake_sh zonal = {.band_count = (uint32_t)bands};
        zonal.coefficients[band * (band + 1)].x = 1;
        const float factor =
            bake_maxf(bake_glossy_reflect(&zonal, pole, pole, 0.5F).x / bake_sh_evaluate(&zonal, pole).x, 0.05F);
        for (size_t i = 3 * count * band * band; i < 3 * count * (band + 1) * (band + 1); i++)
            state->importance[i] = factor * (i % (3 * count) < 3 ? 2.0F : 1);
    }
}

static cluster_member *get_members(const compression_state *state, size_t cluster, size_t *count) {
    *count = state->starts[cluster + 1] - state->starts[cluster];
    return state->members + state->starts[cluster];
}

static void load_rows(const compression_state *state, const cluster_member *members, size_t count, float *rows) {
    for (const cluster_member *m = members; m < members + count; m++, rows += state->matrix_size) {
        const int16_t *values = state->prt->glossy.values + m->vertex * state->matrix_size;
        const float scale = state->prt->glossy.scales[m->vertex];
#pragma omp simd
        for (size_t k = 0; k < state->matrix_size; k++) rows[k] = (float)values[k] * scale * state->importance[k];
    }
}

/* Adds the mean row to `mean`, subtracts it from each row, and returns the remaining sum of squares. */
static double subtract_mean(const matrix_kernels *kernels, float *rows, size_t count, size_t width, float *mean) {
    double variance = 0;
    for (size_t i = 0; i < count; i++) kernels->add_scaled(mean, rows + i * width, 1 / (float)count, width);
    for (float *row = rows; row < rows + count * width; row += width) {
        kernels->add_scaled(row, mean, -1, width);
        variance += kernels->compute_dot(row, row, width);
    }
    return variance;
}

static int compare_members(const void *a, const void *b) {
    const cluster_member *first = a, *second = b;
    if (first->sort_key != second->sort_key) return first->sort_key < second->sort_key ? -1 : 1;
    return (first->vertex > second->vertex) - (first->vertex < second->vertex);
}

/* Sorts a cluster along its principal axis, using only the 4 x 4 block of bands 0 and 1 as features. */
static bake_status sort_cluster(void *user, size_t cluster, uint32_t, bake_error *error) {
    const compression_state *state = user;
    const size_t row_length = (size_t)3 * state->prt->band_count * state->prt->band_count;
    size_t count;
    cluster_member *members = get_members(state, cluster, &count);
    float (*rows)[FEATURE_COUNT] = allocate_array(count, sizeof *rows), mean[FEATURE_COUNT] = {};
    if (!rows) return set_memory_error(error);
    for (size_t i = 0; i < count; i++) {
        float matrix[3 * MAX_ROW_COUNT * MAX_ROW_COUNT];
        load_rows(state, &members[i], 1, matrix);
        for (size_t k = 0; k < FEATURE_COUNT && k < state->matrix_size; k++)
            rows[i][k] = matrix[k / 12 * row_length + k % 12];
    }
    const matrix_kernels *kernels = get_matrix_kernels(state->simd);
    subtract_mean(kernels, (float *)rows, count, FEATURE_COUNT, mean);
    float axes[FEATURE_COUNT * FEATURE_COUNT] = {}, energies[FEATURE_COUNT];
    kernels->multiply_add((matrix_product){FEATURE_COUNT, FEATURE_COUNT, count, (float *)rows, (float *)rows, axes},
                          true);
    compute_eigenvectors(state->simd, axes, FEATURE_COUNT, energies);
    for (size_t i = 0; i < count; i++) members[i].sort_key = kernels->compute_dot(rows[i], axes, FEATURE_COUNT);
    qsort(members, count, sizeof *members, compare_members);
    free(rows);
    return BAKE_OK;
}

/* For X = `rows`, finds Q with orthonormal rows and B = Q X such that X ~ Q' B, and then rotates both to the principal
 * axes of B. `scratch` holds RANK x (count + matrix_size) floats. */
static void compute_principal_components(const compression_state *state, const float *rows, size_t count,
                                         float *scratch, cluster_basis *out) {
    constexpr int ITERATION_COUNT = 2;
    const matrix_kernels *kernels = get_matrix_kernels(state->simd);
    const size_t size = state->matrix_size;
    float *q = scratch, *b = scratch + RANK * count;
    for (size_t i = 0; i < RANK * count; i++) q[i] = convert_to_unit_float(hash_pair(0, (uint32_t)i)) - 0.5F;
    for (int iteration = 0;; iteration++) {
        memset(b, 0, RANK * size * sizeof *b);
        kernels->multiply_add((matrix_product){RANK, size, count, q, rows, b}, false);
        if (iteration == ITERATION_COUNT) break;
        kernels->multiply_transposed((matrix_product){RANK, count, size, b, rows, q});
        orthonormalize_rows(state->simd, q, RANK, count);
    }
    float axes[RANK * RANK], energies[RANK];
    kernels->multiply_transposed((matrix_product){RANK, RANK, size, b, b, axes});
    compute_eigenvectors(state->simd, axes, RANK, energies);
    for (int k = 0; k < RANK; k++) out->energies[k] = energies[k];
    kernels->multiply_add((matrix_product){RANK, size, RANK, axes, b, out->matrices + size}, false);
    kernels->multiply_add((matrix_product){RANK, count, RANK, axes, q, out->weights}, false);
}

static bake_status analyze_cluster(void *user, size_t cluster, uint32_t, bake_error *error) {
    const compression_state *state = user;
    const matrix_kernels *kernels = get_matrix_kernels(state->simd);
    const size_t size = state->matrix_size;
    cluster_basis *out = &state->clusters[cluster];
    size_t count;
    const cluster_member *members = get_members(state, cluster, &count);
    float *rows = allocate_array(count * size + RANK * (count + size), sizeof(float));
    free(out->matrices);
    free(out->weights);
    out->matrices = allocate_array((1 + RANK) * size, sizeof(float));
    out->weights = allocate_array(RANK * count, sizeof(float));
    const bool is_allocated = rows && out->matrices && out->weights;
    if (is_allocated) {
        load_rows(state, members, count, rows);
        out->variance = subtract_mean(kernels, rows, count, size, out->matrices);
        out->total_energy = out->variance + (double)count * kernels->compute_dot(out->matrices, out->matrices, size);
        compute_principal_components(state, rows, count, rows + count * size, out);
    }
    free(rows);
    return is_allocated ? BAKE_OK : set_memory_error(error);
}

/* Returns the squared distance from a row to the cluster's affine subspace, minus the row's squared norm, which is
 * equal for all clusters. */
static double compute_residual(const cluster_basis *cluster, const float *dots, const float *mean_dots) {
    double sum = mean_dots[0] - 2.0 * dots[0];
    for (int k = 0; k < ASSIGNMENT_RANK && cluster->energies[k] > 1e-9 * cluster->total_energy; k++)
        sum -= (double)(dots[1 + k] - mean_dots[1 + k]) * (dots[1 + k] - mean_dots[1 + k]) / cluster->energies[k];
    return sum;
}

static bake_status assign_clusters(void *user, size_t cluster, uint32_t, bake_error *error) {
    const compression_state *state = user;
    size_t count;
    cluster_member *members = get_members(state, cluster, &count);
    float *rows = allocate_array(count, (state->matrix_size + 1 + ASSIGNMENT_RANK) * sizeof(float));
    double *best = allocate_array(count, sizeof *best);
    if (rows && best) load_rows(state, members, count, rows);
    const size_t first = cluster / GROUP_SIZE * GROUP_SIZE;
    for (size_t other = first; rows && best && other < first + GROUP_SIZE && other < state->cluster_count; other++) {
        const float *matrices = state->clusters[other].matrices;
        float *dots = rows + count * state->matrix_size, mean_dots[1 + ASSIGNMENT_RANK];
        get_matrix_kernels(state->simd)
            ->multiply_transposed(
                (matrix_product){count, 1 + ASSIGNMENT_RANK, state->matrix_size, rows, matrices, dots});
        get_matrix_kernels(state->simd)
            ->multiply_transposed(
                (matrix_product){1, 1 + ASSIGNMENT_RANK, state->matrix_size, matrices, matrices, mean_dots});
        for (size_t i = 0; i < count; i++) {
            const double residual =
                compute_residual(&state->clusters[other], dots + i * (1 + ASSIGNMENT_RANK), mean_dots);
            if (other > first && residual >= best[i]) continue;
            best[i] = residual;
            members[i].sort_key = (float)other;
        }
    }
    const bool done = rows && best;
    free(rows);
    free(best);
    return done ? BAKE_OK : set_memory_error(error);
}

static bake_status reassign_members(compression_state *state, const bake_run *run, bake_error *error) {
    const uint32_t count = state->prt->surface.vertex_count;
    TRY(parallel_for(run, "clustering", state->cluster_count, assign_clusters, state, error));
    qsort(state->members, count, sizeof *state->members, compare_members);
    for (uint32_t cluster = 0, i = 0; cluster <= state->cluster_count; state->starts[cluster++] = i)
        while (i < count && state->members[i].sort_key < (float)cluster) i++;
    return parallel_for(run, "compressing", state->cluster_count, analyze_cluster, state, error);
}

/* Sets the result's weight count and error. Returns whether the tolerance is met. */
static bool choose_weight_count(compression_state *state, float tolerance) {
    double residual = 0, total_energy = 1e-30;
    for (uint32_t i = 0; i < state->cluster_count; i++) {
        residual += state->clusters[i].variance;
        total_energy += state->clusters[i].total_energy;
    }
    for (uint32_t k = 0; k < BAKE_GLOSSY_MAX_WEIGHTS; k++) {
        for (uint32_t i = 0; i < state->cluster_count; i++) residual -= state->clusters[i].energies[k];
        state->result = (bake_glossy){.cluster_count = state->cluster_count,
                                      .weight_count = k + 1,
                                      .error = (float)sqrt(fmax(residual, 0) / total_energy)};
        if (state->result.error <= tolerance) return true;
    }
    return false;
}

static bake_status store_cluster(void *user, size_t cluster, uint32_t, bake_error *error) {
    const compression_state *state = user;
    const bake_glossy *result = &state->result;
    const cluster_basis *basis = &state->clusters[cluster];
    const size_t weight_count = result->weight_count;
    size_t count;
    const cluster_member *members = get_members(state, cluster, &count);
    int16_t *weights = allocate_array(count * RANK, sizeof *weights);
    if (!weights) return set_memory_error(error);
    for (size_t k = 0; k <= weight_count; k++) {
        const size_t matrix = cluster * (1 + weight_count) + k;
        float *values = basis->matrices + k * state->matrix_size;
        for (size_t i = 0; i < state->matrix_size; i++) values[i] /= state->importance[i];
        result->scales[matrix] =
            quantize_values(values, state->matrix_size, INT16_MAX, result->values + matrix * state->matrix_size);
        if (k > 0)
            result->scales[matrix] *= INT8_MAX * quantize_values(basis->weights + (k - 1) * count, count, INT8_MAX,
                                                                 weights + (k - 1) * count);
    }
    for (size_t i = 0; i < count; i++) {
        result->clusters[members[i].vertex] = (uint32_t)cluster;
        for (size_t k = 0; k < weight_count; k++)
            result->weights[members[i].vertex * weight_count + k] = (int8_t)weights[k * count + i];
    }
    free(weights);
    return BAKE_OK;
}

static bake_status store_clusters(compression_state *state, const bake_run *run, bake_error *error) {
    const bake_surface *surface = &state->prt->surface;
    bake_glossy *result = &state->result;
    const size_t matrix_count = bake_glossy_matrix_count(result), weight_count = result->weight_count;
    if (matrix_count * state->matrix_size + surface->vertex_count * (weight_count / 2 + 2) >=
        surface->vertex_count * state->matrix_size)
        return BAKE_OK;
    result->clusters = allocate_array(surface->vertex_count, sizeof *result->clusters);
    result->weights = allocate_array(surface->vertex_count, weight_count * sizeof *result->weights);
    result->values = allocate_array(matrix_count, state->matrix_size * sizeof *result->values);
    result->scales = allocate_array(matrix_count, sizeof *result->scales);
    if (!result->clusters || !result->weights || !result->values || !result->scales) return set_memory_error(error);
    TRY(parallel_for(run, nullptr, state->cluster_count, store_cluster, state, error));

    /* Twins in different clusters would show a seam. */
    for (uint32_t i = 0; surface->twins && i < surface->vertex_count; i++) {
        result->clusters[i] = result->clusters[surface->twins[i]];
        memmove(result->weights + i * weight_count, result->weights + surface->twins[i] * weight_count,
                weight_count * sizeof *result->weights);
    }
    return BAKE_OK;
}

static bake_status try_clusters(compression_state *state, float tolerance, const bake_run *run, bool *is_met,
                                bake_error *error) {
    state->clusters = allocate_array(state->cluster_count, sizeof *state->clusters);
    if (!state->clusters) return set_memory_error(error);
    bake_status status = parallel_for(run, "compressing", state->cluster_count, analyze_cluster, state, error);
    /* Reassignment is skipped while the error is far above the tolerance. */
    for (int iteration = 0; iteration < REASSIGNMENT_COUNT && status == BAKE_OK && state->cluster_count > 1 &&
                            choose_weight_count(state, 1.3F * tolerance);
         iteration++)
        status = reassign_members(state, run, error);
    *is_met = status == BAKE_OK && choose_weight_count(state, tolerance);
    if (*is_met) status = store_clusters(state, run, error);
    for (uint32_t i = 0; i < state->cluster_count; i++) {
        free(state->clusters[i].matrices);
        free(state->clusters[i].weights);
    }
    free(state->clusters);
    return status;
}

static bake_status search_cluster_count(compression_state *state, float tolerance, const bake_run *run,
                                        bake_error *error) {
    const uint32_t count = state->prt->surface.vertex_count;

    compute_importance(state);
    for (uint32_t i = 0; i < count; i++) state->members[i].vertex = i;
    state->starts[1] = count;
    for (state->cluster_count = 1;; state->cluster_count *= 2) {
        bool is_met = false;
        if (count <= (uint64_t)state->cluster_count * MAX_CLUSTER_SIZE)
            TRY(try_clusters(state, tolerance, run, &is_met, error));
        if (is_met || count < (uint64_t)state->cluster_count * 2 * MIN_CLUSTER_SIZE) return BAKE_OK;
        TRY(parallel_for(run, nullptr, state->cluster_count, sort_cluster, state, error));
        for (size_t i = state->cluster_count; i > 0; i--) {
            state->starts[2 * i] = state->starts[i];
            state->starts[2 * i - 1] = state->starts[i - 1] + (state->starts[i] - state->starts[i - 1]) / 2;
        }
    }
}

bake_status bake_prt_compress(bake_prt *prt, float tolerance, const bake_run *run, bake_error *error) {
    if (!prt->glossy.values || prt->glossy.clusters)
        return set_error(error, BAKE_ERROR_ARGUMENT, "prt must hold uncompressed glossy transfer");
    if (!(tolerance >= 0))
        return set_error(error, BAKE_ERROR_ARGUMENT, "tolerance must be at least 0, got %g", tolerance);
    if (tolerance == 0) return BAKE_OK;
    compression_state state = {.prt = prt,
                               .simd = select_simd_target(run),
                               .matrix_size = bake_glossy_matrix_size(prt->band_count),
                               .members = allocate_array(prt->surface.vertex_count, sizeof(cluster_member))};
    state.starts = allocate_array(prt->surface.vertex_count + 1, sizeof *state.starts);
    const bake_status status =
        state.members && state.starts ? search_cluster_count(&state, tolerance, run, error) : set_memory_error(error);
    free(state.members);
    free(state.starts);
    bake_prt discarded = {.glossy = state.result};
    if (status == BAKE_OK && state.result.values) {
        discarded.glossy = prt->glossy;
        prt->glossy = state.result;
    }
    bake_prt_free(&discarded);
    return status;
}
