#include "geometry/weld.h"

#include <bake/texture.h>

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

static size_t hash_record(const float *record, size_t width) {
    uint64_t hash = 0;
    for (size_t i = 0; i < width; i++) {
        const float value = record[i] + 0.0F; /* -0 becomes 0. */
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = (hash ^ hash >> 29 ^ bits) * 0x9e3779b97f4a7c15U;
    }
    return (size_t)(hash >> 32);
}

static bool are_equal(const float *a, const float *b, size_t width) {
    for (size_t i = 0; i < width; i++)
        if (a[i] != b[i]) return false;
    return true;
}

bool weld_records(const float *records, size_t width, uint32_t count, uint32_t *ids, uint32_t *distinct_count) {
    const size_t mask = ((size_t)1 << bake_full_level_count(count + count / 2)) - 1;
    uint32_t *slots = allocate_array(mask + 1, sizeof *slots); /* A record's index + 1, or 0. */
    if (!slots) return false;
    *distinct_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const float *record = records + i * width;
        size_t slot = hash_record(record, width) & mask;
        while (slots[slot] && !are_equal(records + (slots[slot] - 1) * width, record, width)) slot = (slot + 1) & mask;
        if (slots[slot]) {
            ids[i] = ids[slots[slot] - 1];
        } else {
            slots[slot] = i + 1;
            ids[i] = (*distinct_count)++;
        }
    }
    free(slots);
    return true;
}
