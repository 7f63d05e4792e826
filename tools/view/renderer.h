/* Renders one frame. Positions are normalized so that the bounding sphere of the view mode is the unit sphere. */
#pragma once
#include "view/asset_set.h"
#include "view/render_context.h"

/* Requires a current OpenGL context. Leaves the image in the read framebuffer. */
void render_frame(render_context *context);

/* Renders the view mode alone, as linear RGB with the bottom row first. The caller frees the texels. */
bake_texture render_radiance(render_context *context, uint32_t width, uint32_t height);

/* Releases the GPU resources of the previous assets. `assets` may be nullptr. */
void reset_render_context(render_context *context, const asset_set *assets);
