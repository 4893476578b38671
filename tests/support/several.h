// A spec with several outputs, in parts from which a spec for each single result can be made too.
#pragma once

#include "runtime/text.h"
#include "tests/support/reference.h"

enum { SEVERAL_MAX_RESULTS = 4 };

struct several {
    const char *inputs;
    struct {
        const char *output, *formula; // all or none have a formula
    } results[SEVERAL_MAX_RESULTS];
    const char *declarations; // sizes and names, or null
};

struct text several_spec(const struct several *several);
// Compares each result with the reference of its own spec: its dtype, shape and elements.
void expect_single_results(const struct several *several, int count, vke_tensor *const operands[],
                           vke_tensor *const results[], double tolerance);
// The same, of what vke_einsum_many() gives.
void expect_like_single_specs(const struct several *several, int count,
                              vke_tensor *const operands[], double tolerance);
