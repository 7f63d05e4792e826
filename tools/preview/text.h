/* Draws white ASCII text on a dark background. Lines are TEXT_LINE_HEIGHT x `scale` pixels apart. */
#pragma once
#include <bake/scene.h>

constexpr int TEXT_LINE_HEIGHT = 12;

void draw_text(const bake_bitmap *image, uint32_t left, uint32_t top, uint32_t scale, const char *text);

bake_bitmap create_text_bitmap(uint32_t scale, const char *text); /* Sized to fit the text. */
