/* The files that were read, written and not found, one per line. The rules in pipeline/ use it for what a depfile
 * cannot express. */
#pragma once
#include <stdio.h>

void write_file_list(FILE *file);
