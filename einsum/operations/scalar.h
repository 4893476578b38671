// How a caller's number reaches a spec: exactly, and whatever the locale.
#pragma once

#include "einsum/operations/arguments.h"

// Text for a formula, which binds as tightly as an operand.
struct literal {
    char text[40];
};

struct literal literal_of_real(double value);
struct literal literal_of_integer(int64_t value);

// These refuse a scalar that would lose something: an imaginary part, a fraction, or its size.
vke_status scalar_as_real(const char *operation, vke_scalar scalar, double *real);
vke_status scalar_as_integer(const char *operation, vke_scalar scalar, vke_dtype dtype,
                             int64_t *integer);

// The dtype in which a scalar meets a tensor's: that, unless it has a fraction or an imaginary part
// which that lacks, or that is one of bytes.
vke_dtype scalar_dtype_beside(vke_scalar scalar, vke_dtype dtype);

// A formula has no imaginary literal, so a scalar that needs one becomes a tensor without axes.
struct scalar_operand {
    struct literal literal; // or the tensor's name
    vke_tensor *tensor;     // null for a literal; the caller releases it
};

// `name` is what the formula will call the tensor, if there is one.
vke_status scalar_operand_create(const char *operation, vke_device *device, vke_dtype dtype,
                                 vke_scalar scalar, char name, struct scalar_operand *operand);
