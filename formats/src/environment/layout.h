/* Environment layouts within a single image. */
#pragma once
#include <bake/texture.h>

typedef enum environment_layout {
    LAYOUT_AUTO,
    LAYOUT_LATLONG,
    LAYOUT_CROSS,
    LAYOUT_STRIP,
    LAYOUT_ANGULAR,
    LAYOUT_FACES
} environment_layout;

/* Chooses the layout if it is LAYOUT_AUTO, and otherwise checks that the image's shape allows it. Messages call the
 * layout option `label`. */
bake_status resolve_layout(const bake_texture *image, const char *label, environment_layout *layout, bake_error *error);

/* Zeroes the pixels outside an angular probe's disc. */
void clear_outside_disc(bake_texture *image);

/* Converts a cross or a strip to a cube map. */
bake_status extract_cube_faces(const bake_texture *image, bool is_exr_cube, bake_texture *out, bake_error *error);
