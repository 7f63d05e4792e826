#include "io/file.h"

#include "core/memory.h"
#include "core/status.h"
#include "io/platform.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void report_warning(const io_context *context, const char *format, ...) {
    if (!context->on_warning) return;
    bake_error text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text.message, sizeof text.message, format, arguments);
    va_end(arguments);
    context->on_warning(context->user, text.message);
}

void report_unread_input(const io_context *context, const char *path) {
    if (context->on_unread_input) context->on_unread_input(context->user, path);
}

static const char *get_errno_text(void) {
    const char *text = strerror(errno);
    return text ? text : "reading failed";
}

static const char *get_unreadable_reason(FILE *file) {
    static const char lfs_pointer[] = "version https://git-lfs";
    char start[sizeof lfs_pointer] = {};
    const size_t size = fread(start, 1, sizeof start - 1, file);
    if (ferror(file)) return get_errno_text();
    if (size == 0) return "the file is empty";
    if (strcmp(start, lfs_pointer) == 0) return "this is a Git LFS pointer; fetch the file with 'git lfs pull'";
    return fseek(file, 0, SEEK_SET) ? "this is a pipe; give a file" : nullptr;
}

bake_status open_input(const char *path, const io_context *context, FILE **out, bake_error *error) {
    FILE *file = fopen(path, "rb");
    if (!file && errno == ENOMEM) return set_memory_error(error);
    const char *reason = file ? get_unreadable_reason(file) : strerror(errno);
    if (!file || reason) {
        if (file) fclose(file);
        set_error(error, BAKE_ERROR_DATA, "%s", reason);
        report_unread_input(context, path);
        return BAKE_ERROR_DATA;
    }
    if (context->on_input) context->on_input(context->user, path);
    *out = file;
    return BAKE_OK;
}

bake_status read_file_type(const char *path, const io_context *context, file_type *out, bake_error *error) {
    FILE *file;
    uint8_t start[64];
    TRY(open_input(path, context, &file, error));
    /* NOLINTNEXTLINE(clang-analyzer-unix.Stream): it supposes that strerror gave open_input a null pointer. */
    *out = detect_file_type((bake_bytes){start, fread(start, 1, sizeof start, file)});
    fclose(file);
    return BAKE_OK;
}

bake_status read_file_bytes(const char *path, const io_context *context, bake_bytes *out, bake_error *error) {
    FILE *file;
    *out = (bake_bytes){};
    TRY(open_input(path, context, &file, error));
    const size_t size = get_file_size(file);
    uint8_t *data = allocate_array(size + 1, 1);
    bake_status status = data ? BAKE_OK : set_memory_error(error);
    if (data && fread(data, 1, size, file) != size) status = set_error(error, BAKE_ERROR_DATA, "reading failed");
    fclose(file);
    if (status == BAKE_OK)
        *out = (bake_bytes){data, size};
    else
        free(data);
    return status;
}
