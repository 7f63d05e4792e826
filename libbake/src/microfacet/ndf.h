/* Normal distribution functions (NDFs). */
#pragma once
#include <bake/lobe.h>
#include <bake/vec3.h>

#include "core/status.h"

/* A distribution of microfacet normals, scaled to about 1 at its peak. */
typedef struct ndf_parameters {
    bake_lobe lobe;
    float alpha;
    float max_sine_squared; /* The largest sin^2(theta) in use, which is where sheen peaks. */
} ndf_parameters;

static inline bake_status check_lobe(bake_lobe lobe, bake_error *error) {
    TRY(check_range("lobe.kind", lobe.kind, 0, BAKE_LOBE_CHARLIE, error));
    if (lobe.kind != BAKE_LOBE_GTR || (lobe.gamma >= BAKE_GTR_MIN_GAMMA && lobe.gamma <= BAKE_GTR_MAX_GAMMA))
        return BAKE_OK;
    return set_error(error, BAKE_ERROR_ARGUMENT, "lobe.gamma must be in [%g, %g], got %g", BAKE_GTR_MIN_GAMMA,
                     BAKE_GTR_MAX_GAMMA, lobe.gamma);
}

/* Returns the alpha of a GGX lobe with features of the same angular size. */
static inline float get_equivalent_alpha(const ndf_parameters *ndf) {
    if (ndf->lobe.kind == BAKE_LOBE_BECKMANN) return ndf->alpha / 2;
    if (ndf->lobe.kind == BAKE_LOBE_GTR) return ndf->alpha * bake_minf(sqrtf(2 / ndf->lobe.gamma), 1);
    return ndf->alpha;
}
