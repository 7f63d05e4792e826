#include "simd/dispatch.h"

#include "core/platform.h"

simd_target select_simd_target(const bake_run *run) {
    const bake_simd limit = run ? run->simd_limit : BAKE_SIMD_BEST;
    if (limit == BAKE_SIMD_BEST && has_avx512()) return SIMD_AVX512;
    return limit != BAKE_SIMD_BASELINE && has_avx2() ? SIMD_AVX2 : SIMD_BASELINE;
}

const char *get_simd_name(simd_target target) {
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    return names[target];
}
