#include "bakers/ibl/convolve_kernels.h"
#include "bakers/lut/brdf_kernels.h"
#include "bakers/prt/matrix_kernels.h"
#include "bakers/sdf/query_kernels.h"
#include "bakers/wavelet/raster_kernels.h"
#include "bakers/wavelet/term_kernels.h"
#include "microfacet/ndf_kernels.h"
#include "raytrace/spawn_kernels.h"
#include "sh/sh_kernels.h"
#include "simd/dispatch.h"
#include "support.h"

TEST(selected_target_is_the_widest_supported_within_the_limit) {
    for (bake_simd limit = BAKE_SIMD_BEST; limit <= BAKE_SIMD_BASELINE; limit++)
        assert_int_equal(select_simd_target(&(bake_run){.simd_limit = limit}), get_expected_simd_target(limit));
    assert_int_equal(select_simd_target(nullptr), get_expected_simd_target(BAKE_SIMD_BEST));
}

#ifdef __x86_64__
/* Each target returns the table of its own name, and no two tables hold the same function pointers. */
#define assert_distinct_kernels(table)                                                                                 \
    do {                                                                                                               \
        assert_ptr_equal(get_##table(SIMD_BASELINE), &table##_baseline);                                               \
        assert_ptr_equal(get_##table(SIMD_AVX2), &table##_avx2);                                                       \
        assert_ptr_equal(get_##table(SIMD_AVX512), &table##_avx512);                                                   \
        assert_memory_not_equal(&table##_baseline, &table##_avx2, sizeof(table));                                      \
        assert_memory_not_equal(&table##_baseline, &table##_avx512, sizeof(table));                                    \
        assert_memory_not_equal(&table##_avx2, &table##_avx512, sizeof(table));                                        \
    } while (0)
#endif

TEST(each_target_has_its_own_kernel_table) {
#ifdef __x86_64__
    assert_distinct_kernels(brdf_kernels);
    assert_distinct_kernels(convolve_kernels);
    assert_distinct_kernels(matrix_kernels);
    assert_distinct_kernels(ndf_kernels);
    assert_distinct_kernels(query_kernels);
    assert_distinct_kernels(raster_kernels);
    assert_distinct_kernels(sh_kernels);
    assert_distinct_kernels(spawn_kernels);
    assert_distinct_kernels(term_kernels);
#else
    skip(); /* Only the baseline kernels are built. */
#endif
}

RUN_TESTS(T(selected_target_is_the_widest_supported_within_the_limit), T(each_target_has_its_own_kernel_table))
