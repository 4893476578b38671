// Planning without a device, against made-up capabilities.
#pragma once

#include "planner/plan.h"
#include "tests/support/profiles.h"
#include "tests/support/tensors.h"

// Plans a spec over row-major f32 operands. `sizes` gives the extents, as in "i=2 j=300", and the
// spec's inputs have letters only. Null options are the defaults. The caller frees the plan.
vke_status try_planning(const char *spec, const char *sizes, struct capabilities capabilities,
                        const struct plan_options *options, struct plan *plan);
// The same in another dtype.
vke_status try_planning_in(vke_dtype dtype, const char *spec, const char *sizes,
                           struct capabilities capabilities, const struct plan_options *options,
                           struct plan *plan);
// A GPU, and lavapipe with texels and with uniform loads.
enum { DEVICES = 3 };
struct capabilities made_up(int device);
struct plan plan_on(int device, const char *spec, const char *sizes);
// On the made-up GPU.
struct plan plan_of(const char *spec, const char *sizes);
// Of the operands and the result together.
double count_elements(const char *spec, const char *sizes);
