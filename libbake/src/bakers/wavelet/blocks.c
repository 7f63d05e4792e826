/* Wavelet block storage. It is separate from the baker so that programs that only relight need no Embree. */
#include <bake/wavelet.h>

#include "core/memory.h"

#include <stdlib.h>

bool bake_wavelet_block_create(uint32_t column_count, size_t entry_count, bake_wavelet_block *out) {
    *out = (bake_wavelet_block){column_count, allocate_array(column_count, sizeof(uint32_t)),
                                allocate_array((size_t)column_count + 1, sizeof(uint32_t)),
                                allocate_array(entry_count, sizeof(int32_t))};
    return out->columns && out->starts && out->entries;
}

void bake_wavelet_free(bake_wavelet *wavelet) {
    for (uint32_t i = 0; wavelet->blocks && i < bake_wavelet_block_count(wavelet); i++) {
        free(wavelet->blocks[i].columns);
        free(wavelet->blocks[i].starts);
        free(wavelet->blocks[i].entries);
    }
    bake_surface_free(&wavelet->surface);
    free(wavelet->steps);
    free(wavelet->blocks);
    free(wavelet->errors);
    free(wavelet->constant_light);
    *wavelet = (bake_wavelet){};
}
