/* Draws wavelet transport, which is relit on the CPU in every frame. */
#pragma once
#include "view/render_context.h"

void draw_wavelet(render_context *context);
