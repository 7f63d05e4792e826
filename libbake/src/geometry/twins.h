/* See bake_surface.twins. */
#pragma once
#include <bake/surface.h>

#include <string.h>

/* Copies each vertex's item from the first vertex with the same position and normal. `array` may be nullptr. */
static inline void copy_to_twins(const bake_surface *surface, void *array, size_t item_size) {
    for (uint32_t i = 0; array && i < surface->vertex_count; i++)
        if (surface->twins[i] != i)
            memcpy((char *)array + i * item_size, (char *)array + surface->twins[i] * item_size, item_size);
}
