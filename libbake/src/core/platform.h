/* The library's operating-system and processor-specific calls. */
#pragma once

#include <stddef.h>

/* Requests huge pages for a large allocation, where faulting in 4 kB pages can cost more than filling them. */
void advise_huge_pages(void *memory, size_t size);

/* Flushes denormals to zero on the calling thread, and returns the previous mode for restore_float_mode. */
unsigned enable_flush_to_zero(void);
void restore_float_mode(unsigned mode);

/* Each includes the other extensions that its kernels are compiled with. */
bool has_avx2(void);
bool has_avx512(void);
