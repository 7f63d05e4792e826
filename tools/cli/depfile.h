/* The files that were read, as a rule for Make or Ninja. */
#pragma once
#include <stdio.h>

void write_depfile(FILE *file, const char *target);
