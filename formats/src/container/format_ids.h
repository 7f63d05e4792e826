/* Looks up pixel formats by the identifiers in container headers. */
#pragma once
#include "image/pixel_format.h"

typedef enum format_id_type { FORMAT_ID_VULKAN, FORMAT_ID_OPENGL, FORMAT_ID_DXGI } format_id_type;

/* The error message names the unsupported format, and lists the supported ones. */
bake_status find_format_by_id(format_id_type type, uint32_t id, const pixel_format **out, bake_error *error);
