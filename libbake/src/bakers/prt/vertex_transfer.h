/* The diffuse transfer or the glossy matrix of one vertex. */
#pragma once
#include "bakers/mesh/vertex_sampler.h"
#include "bakers/prt/proxies.h"
#include "bakers/prt/transfer_matrix.h"
#include "integrator/path_integrator.h"
#include "integrator/record_tree.h"

typedef struct transfer_workspace {
    path_batch paths;
    float escapes[FLOATS_PER_SAMPLE * PATH_BATCH_SIZE];
    uint32_t escape_indices[PATH_BATCH_SIZE]; /* The primary ray of each of `escapes`. */
    float cosine_weights[PATH_BATCH_SIZE];    /* For each primary ray: cosine / (pi x pdf). */
    matrix_accumulator matrix;
} transfer_workspace;

/* One pass over the vertices. */
typedef struct transfer_pass {
    const bake_prt *prt;
    simd_target simd;
    const bake_run *run;
    const path_integrator *integrator; /* nullptr without shadows. */
    const ray *normal_rays;            /* Of the vertices or, in a pre-pass, of the records. */
    const proxy_table *proxies;
    const record_tree *records;        /* Optional; replaces the proxies. */
    const bake_vec3 *prepass_transfer; /* Optional: the transfer of the proxies or the records. */
    float *record_errors; /* With records: the standard error of each one's response. The pre-pass writes it. */
    vertex_sampler sampler;
    hemisphere_sets control_sets; /* For the control variate, if the first round exceeds one batch. */
    uint32_t seed;
    bool is_prepass;    /* Then no occlusion, bent normal or noise is stored. */
    bake_vec3 *results; /* The diffuse transfer; nullptr for matrices, which are stored in `prt`. */
} transfer_pass;

void compute_vertex_transfer(const transfer_pass *pass, transfer_workspace *workspace, uint32_t vertex);
