/* Decodes baseline and progressive JPEG, in gray, RGB or CMYK, with libturbojpeg. */
#pragma once
#include "image/image_decoder.h"

extern const image_decoder jpeg_decoder;
