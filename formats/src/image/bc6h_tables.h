/* The modes, partitions and weights of BC6H, from the Direct3D 11 and Khronos Data Format specifications.
 *
 * A block is a 128-bit little-endian integer. From bit 0 it holds the mode's code, the mode's endpoint fields, a
 * partition index if the mode has two regions, and a weight index for each of the 4 x 4 texels in row order. The index
 * of each region's anchor texel omits its most significant bit, which is 0. */
#pragma once
#include <stdint.h>

constexpr int BC6H_BLOCK_BYTES = 16;
constexpr int BC6H_MODE_COUNT = 14;
constexpr int BC6H_PARTITION_BITS = 5;
constexpr int BC6H_MAX_FIELDS = 23;

/* Consecutive bits of a block, which hold bits first_bit to last_bit of one channel of one endpoint. In two modes
 * first_bit is the greater, and the bits are stored in descending order. */
typedef struct bc6h_field {
    uint8_t channel;
    uint8_t endpoint; /* 0 and 1 for region 0; 2 and 3 for region 1. */
    uint8_t last_bit, first_bit;
} bc6h_field;

typedef struct bc6h_mode {
    uint8_t code, code_bits;
    uint8_t region_count;
    bool is_transformed;   /* Endpoints after the first are signed offsets from it. */
    uint8_t endpoint_bits; /* The precision of the endpoints. */
    uint8_t delta_bits[3]; /* The stored size of each channel of the endpoints after the first. */
    uint8_t field_count;
    bc6h_field fields[BC6H_MAX_FIELDS];
} bc6h_mode;

