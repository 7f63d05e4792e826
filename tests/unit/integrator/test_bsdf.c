#include <bake/table.h>

#include "chi_square.h"
#include "integrator/bsdf.h"
#include "support.h"

typedef struct bsdf_fixture {
    surface_bsdf sampled, evaluated;
} bsdf_fixture;

/* The integrator discards a reflection below the surface. */
static bake_vec3 sample_direction(const void *user, sample_point point) {
    const surface_bsdf *bsdf = &((const bsdf_fixture *)user)->sampled;
    const bake_vec3 direction = sample_bsdf(bsdf, point);
    return bake_dot(direction, bsdf->normal) > 0 ? direction : (bake_vec3){};
}

static double evaluate_pdf(const void *user, bake_vec3 direction) {
    float pdf;
    evaluate_bsdf(&((const bsdf_fixture *)user)->evaluated, direction, &pdf);
    return pdf;
}

static double compute_p_value(const brdf_tables *tables, float view_angle, float roughness, float pdf_roughness) {
    const bake_mat3 frame = build_orthonormal_frame(bake_v3(-0.48F, 0.6F, 0.64F));
    const bake_vec3 view = bake_apply(&frame, bake_v3(0, sinf(view_angle), cosf(view_angle)));
    const bsdf_fixture fixture = {{frame.z, make_gray(0.7), tables, view, roughness, 0.5F},
                                  {frame.z, make_gray(0.7), tables, view, pdf_roughness, 0.5F}};
    return compute_sampler_p_value(&(direction_sampler){sample_direction, evaluate_pdf, &fixture}, 100000);
}

TEST(lambertian_bsdf_matches_its_pdf) {
    assert_distribution_matches(compute_p_value(nullptr, 0.5F, 0, 0));
}

TEST(ggx_bsdf_matches_its_pdf) {
    brdf_tables tables;
    bake_table_options options = bake_table_default_options();
    options.size = 8;
    assert_ok(bake_table(&options, nullptr, &tables.split_sum, nullptr));
    options.kind = BAKE_TABLE_KULLA_CONTY;
    assert_ok(bake_table(&options, nullptr, &tables.kulla_conty, nullptr));
    assert_distribution_matches(compute_p_value(&tables, 0, 1, 1));
    assert_distribution_matches(compute_p_value(&tables, 0.7F, 0.15F, 0.15F));
    assert_distribution_matches(compute_p_value(&tables, 1.5F, 0.5F, 0.5F));
    assert_distribution_differs(compute_p_value(&tables, 0.7F, 0.4F, 0.43F));
    bake_texture_free(&tables.split_sum);
    bake_texture_free(&tables.kulla_conty);
}

RUN_TESTS(T(lambertian_bsdf_matches_its_pdf), T(ggx_bsdf_matches_its_pdf))
