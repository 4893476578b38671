// Writing an array's numbers so that they line up, by the rules of NumPy's array2string.
#pragma once

#include "commands/library.h"

enum { NUMBER_BYTES = 96 };

// What the real parts of an array have in common, or the imaginary parts.
struct notation {
    vke_dtype dtype;
    bool is_scientific, is_imaginary;
    int before, decimals; // characters before the point, and figures after it
    int exponent_figures;
};

struct notations {
    const struct array *array;
    struct notation parts[2];
};

// For the `count` elements of an array that was downloaded from a tensor of `dtype`.
struct notations choose_notations(const struct array *array, int64_t count, vke_dtype dtype);
// All elements get the same length, which it returns.
int write_element(const struct notations *notations, int64_t index, char text[NUMBER_BYTES]);
