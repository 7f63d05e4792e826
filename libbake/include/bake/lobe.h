/* Distributions of microfacet normals. Throughout, alpha is the square of perceptual roughness. */
#pragma once

#define BAKE_GTR_MIN_GAMMA 0.5F
#define BAKE_GTR_MAX_GAMMA 10.0F

typedef enum bake_lobe_kind {
    BAKE_LOBE_GGX,
    BAKE_LOBE_BECKMANN,
    BAKE_LOBE_GTR,     /* Generalised Trowbridge-Reitz (Burley 2012). */
    BAKE_LOBE_CHARLIE, /* Sheen (Estevez and Kulla 2017). */
} bake_lobe_kind;

typedef struct bake_lobe {
    bake_lobe_kind kind;
    float gamma; /* GTR only, [0.5, 10]: 1 is the usual clear coat, 2 is GGX, and more gives a shorter tail. */
} bake_lobe;
