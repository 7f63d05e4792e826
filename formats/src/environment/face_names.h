/* Sets of six files that differ in one word, such as sky_px.png, sky_nx.png, ... */
#pragma once
#include <stdint.h>

extern const char *const face_labels[6]; /* "+X" and so on. */

#define FACE_NAME_EXAMPLES "px, posx, pos_x, +x or right"

/* Whether the file's name has a word for a cube face. */
bool has_face_name(const char *path);

/* Returns the path of another face of the same set, for a path that has_face_name. Release it with free(). Returns
 * nullptr if allocation fails. */
char *make_face_path(const char *path, uint32_t face);
