// What the tests of gradients share.
#pragma once

#include "tests/support/reference.h"
#include "tests/support/vectors.h"

enum { MAX_OPERANDS = 160 };

struct outcome {
    vke_tensor *value, *gradients[MAX_OPERANDS];
};

void outcome_release(struct outcome *outcome);

// Both parts are drawn from `low` up to `high`, with no two elements alike.
vke_tensor *uniform_tensor(vke_dtype dtype, struct shape shape, double low, double high,
                           uint64_t *state);
struct shape shape_of(const vke_tensor *tensor);

// Compares the value with the plain reference, and each gradient with central differences of that
// along random directions. The operands are f64, c128 or integers. Returns how many gradients it
// compared: it leaves out those whose differences are not finite or do not settle.
int expect_like_differences(const char *spec, int count, vke_tensor *const operands[]);

// Fills in the rest of `params`. The spec is null where they have labels.
vke_plan *gradient_plan(const char *spec, int count, vke_tensor *const operands[],
                        vke_plan_params params);

// A square lattice: a tensor for each site, and a label for each bond.
struct lattice {
    int count, ranks[MAX_OPERANDS], labels[MAX_OPERANDS][4];
    const int *label_lists[MAX_OPERANDS];
    const int64_t *shapes[MAX_OPERANDS];
};

// Parameters that point into the lattice. Bonds are 2 long.
vke_plan_params lattice_params(struct lattice *lattice, int side, const char *formula);
