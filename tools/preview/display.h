/* The automatic exposure and the display transform that bake-view and bake-render share. */
#pragma once
#include <bake/scene.h>
#include <bake/texture.h>

/* Returns the exposure for an RGB radiance image in stops, as a multiple of 0.25; 0 if the image is black. */
float meter_exposure(const bake_texture *image);

/* Applies `exposure`, in stops, and then shaders/display.glsl. The caller frees the texels. */
bake_bitmap create_display_bitmap(const bake_texture *image, float exposure, bool is_tone_mapped);
