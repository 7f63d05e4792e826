/* Writes ordinary images. */
#pragma once
#include <bake/scene.h>
#include <bake/texture.h>

#include <stdio.h>

bake_status write_png_bitmap(FILE *file, const bake_bitmap *bitmap, bake_error *error);

bake_status write_hdr_image(FILE *file, const bake_texture *image, bake_error *error);

/* The caller frees out->data even on failure. */
bake_status encode_png_bitmap(const bake_bitmap *bitmap, bake_bytes *out, bake_error *error);
