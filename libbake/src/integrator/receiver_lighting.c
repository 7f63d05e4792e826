#include "integrator/receiver_lighting.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "integrator/cache_builder.h"
#include "integrator/guide_search.h"
#include "integrator/survey.h"

constexpr uint32_t MIN_GUIDE_RAYS = 16384;

bake_status init_receiver_lighting(const path_integrator *integrator, receiver_set receivers,
                                   const sample_budget *budget, uint32_t seed, const bake_run *run,
                                   receiver_lighting *out, bake_error *error) {
    *out = (receiver_lighting){.integrator = *integrator,
                               .batches = allocate_array(get_worker_count(run), sizeof(path_batch))};
    if (!out->batches) return set_memory_error(error);
    const cache_options options = get_cache_options(receivers.count, budget, seed);
    TRY(find_guides(integrator, receivers, max_u32(2 * options.pilot_path_count, MIN_GUIDE_RAYS), out->batches, run,
                    &out->guides, error));
    out->integrator.guides = &out->guides;

    TRY(build_irradiance_cache(&out->integrator, receivers, &options, out->batches, run, &out->cache, error));
    out->integrator.cache = &out->cache;
    return survey_receivers(&out->integrator, receivers, out->batches, run, &out->scale, error);
}

void free_receiver_lighting(receiver_lighting *lighting) {
    free_irradiance_cache(&lighting->cache);
    free(lighting->batches);
}
