/* BSDF evaluation and sampling. */
#pragma once
#include <bake/texture.h>

#include "math/sampling.h"

typedef struct brdf_tables {
    bake_texture split_sum, kulla_conty;
} brdf_tables;

typedef struct surface_bsdf {
    bake_vec3 normal, albedo;
    const brdf_tables *tables; /* nullptr for a Lambertian BSDF, which ignores view, roughness and metalness. */
    bake_vec3 view;
    float roughness, metalness;
} surface_bsdf;

bake_vec3 evaluate_ggx_bsdf(const surface_bsdf *bsdf, bake_vec3 direction, float *pdf);

/* Returns the BSDF times the cosine, and sets `pdf` to the solid-angle pdf of `direction` under sample_bsdf. */
static inline bake_vec3 evaluate_bsdf(const surface_bsdf *bsdf, bake_vec3 direction, float *pdf) {
    if (bsdf->tables) return evaluate_ggx_bsdf(bsdf, direction, pdf);
    *pdf = bake_maxf(bake_dot(bsdf->normal, direction), 0) * (float)(1 / BAKE_PI);
    return bake_scale(bsdf->albedo, *pdf);
}

bake_vec3 sample_bsdf(const surface_bsdf *bsdf, sample_point point);
