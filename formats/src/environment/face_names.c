#include "environment/face_names.h"

#include "io/path.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

const char *const face_labels[6] = {"+X", "-X", "+Y", "-Y", "+Z", "-Z"};

static const char *const words[][6] = {
    {"px", "nx", "py", "ny", "pz", "nz"},
    {"posx", "negx", "posy", "negy", "posz", "negz"},
    {"pos_x", "neg_x", "pos_y", "neg_y", "pos_z", "neg_z"},
    {"+x", "-x", "+y", "-y", "+z", "-z"},
    {"right", "left", "top", "bottom", "front", "back"},
};

typedef struct word_match {
    const char *start; /* nullptr if there is none. */
    size_t length, set;
} word_match;

/* Finds the last face name in the file name that is not adjacent to a letter. */
static word_match find_word(const char *path) {
    const char *name = get_base_name(path);
    word_match found = {};
    for (const char *cursor = name; *cursor; cursor++)
        for (size_t i = 0; i < sizeof words / sizeof words[0][0]; i++) {
            const size_t length = strlen(words[i / 6][i % 6]);
            const bool joins_before =
                cursor > name && isalpha((unsigned char)cursor[-1]) && isalpha((unsigned char)*cursor);
            if (!joins_before && strncasecmp(cursor, words[i / 6][i % 6], length) == 0 &&
                !isalpha((unsigned char)cursor[length]))
                found = (word_match){cursor, length, i / 6};
        }
    return found;
}

bool has_face_name(const char *path) {
    return find_word(path).start != nullptr;
}

char *make_face_path(const char *path, uint32_t face) {
    const word_match found = find_word(path);
    if (!found.start) return nullptr;
    const char *word = words[found.set][face];
    const size_t offset = (size_t)(found.start - path);
    char *result;
    if (asprintf(&result, "%.*s%s%s", (int)offset, path, word, found.start + found.length) < 0) return nullptr;
    /* Keep the letter case, as in PosX or RIGHT. */
    for (size_t i = 0; word[i]; i++)
        if (isupper((unsigned char)found.start[i < found.length ? i : found.length - 1]))
            result[offset + i] = (char)toupper(word[i]);
    return result;
}
