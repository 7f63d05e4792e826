/* DirectDraw Surface textures. */
#pragma once
#include "container/container.h"

extern const container container_dds;
