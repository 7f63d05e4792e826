/* Decodes PNG with libspng, which loads quickly and reports errors without printing them. */
#pragma once
#include "image/image_decoder.h"

extern const image_decoder png_decoder;
