// The named operations of tests/vectors/, against what NumPy computed.
#include "runtime/numbers.h"
#include "tests/support/vectors.h"

#include <string.h>

struct call {
    const struct vector *vector;
    const char *name;
    const json_t *arguments;
    vke_tensor *first, *second;
    int axis, axis_count, axes[VKE_MAX_RANK];
};

static const struct {
    const char *name;
    vke_status (*function)(vke_tensor *, vke_tensor *, vke_tensor **);
} pairs[] = {{"matmul", vke_matmul},
             {"add", vke_add},
             {"subtract", vke_subtract},
             {"multiply", vke_multiply},
             {"divide", vke_divide}};

static const struct {
    const char *name;
    vke_status (*function)(vke_tensor *, int, const int *, bool, vke_tensor **);
} folds[] = {{"sum", vke_sum},       {"prod", vke_prod},     {"mean", vke_mean},
             {"max", vke_max},       {"min", vke_min},       {"nanmax", vke_nanmax},
             {"nanmin", vke_nanmin}, {"argmax", vke_argmax}, {"argmin", vke_argmin},
             {"norm", vke_norm},     {"any", vke_any},       {"all", vke_all}};

static bool is(const struct call *call, const char *name)
{
    return strcmp(call->name, name) == 0;
}

static const json_t *argument(const struct call *call, const char *name)
{
    return json_object_get(call->arguments, name);
}

static int64_t integer(const struct call *call, const char *name)
{
    return json_integer_value(argument(call, name));
}

static vke_scalar scalar(const struct call *call, const char *name)
{
    element value = json_element(argument(call, name));
    if (json_is_integer(argument(call, name)))
        return vke_integer(integer(call, name));
    return vke_complex((double)creall(value), (double)cimagl(value));
}

static vke_arithmetic arithmetic(const struct call *call)
{
    static const char *const names[] = {"add",    "subtract",         "multiply",
                                        "divide", "reverse_subtract", "reverse_divide"};
    int index = 0;
    while (index < COUNT_OF(names) &&
           strcmp(names[index], json_text_at(call->arguments, "arithmetic")) != 0)
        index++;
    return (vke_arithmetic)index;
}

static vke_status run_creation(const struct call *call, vke_tensor **result)
{
    vke_device *device = test_device();
    vke_dtype dtype = call->vector->dtype;
    const struct shape *shape = &call->vector->shape;
    if (is(call, "zeros"))
        return vke_zeros(device, dtype, shape->rank, shape->extents, result);
    if (is(call, "full"))
        return vke_full(device, dtype, shape->rank, shape->extents, scalar(call, "scalar"), result);
    if (is(call, "identity"))
        return vke_identity(device, dtype, shape->extents[0], result);
    if (is(call, "arange"))
        return vke_arange(device, dtype, scalar(call, "start"), scalar(call, "stop"),
                          scalar(call, "step"), result);
    cr_assert(is(call, "linspace"));
    return vke_linspace(device, dtype, json_number_value(argument(call, "start")),
                        json_number_value(argument(call, "stop")), shape->extents[0], result);
}

static vke_status run_meshgrid(const struct call *call, vke_tensor **result)
{
    vke_tensor *grids[VECTOR_MAX_OPERANDS];
    bool is_xy = strcmp(json_text_at(call->arguments, "order"), "xy") == 0;
    int count = call->vector->count;
    MUST(vke_meshgrid(count, call->vector->operands, is_xy ? VKE_GRID_XY : VKE_GRID_IJ, grids));
    vke_status status = vke_concat(count, grids, 0, result);
    for (int index = 0; index < count; index++)
        vke_tensor_release(grids[index]);
    return status;
}

static vke_status run_rearrangement(const struct call *call, vke_tensor **result)
{
    vke_tensor *tensor = call->first;
    struct shape shape = json_shape(argument(call, "shape")),
                 shifts = json_shape(argument(call, "shifts"));
    if (is(call, "transpose"))
        return vke_transpose(tensor, result);
    if (is(call, "permute"))
        return vke_permute(tensor, call->axis_count, call->axes, result);
    if (is(call, "slice"))
        return vke_slice(tensor, call->axis, integer(call, "start"), integer(call, "stop"),
                         integer(call, "step"), result);
    if (is(call, "select"))
        return vke_select(tensor, call->axis, integer(call, "position"), result);
    if (is(call, "unsqueeze"))
        return vke_unsqueeze(tensor, call->axis, result);
    if (is(call, "reshape"))
        return vke_reshape(tensor, shape.rank, shape.extents, result);
    if (is(call, "flatten"))
        return vke_flatten(tensor, call->axis, result);
    if (is(call, "cast"))
        return vke_cast(tensor, call->vector->dtype, result);
    if (is(call, "concat"))
        return vke_concat(call->vector->count, call->vector->operands, call->axis, result);
    if (is(call, "roll"))
        return vke_roll(tensor, call->axis_count, shifts.extents, call->axes, result);
    if (is(call, "pixel_shuffle"))
        return vke_pixel_shuffle(tensor, integer(call, "factor"), result);
    cr_assert(is(call, "meshgrid"));
    return run_meshgrid(call, result);
}

static vke_status run_call(const struct call *call, vke_tensor **result)
{
    for (int index = 0; index < COUNT_OF(pairs); index++)
        if (is(call, pairs[index].name))
            return pairs[index].function(call->first, call->second, result);
    for (int index = 0; index < COUNT_OF(folds); index++)
        if (is(call, folds[index].name))
            return folds[index].function(call->first, call->axis_count, call->axes,
                                         json_is_true(argument(call, "keep_axes")), result);
    if (is(call, "softmax"))
        return vke_softmax(call->first, call->axis_count, call->axes, result);
    if (is(call, "var") || is(call, "std"))
        return (is(call, "var") ? vke_var
                                : vke_std)(call->first, call->axis_count, call->axes, false,
                                           json_number_value(argument(call, "correction")), result);
    if (is(call, "clip"))
        return vke_clip(call->first, scalar(call, "low"), scalar(call, "high"), result);
    if (is(call, "apply_scalar"))
        return vke_apply_scalar(call->first, arithmetic(call), scalar(call, "scalar"), result);
    if (is(call, "apply_vector")) {
        *result = vke_tensor_retain(call->first);
        return vke_apply_vector_in_place(call->first, arithmetic(call), call->second, call->axis);
    }
    return call->first ? run_rearrangement(call, result) : run_creation(call, result);
}

static vke_status run_operation(const struct vector *vector, vke_tensor **result)
{
    struct call call = {vector, json_text_at(vector->json, "operation"),
                        json_object_get(vector->json, "arguments"), vector->operands[0],
                        vector->operands[1]};
    struct shape axes = json_shape(argument(&call, "axes"));
    call.axis = (int)integer(&call, "axis");
    call.axis_count = json_is_null(argument(&call, "axes")) ? VKE_ALL_AXES : axes.rank;
    for (int index = 0; index < axes.rank; index++)
        call.axes[index] = (int)axes.extents[index];
    return run_call(&call, result);
}

static vke_status run_either(const struct vector *vector, vke_tensor **result)
{
    return (*json_text_at(vector->json, "spec") ? run_spec : run_operation)(vector, result);
}

Test(vectors, promotions)
{
    check_vectors("promotions.json", run_either);
}

Test(vectors, operations)
{
    check_vectors("operations.json", run_operation);
}
