/* Pearson's chi-square test of a sampler against its pdf. The random numbers are fixed, so a result is repeatable. */
#pragma once
#include "math/sampling.h"

#include <stddef.h>

/* A correct sampler has a p-value below this for one in 100,000 choices of the random numbers. */
constexpr double CHI_SQUARE_SIGNIFICANCE = 1e-5;

typedef struct direction_sampler {
    /* Returns a unit direction, or zero for no sample. The pdf must then integrate to the fraction of valid samples. */
    bake_vec3 (*sample)(const void *user, sample_point point);
    double (*evaluate_pdf)(const void *user, bake_vec3 direction); /* Per unit solid angle. */
    const void *user;
} direction_sampler;

/* Returns point `index` of a sequence of independent uniform points. The test is not valid for stratified points. */
sample_point get_independent_point(uint32_t index);

/* Returns the p-value of the `observed` counts. Bins whose `expected` count is below 10 are pooled. */
double compute_histogram_p_value(const double *observed, const double *expected, size_t bin_count);

/* Returns the p-value of `sample_count` directions in 24 x 48 bins of equal solid angle. */
double compute_sampler_p_value(const direction_sampler *sampler, uint32_t sample_count);

void check_p_value(double p_value, bool is_match_expected, const char *file, int line);
#define assert_distribution_matches(p_value) check_p_value(p_value, true, __FILE__, __LINE__)
#define assert_distribution_differs(p_value) check_p_value(p_value, false, __FILE__, __LINE__)
