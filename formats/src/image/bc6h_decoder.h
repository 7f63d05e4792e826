/* Decodes BC6H blocks. */
#pragma once
#include <stdint.h>

/* Writes the RGB half-float bits of the 4 x 4 texels of a 16-byte block, in row order. A reserved mode is black. */
void decode_bc6h_block(const uint8_t *block, bool is_signed, uint16_t texels[16][3]);
