/* Sums quadtree nodes under a lobe, with one evaluation point per SIMD lane. */
#include "bakers/ibl/convolve_kernels.h"

#include "microfacet/ndf_vector.h"
#include "simd/vector.h"

[[gnu::always_inline]] static inline void accumulate_nodes(ndf_parameters ndf, const radiance_node *nodes,
                                                           const uint32_t *node_indices, size_t count,
                                                           const sphere_samples *samples) {
    for (size_t first = 0; first < samples->count; first += LANES) {
        const vfloat x = vload(samples->x + first), y = vload(samples->y + first), z = vload(samples->z + first);
        vfloat sums[3] = {vsplat(0), vsplat(0), vsplat(0)};
        for (size_t i = 0; i < count; i++) {
            /* With n = v the half vector bisects n and l, so sin(theta_h) is half the chord between them. The chord
             * keeps the precision that 1 - n.l loses in a narrow lobe. */
            const radiance_node *node = &nodes[node_indices[i]];
            const vfloat dx = x - node->direction.x, dy = y - node->direction.y, dz = z - node->direction.z;
            const vfloat chord_squared = dx * dx + dy * dy + dz * dz;
            const vfloat cosine = vmax(1 - 0.5F * chord_squared, vsplat(0));
            const vfloat weight = evaluate_scaled_ndf(&ndf, 0.25F * chord_squared, cosine);
            sums[0] += weight * node->energy.x;
            sums[1] += weight * node->energy.y;
            sums[2] += weight * node->energy.z;
        }
        for (int c = 0; c < 3; c++) vstore(samples->rgb[c] + first, vload(samples->rgb[c] + first) + sums[c]);
    }
}

/* A constant kind specializes the loop for GGX, without the switch. */
static void gather_nodes(const ndf_parameters *ndf, const radiance_node *nodes, const uint32_t *node_indices,
                         size_t count, const sphere_samples *samples) {
    if (ndf->lobe.kind == BAKE_LOBE_GGX)
        accumulate_nodes((ndf_parameters){.lobe.kind = BAKE_LOBE_GGX, .alpha = ndf->alpha}, nodes, node_indices, count,
                         samples);
    else
        accumulate_nodes(*ndf, nodes, node_indices, count, samples);
}

const convolve_kernels KERNEL_TABLE(convolve_kernels) = {gather_nodes};
