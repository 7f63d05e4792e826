/* Run-time selection of SIMD kernels.
 *
 * Each NAME_kernels.c file is compiled once per instruction set, with SIMD_TARGET set to its name, and defines a table
 * of function pointers. Callers fetch the table with get_NAME_kernels(target). */
#pragma once
#include <bake/base.h>

typedef enum simd_target { SIMD_BASELINE, SIMD_AVX2, SIMD_AVX512 } simd_target;

/* Returns the widest instruction set that the processor supports and `run`, which may be nullptr, allows. */
simd_target select_simd_target(const bake_run *run);
const char *get_simd_name(simd_target target);

#ifdef __x86_64__
#define KERNEL_VARIANTS(table) &table##_baseline, &table##_avx2, &table##_avx512
#else
#define KERNEL_VARIANTS(table) &table##_baseline
#endif

/* Declares the variants of the struct type `table`, and get_TABLE. */
#define DECLARE_KERNELS(table)                                                                                         \
    extern const table table##_baseline, table##_avx2, table##_avx512;                                                 \
    static inline const table *get_##table(simd_target target) {                                                       \
        static const table *const variants[] = {KERNEL_VARIANTS(table)};                                               \
        return variants[target];                                                                                       \
    }

/* The name of the variant that is being compiled. */
#define KERNEL_TABLE(table) JOIN_EXPANDED(table, SIMD_TARGET)
#define JOIN_EXPANDED(table, target) JOIN_TOKENS(table, target)
#define JOIN_TOKENS(table, target) table##_##target
