/* Decodes Radiance pictures (.hdr), a scanline at a time. */
#pragma once
#include "image/image_decoder.h"

extern const image_decoder radiance_decoder;
