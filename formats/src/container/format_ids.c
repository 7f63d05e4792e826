#include "container/format_ids.h"

#include "core/status.h"

#include <string.h>

static const char *const id_labels[] = {"KTX2 vkFormat", "KTX1 glInternalFormat", "DDS dxgiFormat"};

/* Common formats that bake does not read, with the first and last identifier of each format_id_type. */
static const struct {
    const char *name;
    uint32_t id_ranges[3][2];
} unsupported_formats[] = {
    {"rgb8-unorm", {{23, 23}, {0x8051, 0x8051}}},
    {"rgba8-unorm", {{37, 37}, {0x8058, 0x8058}, {28, 28}}},
    {"bgra8-unorm", {{44, 44}, {0x93A1, 0x93A1}, {87, 88}}},
    {"rgba16-unorm", {{91, 91}, {0x805B, 0x805B}, {11, 11}}},
    {"bc1-unorm", {{131, 133}, {0x83F0, 0x83F1}, {70, 71}}},
    {"bc2", {{135, 136}, {0x83F2, 0x83F2}, {73, 75}}},
    {"bc3", {{137, 138}, {0x83F3, 0x83F3}, {76, 78}}},
    {"bc4", {{139, 140}, {0x8DBB, 0x8DBC}, {79, 81}}},
    {"bc5", {{141, 142}, {0x8DBD, 0x8DBE}, {82, 84}}},
    {"bc7", {{145, 146}, {0x8E8C, 0x8E8D}, {97, 99}}},
    {"etc1", {{}, {0x8D64, 0x8D64}}},
    {"etc2 or eac", {{147, 156}, {0x9270, 0x9279}}},
    {"astc", {{157, 184}, {0x93B0, 0x93DD}}},
    {"astc-hdr", {{1000066000, 1000066013}}},
    {"pvrtc", {{1000054000, 1000054007}, {0x8C00, 0x8C03}}},
};

static const char *get_unsupported_format_name(format_id_type type, uint32_t id) {
    if (id == 0) return type == FORMAT_ID_VULKAN ? "Basis Universal, or undefined" : "undefined";
    for (size_t i = 0; i < sizeof unsupported_formats / sizeof *unsupported_formats; i++) {
        const uint32_t *range = unsupported_formats[i].id_ranges[type];
        if (id >= range[0] && id <= range[1]) return unsupported_formats[i].name;
    }
    return "unknown";
}

bake_status find_format_by_id(format_id_type type, uint32_t id, const pixel_format **out, bake_error *error) {
    char names[512] = "";
    for (const pixel_format *format = pixel_formats; format->name; format++) {
        const uint32_t ids[] = {format->vk_format, format->gl_internal_format, format->dxgi_format};
        if (ids[type] == 0) continue;
        if (ids[type] == id) {
            *out = format;
            return BAKE_OK;
        }
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", *names ? ", " : "", format->name);
    }
    set_error(error, BAKE_ERROR_DATA, "unsupported %s %u (%s); supported formats: %s", id_labels[type], id,
              get_unsupported_format_name(type, id), names);
    return BAKE_ERROR_DATA;
}
