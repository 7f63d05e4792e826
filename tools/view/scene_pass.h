/* Draws a scene lit by its probes, or by the unshadowed environment if it has none, and by the sun. */
#pragma once
#include "view/render_context.h"

void draw_scene(render_context *context);
