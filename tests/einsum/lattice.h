// A square lattice as a network: a label for each site, and a matrix for each bond.
#pragma once

#include "tests/einsum/plan_support.h"

enum { LATTICE_MAX_SIDE = 16, LATTICE_MAX_BONDS = 2 * LATTICE_MAX_SIDE * LATTICE_MAX_SIDE };

struct lattice {
    int count;
    int labels[LATTICE_MAX_BONDS][2];
    const int *lists[LATTICE_MAX_BONDS];
    vke_tensor *operands[LATTICE_MAX_BONDS]; // all the same, and not retained
};

void lattice_build(int side, vke_tensor *bond, struct lattice *lattice);
// Fills in the size, the labels and the operands of `params`.
vke_plan *lattice_plan(const struct lattice *lattice, vke_plan_params params);
// The sum over all states of the sites, by a sweep on the host. The bond's matrix is square.
element lattice_sum(int side, const vke_tensor *bond);
