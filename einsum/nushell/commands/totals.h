// One number out of i32 elements. It becomes a Nushell int, so it is worked out in 64 bits.
#pragma once

#include "commands/library.h"

struct total {
    enum { TOTAL_SUM, TOTAL_PRODUCT, TOTAL_MATRIX_PRODUCT } kind;
    // One operand, or the factors of a matrix product that has no axes, in order.
    int count;
    vke_tensor *const *operands;
    vke_tensor *start; // an integer without axes, which joins the result; may be null
};

// On a device without i64, a total that cannot be made certain is an error.
bool give_total(struct call *call, const struct total *total, struct value *result);
// i64 if the device has it, else i32.
vke_dtype widest_integer(const vke_device *device);
// For work whose result might wrap, on a device without i64.
bool refuse_without_i64(struct call *call, const vke_device *device);
