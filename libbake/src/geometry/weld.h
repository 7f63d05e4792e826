#pragma once
#include <stddef.h>
#include <stdint.h>

/* Assigns IDs to distinct records in order of first occurrence, and writes each record's ID to `ids`. A record is
 * `width` floats, none of them NaN. Returns false if allocation fails. */
bool weld_records(const float *records, size_t width, uint32_t count, uint32_t *ids, uint32_t *distinct_count);
