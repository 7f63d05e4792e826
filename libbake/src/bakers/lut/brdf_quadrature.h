#pragma once
#include <bake/table.h>

#include "simd/dispatch.h"

constexpr int MAX_POLAR_NODES = 384;
constexpr int MAX_AZIMUTH_NODES = 12;
constexpr int AREA_STEPS = 256;
constexpr int MASKING_SHEEN = BAKE_MASKING_SCHLICK + 1;

/* A quadrature over the half vector, for one roughness. */
typedef struct brdf_quadrature {
    float alpha;
    int masking; /* A bake_masking, or MASKING_SHEEN. */
    uint32_t polar_count, azimuth_count;
    float sine[MAX_POLAR_NODES], cosine[MAX_POLAR_NODES];
    float weight[MAX_POLAR_NODES];                                            /* D(h) sin(theta) d(theta). */
    float azimuth_node[MAX_AZIMUTH_NODES], azimuth_weight[MAX_AZIMUTH_NODES]; /* On [0, 1]. */
    /* Where Lambda has no simple form: mu Lambda(mu), in even steps of mu (1 + alpha) / (mu + alpha). */
    bool has_back_areas;
    float back_area[AREA_STEPS + 1];
} brdf_quadrature;

void build_brdf_quadrature(simd_target simd, const bake_table_options *options, float roughness,
                           brdf_quadrature *quadrature);
