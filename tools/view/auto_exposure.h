/* The default of --exposure. */
#pragma once
#include "view/render_context.h"

/* For the current view mode and camera, in stops, as a multiple of 0.25. Requires a current OpenGL context. */
float compute_auto_exposure(render_context *context);
