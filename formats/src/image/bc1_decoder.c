/* A block has two RGB565 endpoints and a 2-bit palette index for each texel. */
#include "image/bc1_decoder.h"

#include <string.h>

void decode_bc1_block(const uint8_t *block, float texels[16][3]) {
    static const int shifts[3] = {11, 5, 0}, masks[3] = {31, 63, 31};
    uint16_t endpoints[2];
    uint32_t indices;
    memcpy(endpoints, block, sizeof endpoints);
    memcpy(&indices, block + sizeof endpoints, sizeof indices);
    const bool has_four_colors = endpoints[0] > endpoints[1];
    for (int c = 0; c < 3; c++) {
        const float first = (float)(endpoints[0] >> shifts[c] & masks[c]) / (float)masks[c];
        const float second = (float)(endpoints[1] >> shifts[c] & masks[c]) / (float)masks[c];
        const float palette[4] = {first, second, has_four_colors ? (2 * first + second) / 3 : (first + second) / 2,
                                  has_four_colors ? (first + 2 * second) / 3 : 0};
        for (int texel = 0; texel < 16; texel++) texels[texel][c] = palette[indices >> 2 * texel & 3];
    }
}
