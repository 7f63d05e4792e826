/* Decodes a BC6H block as unsigned and as signed. An unsigned block must decode to finite, positive half floats. */
#include "image/bc6h_decoder.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    constexpr uint16_t MAX_FINITE_HALF = 0x7BFF;
    if (size != 16) return 0;
    uint16_t texels[16][3];
    decode_bc6h_block(data, true, texels);
    decode_bc6h_block(data, false, texels);
    for (int i = 0; i < 16 * 3; i++)
        if (texels[i / 3][i % 3] > MAX_FINITE_HALF) abort();
    return 0;
}
