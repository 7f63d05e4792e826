#include "integrator/traced_scene.h"

bake_status init_traced_scene(traced_scene *scene, const bake_scene *source, bake_box focus, const bake_run *run,
                              bake_error *error) {
    *scene = (traced_scene){.source = source};
    init_srgb_table(&scene->srgb);
    for (uint32_t i = 0; i < source->mesh_count; i++) scene->has_transparency |= is_translucent(&source->meshes[i]);
    return create_tracer(source, focus, run, &scene->tracer, error);
}
