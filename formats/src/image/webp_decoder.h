/* Decodes still WebP images with libwebp. */
#pragma once
#include "image/image_decoder.h"

extern const image_decoder webp_decoder;
