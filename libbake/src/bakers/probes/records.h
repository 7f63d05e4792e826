/* Conversions of a volume's records. */
#pragma once
#include <bake/probes.h>

/* Replaces each dominant light's SH with a lobe that is never negative and falls monotonically, and clears the light.
 * For engines that read only the coefficients. */
void soften_dominant_lights(const bake_probes *probes);

/* The inverse of bake_probes_pack_records. `packed` is RGBA and has the shape that `columns` and `band_count` imply. */
bake_status unpack_probe_records(const bake_texture *packed, bake_probes *probes, bake_error *error);

/* Allocates `records` and `dominant_lights`. */
bake_status create_probe_records(bake_probes *probes, bake_error *error);
