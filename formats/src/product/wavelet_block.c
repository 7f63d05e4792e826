#include "product/wavelet_block.h"

#include "core/status.h"
#include "io/bytes.h"
#include "io/compression.h"

#include <stdlib.h>

static uint8_t *write_varint(uint8_t *target, uint32_t value) {
    for (; value >= 128; value >>= 7) *target++ = (uint8_t)(value | 128);
    *target++ = (uint8_t)value;
    return target;
}

/* Writes column deltas, entry counts, row deltas and values as four streams, which improves DEFLATE's Huffman coding.
 */
bool pack_block(const bake_wavelet_block *block, bake_bytes *out, uint32_t *uncompressed_size) {
    const uint32_t count = block->column_count, entry_count = block->starts[count];
    uint8_t *uncompressed = malloc(5 + 6 * ((size_t)count + entry_count)), *end = uncompressed;
    if (!uncompressed) return false;
    end = write_varint(end, count);
    for (uint32_t i = 0; i < count; i++)
        end = write_varint(end, block->columns[i] - (i ? block->columns[i - 1] + 1 : 0));
    for (uint32_t i = 0; i < count; i++) *end++ = (uint8_t)(block->starts[i + 1] - block->starts[i] - 1);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = block->starts[i], next = 0; k < block->starts[i + 1]; next = (block->entries[k++] & 255) + 1U)
            *end++ = (uint8_t)((uint32_t)block->entries[k] - next);
    for (uint32_t k = 0; k < entry_count; k++)
        end = write_varint(end, (uint32_t)(2 * abs(block->entries[k] >> 8) - 1 - (block->entries[k] > 0)));
    *uncompressed_size = (uint32_t)(end - uncompressed);
    const bool done = compress_bytes(COMPRESS_ZLIB, (bake_bytes){uncompressed, *uncompressed_size}, out);
    free(uncompressed);
    return done;
}

/* Reads an unsigned LEB128 value of at most 28 bits. Returns UINT32_MAX if it is longer or truncated. */
static uint32_t read_varint(bake_bytes *source) {
    uint32_t value = 0;
    for (uint32_t shift = 0; shift < 28 && source->size > 0; shift += 7) {
        source->size--;
        value |= (uint32_t)(*source->data & 127) << shift;
        if (*source->data++ < 128) return value;
    }
    return UINT32_MAX;
}

static bool read_entries(bake_bytes gaps, bake_bytes remaining, uint32_t column_limit,
                         const bake_wavelet_block *block) {
    const uint8_t *lengths = remaining.data, *rows = lengths + block->column_count;
    for (uint32_t i = 0, column = 0; i < block->column_count; i++) {
        column += read_varint(&gaps);
        if (column >= column_limit) return false;
        block->columns[i] = column++;
        block->starts[i + 1] = block->starts[i] + lengths[i] + 1;
        for (uint32_t k = block->starts[i], row = 0; k < block->starts[i + 1]; k++) {
            row += rows[k];
            if (row >= BAKE_WAVELET_BLOCK) return false;
            block->entries[k] = (int32_t)row++;
        }
    }
    const size_t entry_count = block->starts[block->column_count], used = block->column_count + entry_count;
    bake_bytes values = slice_bytes(remaining, used, remaining.size - used);
    for (size_t k = 0; k < entry_count; k++) {
        const uint32_t value = read_varint(&values);
        if (value >= 2 * BAKE_WAVELET_MAX_VALUE) return false;
        block->entries[k] += 256 * (value % 2 ? -(int32_t)(value / 2 + 1) : (int32_t)(value / 2 + 1));
    }
    return values.size == 0;
}

static bake_status read_block(bake_bytes remaining, uint32_t size, bake_wavelet_block *out) {
    const uint32_t column_limit = bake_wavelet_term_count(size) + 3 * bake_wavelet_term_count(BAKE_WAVELET_BOUNCE_SIZE);
    const uint32_t count = read_varint(&remaining);
    const bake_bytes gaps = remaining;
    if (count > column_limit) return BAKE_ERROR_DATA;
    for (uint32_t i = 0; i < count; i++)
        if (read_varint(&remaining) == UINT32_MAX) return BAKE_ERROR_DATA;
    size_t entry_count = count;
    for (size_t i = 0; i < count && i < remaining.size; i++) entry_count += remaining.data[i];
    if (count + 2 * entry_count > remaining.size) return BAKE_ERROR_DATA;
    if (!bake_wavelet_block_create(count, entry_count, out)) return BAKE_ERROR_MEMORY;
    return read_entries(gaps, remaining, column_limit, out) ? BAKE_OK : BAKE_ERROR_DATA;
}

bake_status unpack_block(bake_bytes packed, size_t uncompressed_size, uint32_t size, bake_wavelet_block *out) {
    bake_bytes uncompressed;
    TRY(decompress_bytes(COMPRESS_ZLIB, packed, uncompressed_size, &uncompressed));
    const bake_status status = read_block(uncompressed, size, out);
    free(uncompressed.data);
    return status;
}
