#include "microfacet/ndf_kernels.h"

#include "microfacet/ndf_vector.h"
#include "simd/vector.h"

static void evaluate_ndf_array(const ndf_parameters *ndf, const float *sines_squared, size_t count, float *values) {
    for (size_t i = 0; i < count; i += LANES)
        vstore_partial(values + i, count - i,
                       evaluate_scaled_ndf(ndf, vload_partial(sines_squared + i, count - i), vsplat(1)));
}

const ndf_kernels KERNEL_TABLE(ndf_kernels) = {evaluate_ndf_array};
