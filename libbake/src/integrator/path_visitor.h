/* The bounce loop of the transfer bakes, which accumulate something other than radiance. */
#pragma once
#include "integrator/path_integrator.h"

/* Receives the batch with the hits of its current rays. `bounce` is 0 for the primary rays. At the integrator's bounce
 * limit only `found` is valid in a hit. The visitor may terminate a path by clearing `found`, terminate all by setting
 * `count` to 0, or call split_paths. After a bounce `count` may be 0, paths->shadows holds the traced rays through
 * portals, and an escaping path needs its MIS weight against portal_pdfs. */
typedef void path_visitor_fn(void *user, path_batch *paths, uint32_t bounce);

/* Traces the batch's coherent primary rays, and extends the paths until none is left or they reach the bounce limit. */
void visit_path_vertices(const path_integrator *integrator, path_batch *paths, uint32_t seed, path_visitor_fn *visit,
                         void *user);

/* Replaces the batch with up to `max_factor` consecutive copies of each path whose hit is `found`. The factor is the
 * largest power of two that gives at most `max_count` paths, or 1. Returns it: the caller divides the paths'
 * contributions by it, because Russian roulette would undo a division of their throughputs. */
uint32_t split_paths(path_batch *paths, uint32_t max_factor, uint32_t max_count);
