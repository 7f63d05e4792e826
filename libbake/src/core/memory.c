#include "core/memory.h"

#include "core/platform.h"

void *allocate_array(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (memory) advise_huge_pages(memory, count * size);
    return memory;
}
