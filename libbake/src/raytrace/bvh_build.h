/* Runs Embree's BVH builders on the threads of a bake_run. A BVH does not depend on the thread count. */
#pragma once
#include "raytrace/embree.h"

/* Returns nullptr on failure. */
RTCDevice create_embree_device(void);

typedef struct scene_build {
    RTCScene scene;
    size_t primitive_count; /* Limits the number of threads that build it. */
} scene_build;

/* Commits scenes of `device`, none of which instances another of them. */
bake_status commit_scenes(RTCDevice device, const scene_build *builds, size_t build_count, const bake_run *run,
                          bake_error *error);

/* Calls rtcBuildBVH, and writes its result to `root`. The callbacks in `arguments` must be thread-safe. */
bake_status build_custom_bvh(RTCDevice device, const struct RTCBuildArguments *arguments, const bake_run *run,
                             void **root, bake_error *error);
