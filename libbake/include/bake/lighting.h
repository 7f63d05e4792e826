/* Lighting options shared by the path-traced bakers. */
#pragma once
#include <bake/environment.h>
#include <bake/scene.h>

#define BAKE_BOUNCES_CONVERGED UINT32_MAX

/* Light in addition to the scene's own lights and emissive materials. A scene with no light at all is an error. */
typedef struct bake_lighting {
    const bake_environment *sky; /* Optional. */
    const bake_light *sun;       /* Optional: an additional punctual light. */
    uint32_t bounce_limit;       /* 0 is direct light with shadows. */
    uint32_t seed;
} bake_lighting;
