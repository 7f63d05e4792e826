/* The receivers of a bake, for the pre-passes that adapt to them. */
#pragma once
#include "raytrace/tracer.h"

typedef struct receiver_set {
    /* In tracer space. A direction is a unit normal, or zero for a probe, which faces every direction. */
    const ray *normal_rays;
    uint32_t count;
    bool omits_emission, omits_punctual_lights; /* See receiver. */
} receiver_set;

/* Returns the receiver for sample `index` of `sample_count`, which together cover the set evenly. `random` is a hash
 * that varies with `index`. */
static inline const ray *sample_receiver_set(receiver_set receivers, uint32_t index, uint32_t sample_count,
                                             uint32_t random) {
    return &receivers.normal_rays[((uint64_t)index * receivers.count + random % receivers.count) / sample_count];
}
