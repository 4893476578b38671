// One call, with operands of its own, that can be run with any tuning, checked and timed.
#pragma once

#include "einsum/run.h"

struct trial {
    vke_device *device;
    const char *spec;
    int count;
    vke_tensor **operands;
    vke_tensor *result;
    size_t result_bytes;
    void *expected, *found; // the result of the scalar kernels, and room for another
};

// Makes operands with these layouts, and finds the right result. The trial must be ended even if
// this fails.
vke_status trial_start(vke_device *device, const char *spec, int count,
                       const struct layout *layouts, struct trial *trial);
void trial_end(struct trial *trial);

// The caller releases `*program`.
vke_status trial_compile(const struct trial *trial, const struct tuning *tuning,
                         struct program **program);
// Seconds for one run, or infinity if the result is wrong. Spends little time on a program that is
// clearly slower than `rival_seconds`.
vke_status trial_measure(struct trial *trial, const struct program *program, double rival_seconds,
                         double *seconds);
