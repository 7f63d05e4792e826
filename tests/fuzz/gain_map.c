/* Parses the segments and the gain map metadata of a JPEG. */
#include "image/gain_map_metadata.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gain_map map;
    bake_error error;
    if (find_gain_map((bake_bytes){(uint8_t *)data, size}, &map, &error) != BAKE_OK || !map.jpeg.data) return 0;
    if (map.jpeg.data < data || map.jpeg.data + map.jpeg.size > data + size) abort();
    return 0;
}
