/* Quadrature rules over the half vector. */
#include "bakers/lut/brdf_quadrature.h"

#include "math/quadrature.h"
#include "microfacet/ndf.h"
#include "microfacet/ndf_kernels.h"

/* Each polar quadrature is the midpoint rule in t on [0, 1], through one of the two maps from t to theta below. */
typedef struct polar_node {
    double angle, derivative; /* theta, and its derivative by t. */
} polar_node;

/* tan(theta) = alpha sinh(sinh(t end))^2 concentrates nodes around slope alpha and covers a long tail, because
 * near-vertical microfacets still reflect at grazing angles. */
static polar_node get_slope_node(const ndf_parameters *ndf, double t) {
    const bake_lobe_kind kind = ndf->lobe.kind;
    const double max_slope = kind == BAKE_LOBE_BECKMANN ? 6 : kind == BAKE_LOBE_GTR ? 1e4 / ndf->alpha : 1e4;
    const double end = asinh(asinh(sqrt(max_slope))), x = sinh(t * end), slope = ndf->alpha * sinh(x) * sinh(x);
    return (polar_node){atan(slope), ndf->alpha * sinh(2 * x) * cosh(t * end) * end / (1 + slope * slope)};
}

/* The sheen NDF is concentrated within a few sqrt(alpha) of theta = pi / 2. */
static polar_node get_sheen_node(const ndf_parameters *ndf, double t) {
    const double end = fmin(8 * sqrt((double)ndf->alpha), BAKE_PI / 2);
    return (polar_node){BAKE_PI / 2 - end * t * t, 2 * end * t};
}

static void fill_polar_nodes(simd_target simd, const ndf_parameters *ndf, brdf_quadrature *quadrature) {
    float sines_squared[MAX_POLAR_NODES], ndf_values[MAX_POLAR_NODES];
    for (uint32_t i = 0; i < quadrature->polar_count; i++) {
        const double t = (i + 0.5) / quadrature->polar_count;
        const polar_node node = ndf->lobe.kind == BAKE_LOBE_CHARLIE ? get_sheen_node(ndf, t) : get_slope_node(ndf, t);
        const double sine = sin(node.angle);
        quadrature->cosine[i] = (float)cos(node.angle);
        quadrature->sine[i] = (float)sine;
        quadrature->weight[i] = (float)(sine * node.derivative);
        sines_squared[i] = (float)(sine * sine);
    }
    get_ndf_kernels(simd)->evaluate_ndf_array(ndf, sines_squared, quadrature->polar_count, ndf_values);
    /* Normalizes D so that the microfacets' projected area is 1. */
    double area = 0;
    for (uint32_t i = 0; i < quadrature->polar_count; i++)
        area += 2 * BAKE_PI * ndf_values[i] * quadrature->weight[i] * quadrature->cosine[i];
    for (uint32_t i = 0; i < quadrature->polar_count; i++) quadrature->weight[i] *= (float)(ndf_values[i] / area);
}

/* mu Lambda(mu) is the projected area of the facets that face away from the view (Heitz 2014), for any D. */
static void fill_back_areas(brdf_quadrature *quadrature) {
    for (int step = 0; step <= AREA_STEPS; step++) {
        const double position = (double)step / AREA_STEPS,
                     mu = fmin(quadrature->alpha * position / (1 + quadrature->alpha - position), 1);
        double area = 0;
        for (uint32_t i = 0; i < quadrature->polar_count; i++) {
            const double along = mu * quadrature->cosine[i], across = sqrt(1 - mu * mu) * quadrature->sine[i];
            if (across > along)
                area +=
                    2 * quadrature->weight[i] * (sqrt(across * across - along * along) - along * acos(along / across));
        }
        quadrature->back_area[step] = (float)area;
    }
}

void build_brdf_quadrature(simd_target simd, const bake_table_options *options, float roughness,
                           brdf_quadrature *quadrature) {
    const ndf_parameters ndf = {options->lobe, options->roughness_is_alpha ? roughness : roughness * roughness, 1};
    const bake_lobe_kind kind = ndf.lobe.kind;
    quadrature->alpha = ndf.alpha;
    quadrature->masking = kind == BAKE_LOBE_CHARLIE ? MASKING_SHEEN : (int)options->masking;
    quadrature->has_back_areas = kind != BAKE_LOBE_GGX && quadrature->masking <= BAKE_MASKING_SEPARABLE;
    quadrature->polar_count = kind == BAKE_LOBE_GTR ? MAX_POLAR_NODES : kind == BAKE_LOBE_GGX ? 96 : 192;
    quadrature->azimuth_count = kind == BAKE_LOBE_GGX ? 8 : MAX_AZIMUTH_NODES;
    fill_polar_nodes(simd, &ndf, quadrature);
    if (quadrature->has_back_areas) fill_back_areas(quadrature);
    double nodes[MAX_AZIMUTH_NODES], weights[MAX_AZIMUTH_NODES];
    compute_gauss_legendre(quadrature->azimuth_count, nodes, weights);
    for (uint32_t i = 0; i < quadrature->azimuth_count; i++) {
        quadrature->azimuth_node[i] = (float)nodes[i];
        quadrature->azimuth_weight[i] = (float)weights[i];
    }
}
