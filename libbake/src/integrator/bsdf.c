/* A Lambertian BSDF, or the material of shaders/brdf.glsl without the split-sum approximation: GGX with
 * height-correlated Smith masking plus the Kulla-Conty multiple-scattering lobe, as a metal or over a diffuse base that
 * receives the remaining energy. */
#include "integrator/bsdf.h"

#include "math/ggx.h"
#include "math/scalar.h"

constexpr float MIN_ALPHA = 1e-3F; /* A perfect mirror has a delta pdf, which MIS cannot weight. */

static float get_alpha(const surface_bsdf *bsdf) {
    return bake_maxf(bsdf->roughness * bsdf->roughness, MIN_ALPHA);
}

/* Terms shared by the dielectric and the metal layer. */
typedef struct bsdf_terms {
    float specular, grazing; /* D G / (4 mu), and Schlick's (1 - v.h)^5. */
    float cosine, split_sum[2], view_energy[2], light_energy[2];
} bsdf_terms;

static float evaluate_layer(const bsdf_terms *terms, float f0, float diffuse) {
    const float fresnel = f0 + (1 - f0) / 21, average = terms->view_energy[1];
    const float multiple = (1 - terms->view_energy[0]) * fresnel * fresnel * average / (1 - fresnel * (1 - average));
    const float single = f0 * terms->split_sum[0] + terms->split_sum[1];
    const float diffuse_lobes =
        multiple * (1 - terms->light_energy[0]) / bake_maxf(1 - average, 1e-5F) + diffuse * (1 - single - multiple);
    return terms->specular * (f0 + (1 - f0) * terms->grazing) + diffuse_lobes * terms->cosine / PI_F;
}

bake_vec3 evaluate_ggx_bsdf(const surface_bsdf *bsdf, bake_vec3 direction, float *pdf) {
    const float light_cosine = bake_dot(bsdf->normal, direction);
    *pdf = bake_maxf(light_cosine, 0) / PI_F;
    if (light_cosine <= 0) return bake_v3(0, 0, 0);
    const float alpha = get_alpha(bsdf), a2 = alpha * alpha,
                view_cosine = bake_maxf(bake_dot(bsdf->normal, bsdf->view), 1e-4F);
    const bake_vec3 half = bake_normalize(bake_add(direction, bsdf->view)),
                    half_cross_normal = bake_cross(half, bsdf->normal);
    const float base = a2 + (1 - a2) * bake_dot(half_cross_normal, half_cross_normal), ndf = a2 / (PI_F * base * base);
    const float view_area = compute_ggx_projected_area(a2, view_cosine),
                light_area = compute_ggx_projected_area(a2, light_cosine);
    bsdf_terms terms = {.specular = ndf * light_cosine / (2 * (view_cosine * light_area + light_cosine * view_area)),
                        .grazing = powf(bake_maxf(1 - bake_dot(half, bsdf->view), 0), 5),
                        .cosine = light_cosine};
    bake_texture_sample(&bsdf->tables->split_sum, view_cosine, bsdf->roughness, terms.split_sum);
    bake_texture_sample(&bsdf->tables->kulla_conty, view_cosine, bsdf->roughness, terms.view_energy);
    bake_texture_sample(&bsdf->tables->kulla_conty, light_cosine, bsdf->roughness, terms.light_energy);
    *pdf = (*pdf + ndf / (2 * (view_cosine + view_area))) / 2;
    float value[3] = {bsdf->albedo.x, bsdf->albedo.y, bsdf->albedo.z};
    for (int c = 0; c < 3; c++)
        value[c] = (1 - bsdf->metalness) * evaluate_layer(&terms, 0.04F, value[c]) +
                   bsdf->metalness * evaluate_layer(&terms, value[c], 0);
    return bake_v3(value[0], value[1], value[2]);
}

/* A GGX BSDF samples visible normals and the cosine lobe with equal probability. */
bake_vec3 sample_bsdf(const surface_bsdf *bsdf, sample_point point) {
    const bake_mat3 frame = build_orthonormal_frame(bsdf->normal);
    if (!bsdf->tables) return bake_apply(&frame, sample_cosine_hemisphere(point));
    if (point.u < 0.5F) return bake_apply(&frame, sample_cosine_hemisphere((sample_point){2 * point.u, point.v}));
    return sample_ggx_reflection(&frame, bsdf->view, get_alpha(bsdf), (sample_point){2 * point.u - 1, point.v});
}
