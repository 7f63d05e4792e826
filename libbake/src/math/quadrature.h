#pragma once
#include <stdint.h>

/* Computes the Gauss-Legendre rule on [0, 1], exact for polynomials of degree below 2 * count. Nodes are in ascending
 * order. */
void compute_gauss_legendre(uint32_t count, double *nodes, double *weights);
