/* Finds duplicate faces whose triangulations differ, such as the two sides of a quad with different diagonals. */
#pragma once
#include "bakers/sdf/connectivity.h"

/* Drops all but one of each set of coincident patches, and updates `graph`. Returns false if allocation fails. */
bool drop_coincident_patches(mesh_connectivity *graph);
