#include "container/cube_lookup.h"

#include <bake/cube.h>

#include "io/bytes.h"
#include "io/json.h"
#include "io/metadata.h"

const char *const lookup_names[LOOKUP_COUNT] = {"x, y, z", "-x, y, z", "x, y, -z"};

bake_mat3 get_lookup_matrix(cube_lookup lookup) {
    return (bake_mat3){{lookup == LOOKUP_MINUS_X ? -1 : 1, 0, 0}, {0, 1, 0}, {0, 0, lookup == LOOKUP_MINUS_Z ? -1 : 1}};
}

bake_status convert_cube_to_world(const cJSON *metadata, bake_texture *cube, bake_error *error) {
    uint32_t lookup;
    if (!json_read_choice(json_get(get_conventions(metadata), "lookup"), lookup_names, LOOKUP_COUNT, &lookup))
        return set_corrupt_error(error, "unknown conventions");
    const bake_mat3 flip = get_lookup_matrix((cube_lookup)lookup);
    return bake_cube_transform(cube, &flip, error);
}
