#include "core/platform.h"

#include <stdint.h>
#include <sys/mman.h>

void advise_huge_pages([[maybe_unused]] void *memory, [[maybe_unused]] size_t size) {
#ifdef MADV_HUGEPAGE
    constexpr size_t HUGE_PAGE_SIZE = 2 << 20;
    if (size < 2 * HUGE_PAGE_SIZE) return;
    const size_t offset = (HUGE_PAGE_SIZE - (uintptr_t)memory % HUGE_PAGE_SIZE) % HUGE_PAGE_SIZE;
    madvise((char *)memory + offset, (size - offset) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE, MADV_HUGEPAGE);
#endif
}

#ifdef __x86_64__
#include <xmmintrin.h>

unsigned enable_flush_to_zero(void) {
    constexpr unsigned FLUSH_TO_ZERO = 0x8000;
    constexpr unsigned DENORMALS_ARE_ZERO = 0x40;
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
    return mode;
}

void restore_float_mode(unsigned mode) {
    _mm_setcsr(mode);
}

bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

bool has_avx512(void) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
}
#else
unsigned enable_flush_to_zero(void) {
    return 0;
}

void restore_float_mode(unsigned) {
}

bool has_avx2(void) {
    return false;
}

bool has_avx512(void) {
    return false;
}
#endif
