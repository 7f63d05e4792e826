/* An LD_PRELOAD library that fails one allocation, after the libraries' constructors have run. An allocation's owner is
 * its first caller outside the C library: 0 for the executable, and 1 for a shared library. Each owner's allocations
 * are indexed from 0.
 *
 * FAILED_ALLOCATION  the owner and the index of the allocation that fails, separated by a space
 * ALLOCATION_LOG     a file that receives a line for each allocation: its owner, its index and its call stack */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EXPORT [[gnu::visibility("default")]]

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void *glibc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

constexpr int MAX_FRAME_COUNT = 16;

static long failed_owner = -1, failed_index;
static int log_descriptor = -1;
static atomic_long allocation_counts[2];
static const struct link_map *c_library; /* nullptr until the constructor has run. */
static thread_local bool is_reentrant;

static const struct link_map *find_object(void *address) {
    struct dl_find_object object;
    return _dl_find_object(address, &object) == 0 ? object.dlfo_link_map : nullptr;
}

[[gnu::constructor]] static void read_settings(void) {
    char *failed = getenv("FAILED_ALLOCATION"), *log_path = getenv("ALLOCATION_LOG");
    void *frame;
    backtrace(&frame, 1); /* The first call loads the unwinder, which allocates. */
    if (log_path) log_descriptor = open(log_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
    if (failed) {
        failed_owner = strtol(failed, &failed, 10);
        failed_index = strtol(failed, nullptr, 10);
    }
    c_library = find_object((void *)glibc_malloc);
}

/* Writes the return addresses from `caller` outward, and returns their count. */
static int capture_stack(void *caller, void **frames) {
    const int count = backtrace(frames, MAX_FRAME_COUNT);
    int first = 0;
    while (first < count && frames[first] != caller) first++;
    for (int i = first; i < count; i++) frames[i - first] = frames[i];
    return count - first;
}

static void log_allocation(int owner, long index, void *const *frames, int frame_count) {
    char line[512];
    int length = snprintf(line, sizeof line, "%d %ld", owner, index);
    for (int i = 0; i < frame_count; i++)
        length += snprintf(line + length, sizeof line - (size_t)length, " %p", frames[i]);
    line[length++] = '\n';
    if (write(log_descriptor, line, (size_t)length) != length) abort();
}

static bool should_fail(void *caller) {
    if (!c_library || is_reentrant) return false;
    is_reentrant = true;
    void *frames[MAX_FRAME_COUNT] = {caller};
    const int frame_count = log_descriptor >= 0 || find_object(caller) == c_library ? capture_stack(caller, frames) : 1;
    int first = 0;
    while (first + 1 < frame_count && find_object(frames[first]) == c_library) first++;
    const struct link_map *object = find_object(frames[first]);
    const int owner = !object || object->l_name[0] != '\0';
    const long index = allocation_counts[owner]++;
    if (log_descriptor >= 0) log_allocation(owner, index, frames + first, frame_count - first);
    is_reentrant = false;
    if (owner != failed_owner || index != failed_index) return false;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's parameter names are reserved. */
EXPORT void *malloc(size_t size) {
    return should_fail(__builtin_return_address(0)) ? nullptr : glibc_malloc(size);
}

EXPORT void *calloc(size_t count, size_t size) {
    return should_fail(__builtin_return_address(0)) ? nullptr : glibc_calloc(count, size);
}

EXPORT void *realloc(void *memory, size_t size) {
    return should_fail(__builtin_return_address(0)) ? nullptr : glibc_realloc(memory, size);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size) {
    return should_fail(__builtin_return_address(0)) ? nullptr : glibc_memalign(alignment, size);
}

EXPORT int posix_memalign(void **out, size_t alignment, size_t size) {
    void *memory = should_fail(__builtin_return_address(0)) ? nullptr : glibc_memalign(alignment, size);
    if (memory) *out = memory;
    return memory ? 0 : ENOMEM;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
