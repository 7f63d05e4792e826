/* Draws 2D images in screen space. */
#pragma once
#include "view/gl_storage.h"

/* `rectangle` is left, top, width and height, in pixels. With `is_radiance`, exposure and tone mapping apply. */
void draw_image(gl_texture image, const float rectangle[4], bool is_radiance);

/* Scales and centers a `width` x `height` image to fit the viewport, preserving its aspect ratio. */
void draw_letterboxed_image(gl_texture image, uint32_t width, uint32_t height, bool is_radiance);
