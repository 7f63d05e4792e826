/* Selects among the scene's emissive triangles. The instances of a mesh share one light tree, and each is a single
 * light in the scene's tree. The triangles of other meshes are in the scene's tree themselves. */
#pragma once
#include "integrator/light_tree_kernels.h"
#include "integrator/traced_scene.h"

typedef struct emitter {
    uint32_t instance, triangle;
} emitter;

typedef struct emissive_mesh {
    uint32_t instance_count, light_count; /* A light is a triangle that emits. */
    float *radiances;        /* Each triangle's mean, summed over RGB; nullptr if the material does not emit. */
    uint32_t *light_indices; /* For each triangle; NO_LIGHT if it does not emit. */
    uint32_t *triangles;     /* For each light. */
    light_tree tree;         /* Empty unless it is shared. In tree space, `box` is centered and has extent 1. */
    bake_box box;
    bake_mat3 normal_moments; /* The power-weighted mean outer product of the normals. */
} emissive_mesh;

typedef struct emissive_instance {
    uint32_t first_light; /* In the scene's tree. */
    bool is_mirrored, has_shared_tree;
    /* With a shared tree: a point p in tree space is axes * p + origin in tracer space. */
    bake_mat3 axes, inverse_transpose;
    bake_vec3 origin;
} emissive_instance;

typedef struct emitter_set {
    const bake_scene *source;
    const light_tree_kernels *kernels;
    emissive_mesh *meshes;
    emissive_instance *instances;
    light_tree tree;
    emitter *emitters; /* For each light of `tree`. An instance with a shared tree has no `triangle`. */
} emitter_set;

/* Returns false if allocation fails. Call free_emitter_set even then. */
bool build_emitter_set(const traced_scene *scene, const light_tree_kernels *kernels, emitter_set *out);
void free_emitter_set(emitter_set *set);

static inline bool is_emitter(const emitter_set *set, emitter candidate) {
    const emissive_mesh *mesh = &set->meshes[set->source->instances[candidate.instance].mesh];
    return mesh->light_count > 0 && mesh->light_indices[candidate.triangle] != NO_LIGHT;
}

/* Returns the probability of `*out`, or 0 if no triangle is selected. Remaps `*random` as select_light does. */
float select_emitter(const emitter_set *set, const light_receiver *receiver, double *random, emitter *out);

/* Returns exactly what select_emitter returns for `selected`, which satisfies is_emitter. */
float compute_emitter_probability(const emitter_set *set, const light_receiver *receiver, emitter selected);
