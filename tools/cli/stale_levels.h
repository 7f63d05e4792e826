/* Finds the level images that remain when a shorter mip chain replaces a longer one. */
#pragma once
#include "cli/state.h"

/* Returns the files named as further levels of one of `outputs` whose checksum and metadata prove that they were baked
 * together with a file that `outputs` replaces. Call it before the outputs are renamed. */
path_list find_stale_levels(const path_list *outputs);
