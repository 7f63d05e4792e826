#include "gltf/affine.h"

#include "io/json.h"

#include <string.h>

affine multiply_affines(const affine *parent, const affine *child) {
    affine result = {};
    memcpy(result.columns[3], parent->columns[3], sizeof result.columns[3]);
    for (int column = 0; column < 4; column++)
        for (int k = 0; k < 3; k++)
            for (int row = 0; row < 3; row++)
                result.columns[column][row] += parent->columns[k][row] * child->columns[column][k];
    return result;
}

affine convert_trs(const trs_transform *trs) {
    const double x = trs->rotation[0], y = trs->rotation[1], z = trs->rotation[2], w = trs->rotation[3];
    const double norm = x * x + y * y + z * z + w * w, s = norm > 0 ? 2 / norm : 0;
    affine result = {{{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
                      {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
                      {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)},
                      {trs->translation[0], trs->translation[1], trs->translation[2]}}};
    for (int i = 0; i < 9; i++) result.columns[i / 3][i % 3] *= trs->scale[i / 3];
    return result;
}

affine convert_matrix(const double *matrix) {
    affine result;
    for (size_t column = 0; column < 4; column++)
        memcpy(result.columns[column], matrix + 4 * column, sizeof result.columns[column]);
    return result;
}

affine read_node_transform(const cJSON *node) {
    if (json_get(node, "matrix")) {
        double matrix[16] = {[0] = 1, [5] = 1, [10] = 1};
        json_get_numbers(node, "matrix", 16, matrix);
        return convert_matrix(matrix);
    }
    trs_transform trs = identity_trs;
    json_get_numbers(node, "translation", 3, trs.translation);
    json_get_numbers(node, "rotation", 4, trs.rotation);
    json_get_numbers(node, "scale", 3, trs.scale);
    return convert_trs(&trs);
}

cJSON *create_matrix_json(const affine *transform) {
    double matrix[16] = {[15] = 1};
    for (size_t column = 0; column < 4; column++)
        memcpy(matrix + 4 * column, transform->columns[column], sizeof transform->columns[column]);
    return cJSON_CreateDoubleArray(matrix, 16);
}

bake_instance convert_to_instance(const affine *transform) {
    bake_vec3 columns[4];
    for (int i = 0; i < 4; i++)
        columns[i] =
            bake_v3((float)transform->columns[i][0], (float)transform->columns[i][1], (float)transform->columns[i][2]);
    return (bake_instance){.axes = {columns[0], columns[1], columns[2]}, .origin = columns[3]};
}
