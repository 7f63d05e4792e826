/* The materials that a mesh template adds to its input: those of other formats as standard glTF, and unlit copies for
 * baked vertex colors. */
#pragma once
#include "io/file.h"
#include "scene/template_builder.h"
#include "scene/texture_cache.h"

/* Sets the `material` and `unlit_material` of each baked instance. */
bake_status export_materials(template_builder *builder, template_instance *instances, bake_error *error);

/* Encodes `source`, or white if that is nullptr, with the alpha map of `opacity` if that is given. Leaves `png` empty
 * if the source cannot be decoded. The caller frees png->data. */
bake_status convert_to_png(const cached_image *source, const bake_material *opacity, const io_context *context,
                           bake_bytes *png, bake_error *error);
