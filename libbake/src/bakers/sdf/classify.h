#pragma once
#include <bake/sdf.h>

#include "bakers/sdf/bvh_node.h"
#include "bakers/sdf/components.h"

/* Classifies each component and chooses its orientation. Afterward components->weights, also stored in `bvh`, are 0 for
 * sheets and give a winding number of at least about 1 inside solids and near 0 elsewhere. `bvh` contains every
 * triangle. */
bake_status classify_components(const distance_bvh *bvh, const mesh_components *components, bake_sdf_inward inward,
                                const bake_run *run, bake_sdf_report *report, bake_error *error);
