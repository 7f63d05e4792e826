/* Array allocation. */
#pragma once
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* Allocates zeroed memory, on huge pages if it is large. Returns nullptr on failure. Release it with free(). */
void *allocate_array(size_t count, size_t size);

/* A growable array. Zero-initialize it, and release `items` with free(). */
typedef struct dynamic_array {
    void *items;
    size_t count, capacity;
} dynamic_array;

/* Ensures capacity for `extra` more items. Returns false if allocation fails. */
static inline bool reserve_items(dynamic_array *array, size_t extra, size_t item_size) {
    if (array->items && array->count + extra <= array->capacity) return true;
    const size_t capacity = 2 * (array->count + extra) + 64;
    void *items = realloc(array->items, capacity * item_size);
    if (!items) return false;
    array->items = items;
    array->capacity = capacity;
    return true;
}

/* Appends a copy of `item`. Returns false if allocation fails. */
static inline bool append_item(dynamic_array *array, const void *item, size_t item_size) {
    if (!reserve_items(array, 1, item_size)) return false;
    memcpy((char *)array->items + array->count++ * item_size, item, item_size);
    return true;
}