/* G(2, 3, 0) is the specification's g2[3:0], or gy[3:0]. */
/* clang-format off */
#define R(endpoint, last_bit, first_bit) {0, endpoint, last_bit, first_bit}
#define G(endpoint, last_bit, first_bit) {1, endpoint, last_bit, first_bit}
#define B(endpoint, last_bit, first_bit) {2, endpoint, last_bit, first_bit}
static const bc6h_mode bc6h_modes[BC6H_MODE_COUNT] = {
    {0x00, 2, 2, true, 10, {5, 5, 5}, 19,
     {G(2, 4, 4), B(2, 4, 4), B(3, 4, 4), R(0, 9, 0), G(0, 9, 0), B(0, 9, 0), R(1, 4, 0), G(3, 4, 4), G(2, 3, 0),
      G(1, 4, 0), B(3, 0, 0), G(3, 3, 0), B(1, 4, 0), B(3, 1, 1), B(2, 3, 0), R(2, 4, 0), B(3, 2, 2), R(3, 4, 0),
      B(3, 3, 3)}},
    {0x01, 2, 2, true, 7, {6, 6, 6}, 23,
     {G(2, 5, 5), G(3, 4, 4), G(3, 5, 5), R(0, 6, 0), B(3, 0, 0), B(3, 1, 1), B(2, 4, 4), G(0, 6, 0), B(2, 5, 5),
      B(3, 2, 2), G(2, 4, 4), B(0, 6, 0), B(3, 3, 3), B(3, 5, 5), B(3, 4, 4), R(1, 5, 0), G(2, 3, 0), G(1, 5, 0),
      G(3, 3, 0), B(1, 5, 0), B(2, 3, 0), R(2, 5, 0), R(3, 5, 0)}},
    {0x02, 5, 2, true, 11, {5, 4, 4}, 18,
     {R(0, 9, 0), G(0, 9, 0), B(0, 9, 0), R(1, 4, 0), R(0, 10, 10), G(2, 3, 0), G(1, 3, 0), G(0, 10, 10), B(3, 0, 0),
      G(3, 3, 0), B(1, 3, 0), B(0, 10, 10), B(3, 1, 1), B(2, 3, 0), R(2, 4, 0), B(3, 2, 2), R(3, 4, 0), B(3, 3, 3)}},
    {0x06, 5, 2, true, 11, {4, 5, 4}, 20,
     {R(0, 9, 0), G(0, 9, 0), B(0, 9, 0), R(1, 3, 0), R(0, 10, 10), G(3, 4, 4), G(2, 3, 0), G(1, 4, 0), G(0, 10, 10),
      G(3, 3, 0), B(1, 3, 0), B(0, 10, 10), B(3, 1, 1), B(2, 3, 0), R(2, 3, 0), B(3, 0, 0), B(3, 2, 2), R(3, 3, 0),
      G(2, 4, 4), B(3, 3, 3)}},
    {0x0A, 5, 2, true, 11, {4, 4, 5}, 20,
     {R(0, 9, 0), G(0, 9, 0), B(0, 9, 0), R(1, 3, 0), R(0, 10, 10), B(2, 4, 4), G(2, 3, 0), G(1, 3, 0), G(0, 10, 10),
      B(3, 0, 0), G(3, 3, 0), B(1, 4, 0), B(0, 10, 10), B(2, 3, 0), R(2, 3, 0), B(3, 1, 1), B(3, 2, 2), R(3, 3, 0),
      B(3, 4, 4), B(3, 3, 3)}},
    {0x0E, 5, 2, true, 9, {5, 5, 5}, 19,
     {R(0, 8, 0), B(2, 4, 4), G(0, 8, 0), G(2, 4, 4), B(0, 8, 0), B(3, 4, 4), R(1, 4, 0), G(3, 4, 4), G(2, 3, 0),
      G(1, 4, 0), B(3, 0, 0), G(3, 3, 0), B(1, 4, 0), B(3, 1, 1), B(2, 3, 0), R(2, 4, 0), B(3, 2, 2), R(3, 4, 0),
      B(3, 3, 3)}},
    {0x12, 5, 2, true, 8, {6, 5, 5}, 19,
     {R(0, 7, 0), G(3, 4, 4), B(2, 4, 4), G(0, 7, 0), B(3, 2, 2), G(2, 4, 4), B(0, 7, 0), B(3, 3, 3), B(3, 4, 4),
      R(1, 5, 0), G(2, 3, 0), G(1, 4, 0), B(3, 0, 0), G(3, 3, 0), B(1, 4, 0), B(3, 1, 1), B(2, 3, 0), R(2, 5, 0),
      R(3, 5, 0)}},
    {0x16, 5, 2, true, 8, {5, 6, 5}, 21,
     {R(0, 7, 0), B(3, 0, 0), B(2, 4, 4), G(0, 7, 0), G(2, 5, 5), G(2, 4, 4), B(0, 7, 0), G(3, 5, 5), B(3, 4, 4),
      R(1, 4, 0), G(3, 4, 4), G(2, 3, 0), G(1, 5, 0), G(3, 3, 0), B(1, 4, 0), B(3, 1, 1), B(2, 3, 0), R(2, 4, 0),
      B(3, 2, 2), R(3, 4, 0), B(3, 3, 3)}},
    {0x1A, 5, 2, true, 8, {5, 5, 6}, 21,
     {R(0, 7, 0), B(3, 1, 1), B(2, 4, 4), G(0, 7, 0), B(2, 5, 5), G(2, 4, 4), B(0, 7, 0), B(3, 5, 5), B(3, 4, 4),
      R(1, 4, 0), G(3, 4, 4), G(2, 3, 0), G(1, 4, 0), B(3, 0, 0), G(3, 3, 0), B(1, 5, 0), B(2, 3, 0), R(2, 4, 0),
      B(3, 2, 2), R(3, 4, 0), B(3, 3, 3)}},
    {0x1E, 5, 2, false, 6, {6, 6, 6}, 23,
     {R(0, 5, 0), G(3, 4, 4), B(3, 0, 0), B(3, 1, 1), B(2, 4, 4), G(0, 5, 0), G(2, 5, 5), B(2, 5, 5), B(3, 2, 2),
      G(2, 4, 4), B(0, 5, 0), G(3, 5, 5), B(3, 3, 3), B(3, 5, 5), B(3, 4, 4), R(1, 5, 0), G(2, 3, 0), G(1, 5, 0),
      G(3, 3, 0), B(1, 5, 0), B(2, 3, 0), R(2, 5, 0), R(3, 5, 0)}},
    {0x03, 5, 1, false, 10, {10, 10, 10}, 6,
     {R(0, 9, 0), G(0, 9, 0), B(0, 9, 0), R(1, 9, 0), G(1, 9, 0), B(1, 9, 0)}},
    {0x07, 5, 1, true, 11, {9, 9, 9}, 9,
     {R(0, 9, 0), G(0, 9, 0), B(0, 9, 0), R(1, 8, 0), R(0, 10, 10), G(1, 8, 0), G(0, 10, 10), B(1, 8, 0),
      B(0, 10, 10)}},
    {0x0B, 5, 1, true, 12, {8, 8, 8}, 9,
     {R(0, 9, 0), G(0, 9, 0), B(0, 9, 0), R(1, 7, 0), R(0, 10, 11), G(1, 7, 0), G(0, 10, 11), B(1, 7, 0),
      B(0, 10, 11)}},
    {0x0F, 5, 1, true, 16, {4, 4, 4}, 9,
     {R(0, 9, 0), G(0, 9, 0), B(0, 9, 0), R(1, 3, 0), R(0, 10, 15), G(1, 3, 0), G(0, 10, 15), B(1, 3, 0),
      B(0, 10, 15)}},
};
#undef R
#undef G
#undef B
/* clang-format on */

/* Bit i is the region of texel i. */
static const uint16_t bc6h_partitions[1 << BC6H_PARTITION_BITS] = {
    0xCCCC, 0x8888, 0xEEEE, 0xECC8, 0xC880, 0xFEEC, 0xFEC8, 0xEC80, 0xC800, 0xFFEC, 0xFE80,
    0xE800, 0xFFE8, 0xFF00, 0xFFF0, 0xF000, 0xF710, 0x008E, 0x7100, 0x08CE, 0x008C, 0x7310,
    0x3100, 0x8CCE, 0x088C, 0x3110, 0x6666, 0x366C, 0x17E8, 0x0FF0, 0x718E, 0x399C};

/* The anchor texel of region 1 in each partition. That of region 0 is texel 0. */
static const uint8_t bc6h_anchors[1 << BC6H_PARTITION_BITS] = {
    15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 2, 8, 2, 2, 8, 8, 15, 2, 8, 2, 2, 8, 8, 2, 2};

/* The weight of a region's second endpoint, out of 64, for 3-bit indices (two regions) and 4-bit indices (one). */
static const uint8_t bc6h_weights_3[8] = {0, 9, 18, 27, 37, 46, 55, 64};
static const uint8_t bc6h_weights_4[16] = {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64};
