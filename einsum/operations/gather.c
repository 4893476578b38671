// Taking elements by their positions, and scattering them to positions.
#include "einsum/operations/brackets.h"
#include "einsum/tensor.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static vke_status check_indices(const char *operation, const vke_tensor *indices)
{
    if (!indices)
        return fail(VKE_ERROR_ARGUMENT, "%s: `indices` is null", operation);
    if (dtype_facts[indices->dtype].kind != KIND_INTEGER)
        return fail(VKE_ERROR_DTYPE, "%s: the indices are %s, but must be integers", operation,
                    dtype_facts[indices->dtype].name);
    return VKE_OK;
}

// Checks the arguments, and writes the subscripts of the tensor that is read at those of `b`.
static vke_status begin_gather(const char *operation, const vke_tensor *tensor,
                               const vke_tensor *indices, int *axis, vke_border border,
                               struct text *spec)
{
    const char *ending = NULL;
    TRY(check_indices(operation, indices));
    TRY(resolve_axis(operation, tensor->rank, axis));
    TRY(border_text(operation, border, &ending));
    char bracket[16];
    (void)snprintf(bracket, sizeof bracket, "[@b%s]", ending);
    write_labels_but(spec, tensor->rank, *axis, bracket);
    return VKE_OK;
}

vke_status vke_take(vke_tensor *tensor, vke_tensor *indices, int axis, vke_border border,
                    vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    struct text spec = {0};
    TRY(begin_gather("take", tensor, indices, &axis, border, &spec));
    text_format(&spec, ",...->");
    write_labels_but(&spec, tensor->rank, axis, "...");
    return run_written(&spec, 2, (vke_tensor *[]){tensor, indices}, result);
}

// Along the other axes the two must agree, or broadcast.
static vke_status check_alongside(const char *operation, const vke_tensor *tensor,
                                  const vke_tensor *indices, int free_axis)
{
    bool fits = tensor->rank == indices->rank;
    for (int axis = 0; fits && axis < tensor->rank; axis++)
        fits = axis == free_axis || tensor->shape[axis] == indices->shape[axis] ||
               tensor->shape[axis] == 1 || indices->shape[axis] == 1;
    return fits ? VKE_OK
                : fail(VKE_ERROR_SHAPE, "%s: indices of shape %s do not fit the shape %s",
                       operation, shape_text_of(indices).text, shape_text_of(tensor).text);
}

vke_status vke_take_along_axis(vke_tensor *tensor, vke_tensor *indices, int axis, vke_border border,
                               vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    REQUIRE(indices);
    struct text spec = {0};
    TRY(resolve_axis("take along an axis", tensor->rank, &axis));
    TRY(check_alongside("take along an axis", tensor, indices, axis));
    TRY(begin_gather("take along an axis", tensor, indices, &axis, border, &spec));
    text_format(&spec, ",");
    write_labels(&spec, tensor->rank, 0, "");
    text_format(&spec, "->");
    write_labels(&spec, tensor->rank, 0, "");
    return run_written(&spec, 2, (vke_tensor *[]){tensor, indices}, result);
}

static vke_status settle_size(vke_tensor *indices, int64_t *size)
{
    if (*size < VKE_SIZE_OF_INDICES)
        return fail(VKE_ERROR_ARGUMENT, "scatter: the size %" PRId64 " is negative", *size);
    double greatest = 0;
    if (*size == VKE_SIZE_OF_INDICES) {
        TRY(fetch_number("...->; max(a)", 1, &indices, &greatest));
        *size = (int64_t)fmin(fmax(greatest + 1, 0), 0x1p62);
    }
    return VKE_OK;
}

vke_status vke_scatter(vke_tensor *values, vke_tensor *indices, int axis, int64_t size,
                       vke_reduction reduction, bool drops, vke_tensor **result)
{
    BEGIN_OPERATION(values, result);
    const struct reduction *row = NULL;
    TRY(check_indices("scatter", indices));
    TRY(reduction_row("scatter", reduction, &row));
    TRY(check_operand_kind(row->name, values, row->kinds));
    int rank = values->rank > 0 ? values->rank : indices->rank;
    TRY(resolve_axis("scatter", rank, &axis));
    bool is_vector =
        indices->rank == 1 && values->rank > 0 && indices->shape[0] == values->shape[axis];
    if (!is_vector && values->rank > 0)
        TRY(check_alongside("scatter", values, indices, -1));
    TRY(settle_size(indices, &size));

    struct text spec = {0};
    write_labels(&spec, values->rank, 0, "");
    text_format(&spec, ",");
    write_labels(&spec, rank, is_vector ? ~((axis_set)1 << axis) : 0, "");
    text_format(&spec, "->");
    write_labels_but(&spec, rank, axis, drops ? "[k=@b|drop]" : "[k=@b]");
    text_format(&spec, "; k=%" PRId64 "; %s(a)", size, row->name);
    return run_written(&spec, 2, (vke_tensor *[]){values, indices}, result);
}
