// What the tests of plans share.
#pragma once

#include "tests/support/reference.h"

enum { CASE_MAX_OPERANDS = 8 };

struct plan_case {
    const char *spec;
    int count;
    vke_tensor *operands[CASE_MAX_OPERANDS];
};

// Small whole numbers. `sizes` gives the extents, as in "i=2 j=300"; the inputs have letters only.
struct plan_case case_of(const char *spec, const char *sizes, vke_dtype dtype);
void case_release(struct plan_case *made);
// Fills in the size, the spec and the operands of `params`.
vke_plan *case_plan(const struct plan_case *made, vke_plan_params params);
// Compares with the reference, and releases the result.
void case_expect(const struct plan_case *made, vke_tensor *result, double tolerance);
vke_device_statistics statistics_now(void);
