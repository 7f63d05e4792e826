/* Path manipulation. */
#pragma once

/* In any letter case; `extension` includes the dot. */
bool has_extension(const char *path, const char *extension);

/* The part after the last slash. */
const char *get_base_name(const char *path);
