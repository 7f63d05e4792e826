/* The key/value block of KTX1 and KTX2, with text values. */
#pragma once

#include <bake/base.h>

#include <stdio.h>

#define METADATA_KEY "bake"

typedef struct key_value {
    const char *key, *value; /* An entry with a nullptr value is skipped. */
} key_value;

size_t get_key_values_size(const key_value *entries, size_t count);
void write_key_values(FILE *file, const key_value *entries, size_t count);

/* Returns the value of METADATA_KEY, or nullptr data if the block has none. */
bake_bytes locate_metadata_value(bake_bytes block);
