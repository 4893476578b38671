// Facts about the dtypes.
#pragma once

#include "runtime/types.h"

enum { DTYPE_COUNT = VKE_I8 + 1 };

// Bits, so that a table row can say which kinds of number it takes.
enum number_kind {
    KIND_REAL = 1,
    KIND_INTEGER = 2,
    KIND_COMPLEX = 4,
};

struct dtype_facts {
    const char *name;
    int bytes;
    enum number_kind kind;
    vke_dtype compute;       // what arithmetic and intermediates use
    vke_dtype real;          // the dtype of the real part
    int64_t least, greatest; // of an integer
};

extern const struct dtype_facts dtype_facts[DTYPE_COUNT];

// What two dtypes yield to: integers to floating point, that to complex, narrow to wide.
vke_dtype dtype_promoted(vke_dtype left, vke_dtype right);
// The same for any number, of which bit `1u << dtype` is set, and at least one.
vke_dtype dtypes_promoted(uint32_t dtypes);

static inline bool dtype_is_byte(vke_dtype dtype)
{
    return dtype == VKE_U8 || dtype == VKE_I8;
}

static inline bool dtype_is_valid(vke_dtype dtype)
{
    return (unsigned)dtype < DTYPE_COUNT;
}
