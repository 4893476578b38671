// Calling vkeinsum from a command, and taking its arguments out of Nushell's values.
#pragma once

#include "protocol/connection.h"

#include <vkeinsum.h>

// Turns the library's last failure into the call's.
void explain_status(struct call *call, vke_status status);

static inline bool succeeded(struct call *call, vke_status status)
{
    if (status != VKE_OK)
        explain_status(call, status);
    return status == VKE_OK;
}

// For a function that made `*tensor`, which is then released when the call ends.
bool keep(struct call *call, vke_status status, vke_tensor **tensor);
// The same for several that were made.
bool keep_all(struct call *call, int count, vke_tensor *tensors[]);
// All the elements along one axis, kept likewise.
bool flatten(struct call *call, vke_tensor *tensor, vke_tensor **flat);
// As succeeded(), for a spec that holds the user's `text` from byte `offset` on. An error
// underlines the part of it that is at fault.
bool spec_succeeded(struct call *call, vke_status status, const struct value *text, size_t offset);

struct shape {
    int rank;
    int64_t extents[VKE_MAX_RANK];
};

struct shape shape_of(const vke_tensor *tensor);
bool shapes_are_equal(const vke_tensor *left, const vke_tensor *right);
// "[2, 3]". As in Nushell's own `matrix`, negative numbers are printed as unsigned.
const char *shape_text(struct call *call, int rank, const int64_t *extents);
const char *tensor_shape_text(struct call *call, const vke_tensor *tensor);
bool shape_value(struct call *call, const vke_tensor *tensor, struct value *list);

// From an int or a list of ints.
bool shape_from(struct call *call, const struct value *value, struct shape *shape);
// Checks that each is positive, from the argument `first` on.
bool shape_from_arguments(struct call *call, int first, struct shape *shape);
// An axis that may count from the end, made safe to pass as an int.
int axis_from(int64_t number);
// --axis as such an int, if it is given.
int axis_flag(const struct call *call, int otherwise);
bool dtype_from(struct call *call, const struct value *name, vke_dtype *dtype);
bool dtype_is_integer(vke_dtype dtype);
bool dtype_is_byte(vke_dtype dtype);
bool dtype_is_complex(vke_dtype dtype);
