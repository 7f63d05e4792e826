#include "math/distribution.h"

#include "core/memory.h"

#include <stdlib.h>

bool init_distribution(discrete_distribution *distribution, size_t capacity) {
    *distribution = (discrete_distribution){0, allocate_array(capacity + 1, sizeof(double)),
                                            allocate_array(capacity, sizeof(uint32_t))};
    return distribution->cdf && distribution->guide;
}

double finalize_distribution(const discrete_distribution *distribution) {
    const double total = distribution->cdf[distribution->count];
    for (uint32_t bucket = 0, entry = 0; bucket < distribution->count; bucket++) {
        while (entry + 1 < distribution->count && distribution->cdf[entry + 1] <= total * bucket / distribution->count)
            entry++;
        distribution->guide[bucket] = entry;
    }
    return total;
}

void free_distribution(discrete_distribution *distribution) {
    free(distribution->cdf);
    free(distribution->guide);
}
