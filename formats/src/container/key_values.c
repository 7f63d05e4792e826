#include "container/key_values.h"

#include "io/bytes.h"

#include <string.h>

static size_t get_entry_size(const key_value *entry) {
    return strlen(entry->key) + strlen(entry->value) + 2;
}

size_t get_key_values_size(const key_value *entries, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        if (entries[i].value) size += 4 + align_up(get_entry_size(&entries[i]), 4);
    return size;
}

void write_key_values(FILE *file, const key_value *entries, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!entries[i].value) continue;
        const size_t size = get_entry_size(&entries[i]);
        write_u32(file, (uint32_t)size);
        fprintf(file, "%s%c%s%c", entries[i].key, 0, entries[i].value, 0);
        write_padding(file, 0, align_up(size, 4) - size);
    }
}

bake_bytes locate_metadata_value(bake_bytes block) {
    uint32_t size;
    for (size_t offset = 0; read_at(block, offset, &size, sizeof size); offset += 4 + align_up(size, 4)) {
        const bake_bytes entry = slice_bytes(block, offset + 4, size);
        if (entry.size > sizeof METADATA_KEY && memcmp(entry.data, METADATA_KEY, sizeof METADATA_KEY) == 0)
            return skip_bytes(entry, sizeof METADATA_KEY);
    }
    return (bake_bytes){};
}
