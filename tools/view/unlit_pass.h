/* Draws baked vertex colors: albedo x COLOR_0, without lighting. */
#pragma once
#include "view/render_context.h"

void draw_unlit(render_context *context);
