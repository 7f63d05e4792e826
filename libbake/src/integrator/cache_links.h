/* A sparse approximation T of the transport between cache records, and the solution of B = S + T B. */
#pragma once
#include "integrator/irradiance_cache.h"

constexpr uint32_t MAX_LINK_COUNT = 48;

typedef struct record_link {
    uint32_t record_index;
    float weight;
} record_link;

/* A row of T. */
typedef struct record_links {
    bake_vec3 albedo; /* Multiplies the weights. */
    uint32_t count;
    record_link items[MAX_LINK_COUNT];
} record_links;

/* Returns the part of T `values` that links `first` to `end` - 1 of a row contribute. */
cache_value apply_links(const record_links *links, uint32_t first, uint32_t end, const cache_value *values);

/* Sums the Neumann series of `sources` to `term_count` terms, or until it converges, into values[0]. values[1] gets one
 * term fewer. A source includes a correction of either sign, so a value may be negative: clamping it would add light.
 */
bake_status solve_links(const record_links *links, const cache_value *sources, uint32_t record_count,
                        uint32_t term_count, const bake_run *run, cache_value *const values[2], bake_error *error);
