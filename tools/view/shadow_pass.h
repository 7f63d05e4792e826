/* The sun's shadow map: depth and squared depth over the scene's bounding sphere. */
#pragma once
#include "view/render_context.h"

/* Redraws the map if the sun's direction has changed. Returns the light-space basis, whose z axis is the direction in
 * which the light travels. */
bake_mat3 update_shadow_map(render_context *context);
