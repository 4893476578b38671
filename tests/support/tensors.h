// Making and reading tensors of any dtype through one host type.
#pragma once

#include "tests/support/device.h"

#include <complex.h>
#undef I // Criterion uses the name

// Holds any element of any dtype exactly.
typedef long double complex element;

struct shape {
    int rank;
    int64_t extents[VKE_MAX_RANK];
};

#define SHAPE(...)                                                                                 \
    ((struct shape){sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), {__VA_ARGS__}})
#define SCALAR ((struct shape){0})
#define OPERANDS(...)                                                                              \
    (int)(sizeof((vke_tensor *[]){__VA_ARGS__}) / sizeof(vke_tensor *)), (vke_tensor *[])          \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

// A seeded generator. Returns a number from 0 up to `bound`.
int64_t random_below(uint64_t *state, int64_t bound);

// Rounds to the nearest value of the dtype; integers wrap.
element element_rounded(vke_dtype dtype, element value);

// On test_device(), from row-major values.
vke_tensor *tensor_of(vke_dtype dtype, struct shape shape, const element *values);
// Whole numbers from -3 to 3. Their sums are exact in any order, so no fault hides in a tolerance.
vke_tensor *small_whole_tensor(vke_dtype dtype, struct shape shape, uint64_t *state);
// Row-major. The caller frees it.
element *tensor_elements(const vke_tensor *tensor);
