#include "einsum/operations/arguments.h"

vke_status resolve_axis(const char *operation, int rank, int *axis)
{
    if (rank == 0)
        return fail(VKE_ERROR_ARGUMENT, "%s: there is no axis %d, as a scalar has no axes",
                    operation, *axis);
    if (*axis < -rank || *axis >= rank)
        return fail(VKE_ERROR_ARGUMENT, "%s: axis %d is out of range: it must be from %d to %d",
                    operation, *axis, -rank, rank - 1);
    *axis += *axis < 0 ? rank : 0;
    return VKE_OK;
}

vke_status resolve_axes(const char *operation, int rank, int count, const int *axes, axis_set *set)
{
    *set = 0;
    if (count < VKE_ALL_AXES)
        return fail(VKE_ERROR_ARGUMENT, "%s: the count of axes, %d, is negative", operation, count);
    if (count > 0 && !axes)
        return fail(VKE_ERROR_ARGUMENT, "%s: the array of axes is null", operation);
    for (int index = 0; index < (count == VKE_ALL_AXES ? rank : count); index++) {
        int axis = count == VKE_ALL_AXES ? index : axes[index];
        TRY(resolve_axis(operation, rank, &axis));
        if (axes_contain(*set, axis))
            return fail(VKE_ERROR_ARGUMENT, "%s: axis %d is listed twice", operation, axis);
        *set |= (axis_set)1 << axis;
    }
    return VKE_OK;
}

vke_status check_kind(const char *operation, vke_dtype dtype, unsigned kinds)
{
    const struct dtype_facts *facts = &dtype_facts[dtype];
    if (facts->kind & kinds)
        return VKE_OK;
    return fail(VKE_ERROR_DTYPE, "%s does not take %s: %s", operation, facts->name,
                facts->kind == KIND_INTEGER ? "use a floating-point dtype, or cast to one"
                                            : "it needs real numbers");
}

vke_status check_operand_kind(const char *operation, const vke_tensor *tensor, unsigned kinds)
{
    return check_kind(operation, vke_tensor_dtype(tensor), kinds | KIND_INTEGER);
}

struct shape_text shape_text_of(const vke_tensor *tensor)
{
    return shape_text(vke_tensor_rank(tensor), vke_tensor_shape(tensor));
}
