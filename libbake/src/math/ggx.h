/* Terms of the GGX microfacet model. alpha is the square of perceptual roughness. */
#pragma once
#include "math/sampling.h"

/* Returns mu (1 + 2 Lambda(mu)) for Smith masking, where mu is the cosine to the normal. */
static inline float compute_ggx_projected_area(float alpha_squared, float mu) {
    return sqrtf(alpha_squared + (1 - alpha_squared) * mu * mu);
}

/* Reflects `view` about a sample of the GGX distribution of visible normals. frame->z is the surface normal. */
bake_vec3 sample_ggx_reflection(const bake_mat3 *frame, bake_vec3 view, float alpha, sample_point point);
