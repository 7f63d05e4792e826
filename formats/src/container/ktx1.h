/* KTX 1.1 textures. */
#pragma once
#include "container/container.h"

extern const container container_ktx1;
