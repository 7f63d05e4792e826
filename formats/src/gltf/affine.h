/* Affine transforms in double precision, so that deep hierarchies and distant parents lose no accuracy. */
#pragma once
#include <bake/scene.h>

#include <cjson/cJSON.h>

typedef struct affine {
    double columns[4][3]; /* The images of the axes, and then the translation. */
} affine;

static const affine identity_affine = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};

/* A translation, a rotation quaternion (x, y, z, w) and a scale. */
typedef struct trs_transform {
    double translation[3], rotation[4], scale[3];
} trs_transform;

static const trs_transform identity_trs = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};

/* Returns the transform that applies `child` first. */
affine multiply_affines(const affine *parent, const affine *child);
affine convert_trs(const trs_transform *trs);

/* From 16 values in column-major order. */
affine convert_matrix(const double *matrix);

/* A node's `matrix`, or its translation, rotation and scale. */
affine read_node_transform(const cJSON *node);
cJSON *create_matrix_json(const affine *transform);

/* Returns an instance with only its axes and origin set. */
bake_instance convert_to_instance(const affine *transform);
