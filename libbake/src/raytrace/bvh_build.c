/* Embree's "threads" setting is a process-wide limit on TBB, so it is left unset. Instead, "user_threads" reserves
 * every slot of the device's TBB arena for threads that call rtcJoinCommitScene, and no TBB worker enters it.
 *
 * The topology breaks ties between equidistant triangles, so it must be deterministic. That holds for the binned SAH
 * builder of RTC_BUILD_QUALITY_MEDIUM, which sorts the primitives wherever their order matters. */
#include "raytrace/bvh_build.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "math/scalar.h"

#include <omp.h>

constexpr size_t MIN_PRIMITIVES_PER_THREAD = 4096;

RTCDevice create_embree_device(void) {
    return rtcNewDevice("user_threads=65536"); /* Embree clamps it to the size of the arena. */
}

typedef struct commit_job {
    RTCDevice device;
    dynamic_array scenes; /* Each RTCScene is repeated for every thread that joins its build. */
} commit_job;

/* Returns at once if other threads have finished the build. Embree keeps an error code for each thread. */
static bake_status join_commit(void *user, size_t item, uint32_t, bake_error *error) {
    const commit_job *job = user;
    rtcJoinCommitScene(((const RTCScene *)job->scenes.items)[item]);
    return convert_embree_error(rtcGetDeviceError(job->device), error);
}

bake_status commit_scenes(RTCDevice device, const scene_build *builds, size_t build_count, const bake_run *run,
                          bake_error *error) {
    TRY(convert_embree_error(rtcGetDeviceError(device), error));
    /* The arena has one slot for each processor. */
    const bake_run build_run = {.thread_count = min_u32(get_worker_count(run), (uint32_t)omp_get_num_procs())};
    commit_job job = {.device = device};
    bool has_memory = true;
    for (size_t i = 0; i < build_count; i++)
        for (size_t k = 0; k < build_run.thread_count && k * MIN_PRIMITIVES_PER_THREAD <= builds[i].primitive_count;
             k++)
            has_memory &= append_item(&job.scenes, &builds[i].scene, sizeof(RTCScene));
    const bake_status status = has_memory
                                   ? parallel_for(&build_run, nullptr, job.scenes.count, join_commit, &job, error)
                                   : set_memory_error(error);
    free(job.scenes.items);
    return status;
}

typedef struct custom_build {
    const struct RTCBuildArguments *arguments;
    bool has_started;
    void *root;
} custom_build;

static void run_custom_build(const struct RTCBoundsFunctionArguments *arguments) {
    custom_build *build = arguments->geometryUserPtr;
    /* Invalid bounds leave the scene empty. It must not allocate nodes, because a failed rtcBuildBVH can leave this
     * thread's node allocator dangling. */
    *arguments->bounds_o = (struct RTCBounds){.lower_x = -INFINITY, .upper_x = INFINITY};
    if (build->has_started) return;
    build->has_started = true;
    build->root = rtcBuildBVH(build->arguments);
}

/* rtcBuildBVH has no joining variant, and uses the TBB arena of its caller. It is therefore called from inside the
 * device's arena: from the bounds callback of a scene with one user-defined primitive. */
bake_status build_custom_bvh(RTCDevice device, const struct RTCBuildArguments *arguments, const bake_run *run,
                             void **root, bake_error *error) {
    custom_build build = {.arguments = arguments};
    RTCScene scene = rtcNewScene(device);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER);
    if (scene && geometry) {
        rtcSetGeometryUserPrimitiveCount(geometry, 1);
        rtcSetGeometryUserData(geometry, &build);
        rtcSetGeometryBoundsFunction(geometry, run_custom_build, nullptr);
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(scene, geometry);
    }
    const bake_status status = commit_scenes(device, &(scene_build){scene, arguments->primitiveCount}, 1, run, error);
    if (geometry) rtcReleaseGeometry(geometry);
    if (scene) rtcReleaseScene(scene);
    *root = status == BAKE_OK ? build.root : nullptr;
    return status == BAKE_OK && !build.root ? set_memory_error(error) : status;
}
