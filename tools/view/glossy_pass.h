/* Draws glossy PRT. The light, the camera and the roughness can change in every frame. */
#pragma once
#include "view/render_context.h"

void draw_glossy_prt(render_context *context);
