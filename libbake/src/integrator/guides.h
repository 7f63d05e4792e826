/* Directed sampling. A guide is a sphere around a small source of much light that light sampling does not cover: a
 * window, or a patch of sun. Receivers aim some of their rays at it. Guides change only the density of rays, so a
 * misplaced one costs time and adds no bias. All lengths are in tracer space. */
#pragma once
#include "math/sampling.h"

constexpr uint32_t MAX_GUIDES = 256;
constexpr uint32_t MAX_SELECTED_GUIDES = 8;

typedef struct guide {
    bake_box region; /* Contains the receivers that found the guide. Those in it or near it use the guide. */
    bake_vec3 center;
    float radius, radiance;
    bool is_portal; /* Rays through it leave the scene. */
} guide;

typedef struct guide_set {
    uint32_t count;
    guide items[MAX_GUIDES];
} guide_set;

typedef struct selected_guide {
    bake_vec3 center;
    float squared_radius, probability;
} selected_guide;

/* The guides of one receiver. */
typedef struct guide_mixture {
    uint32_t count;
    selected_guide items[MAX_SELECTED_GUIDES];
} guide_mixture;

/* Selects the guides with the highest unoccluded irradiance at `position`. `normal` is zero for a receiver that faces
 * every direction. `guides` may be nullptr. */
void select_guides(const guide_set *guides, bake_vec3 position, bake_vec3 normal, bool is_portal_only,
                   guide_mixture *out);

/* `mixture` is not empty. `origin` may differ from the position that it was selected for. */
bake_vec3 sample_guides(const guide_mixture *mixture, bake_vec3 origin, sample_point point);

/* The solid-angle pdf of `direction` under sample_guides; 0 for an empty mixture. */
float evaluate_guide_pdf(const guide_mixture *mixture, bake_vec3 origin, bake_vec3 direction);
