/* Textures as C arrays. */
#pragma once
#include "container/container.h"

extern const container container_c;
