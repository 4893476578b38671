// Checks that the named operations share. They come before any spec is built, so that an error
// speaks of what the caller passed. `operation` is the name that the message starts with.
#pragma once

#include "einsum/shape.h"
#include "runtime/dtype.h"

#include <vkeinsum.h>

// Clears the place for a result, and returns from the calling function if it or the input is null.
#define BEGIN_OPERATION(input, result)                                                             \
    do {                                                                                           \
        REQUIRE(result);                                                                           \
        *(result) = NULL;                                                                          \
        REQUIRE(input);                                                                            \
    } while (0)

// Bit N stands for axis N.
typedef uint64_t axis_set;

static inline bool axes_contain(axis_set axes, int axis)
{
    return axes >> axis & 1;
}

// Refuses an axis out of range, and makes a negative one count from the end.
vke_status resolve_axis(const char *operation, int rank, int *axis);
// Also refuses an axis that is listed twice. `count` may be VKE_ALL_AXES.
vke_status resolve_axes(const char *operation, int rank, int count, const int *axes, axis_set *set);
// `kinds` are the bits of enum number_kind that the operation takes.
vke_status check_kind(const char *operation, vke_dtype dtype, unsigned kinds);
// The same for an operation that computes in f64 where it does not take integers.
vke_status check_operand_kind(const char *operation, const vke_tensor *tensor, unsigned kinds);

struct shape_text shape_text_of(const vke_tensor *tensor);
