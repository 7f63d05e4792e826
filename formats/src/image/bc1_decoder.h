/* Decodes BC1 (DXT1) blocks. */
#pragma once
#include <stdint.h>

/* Writes the RGB values in [0, 1] of the 4 x 4 texels of an 8-byte block, in row order. Transparent texels are black.
 */
void decode_bc1_block(const uint8_t *block, float texels[16][3]);
