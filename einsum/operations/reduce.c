// Reductions over any set of axes.
#include "einsum/operations/scalar.h"
#include "einsum/operations/writing.h"
#include "shaders/functions.h"

#include <inttypes.h>
#include <math.h>

// What follows the input's subscripts.
static void write_reduction(struct text *spec, const struct reduction *row, int rank,
                            axis_set folded, bool keep_axes)
{
    text_format(spec, "->");
    write_labels(spec, rank, folded, keep_axes ? ". " : "");
    text_format(spec, "; %s(a)", row->name);
}

static vke_status check_positions(const char *name, const vke_tensor *tensor, axis_set folded)
{
    int64_t extents[VKE_MAX_RANK];
    for (int axis = 0; axis < vke_tensor_rank(tensor); axis++) {
        extents[axis] = axes_contain(folded, axis) ? vke_tensor_shape(tensor)[axis] : 1;
        if (extents[axis] == 0)
            return fail(VKE_ERROR_SHAPE, "%s has no answer, as axis %d of the shape %s is empty",
                        name, axis, shape_text_of(tensor).text);
    }
    int64_t count = shape_size(vke_tensor_rank(tensor), extents);
    if (count > UINT32_MAX)
        return fail(VKE_ERROR_LIMIT, "%s over %" PRId64 " elements is beyond the limit of 2^32 - 1",
                    name, count);
    return VKE_OK;
}

// The axes that stay, and then the folded ones as one.
static vke_status join_folded_axes(vke_tensor *tensor, axis_set folded, vke_tensor **joined)
{
    int rank = vke_tensor_rank(tensor);
    struct text spec = {0};
    write_labels(&spec, rank, 0, "");
    text_format(&spec, "->");
    write_labels(&spec, rank, folded, "");
    text_format(&spec, folded ? "(" : ".");
    write_labels(&spec, rank, ~folded, "");
    text_format(&spec, "%s", folded ? ")" : "");
    vke_status status = text_status(&spec);
    if (status == VKE_OK)
        status = without_position(vke_einsum_view(spec.data, tensor, joined));
    text_free(&spec);
    return status;
}

// A spec's argmax and argmin fold exactly one label.
static vke_status find_positions(const struct reduction *row, vke_tensor *tensor, axis_set folded,
                                 bool keep_axes, vke_tensor **result)
{
    vke_tensor *joined = NULL;
    TRY(check_positions(row->name, tensor, folded));
    TRY(join_folded_axes(tensor, folded, &joined));
    struct text spec = {0};
    write_labels(&spec, vke_tensor_rank(tensor), folded, "");
    text_format(&spec, "p");
    write_reduction(&spec, row, vke_tensor_rank(tensor), folded, keep_axes);
    vke_status status = run_written(&spec, 1, &joined, result);
    vke_tensor_release(joined);
    return status;
}

static vke_status normalise(vke_tensor *tensor, axis_set folded, vke_tensor **result)
{
    // Over no axes, each element is alone with its own maximum.
    if (!folded)
        return without_position(vke_einsum("...->...; exp(a - a)", 1, &tensor, result));
    int rank = vke_tensor_rank(tensor);
    struct text spec = {0};
    write_labels(&spec, rank, 0, "");
    text_format(&spec, "->");
    write_labels(&spec, rank, 0, "");
    text_format(&spec, "; softmax[");
    write_labels(&spec, rank, ~folded, "");
    text_format(&spec, "](a)");
    return run_written(&spec, 1, &tensor, result);
}

// Has a variance or a deviation divide by the count less the correction.
static void write_correction(struct text *spec, enum reduction_id reduction,
                             const vke_tensor *tensor, axis_set folded, double correction)
{
    double count = 1;
    for (int axis = 0; axis < vke_tensor_rank(tensor); axis++)
        count *= axes_contain(folded, axis) ? (double)vke_tensor_shape(tensor)[axis] : 1;
    double share = fmax(count - correction, 0) / count;
    text_format(spec, " / %s",
                literal_of_real(reduction == REDUCTION_STD ? sqrt(share) : share).text);
}

static vke_status reduce_corrected(enum reduction_id reduction, vke_tensor *tensor, int axis_count,
                                   const int *axes, bool keep_axes, double correction,
                                   vke_tensor **result)
{
    const struct reduction *row = &reductions[reduction];
    if (result)
        *result = NULL;
    if (!result || !tensor)
        return fail(VKE_ERROR_ARGUMENT, "vke_%s: `%s` is null", row->name,
                    result ? "tensor" : "result");
    int rank = vke_tensor_rank(tensor);
    axis_set folded = 0;
    TRY(check_operand_kind(row->name, tensor, row->kinds));
    TRY(resolve_axes(row->name, rank, axis_count, axes, &folded));
    if (!isfinite(correction))
        return fail(VKE_ERROR_ARGUMENT, "%s: the correction must be finite", row->name);
    if (row->form == FORM_RANKED)
        return find_positions(row, tensor, folded, keep_axes, result);
    if (row->form == FORM_NORMALISED)
        return normalise(tensor, folded, result);
    // Over no axes a variance is 0, which only a divisor of 0 changes.
    if (!folded && correction >= 1)
        return without_position(vke_einsum("...->...; var(a * nan)", 1, &tensor, result));
    struct text spec = {0};
    write_labels(&spec, rank, 0, "");
    write_reduction(&spec, row, rank, folded, keep_axes);
    if (correction != 0 && folded)
        write_correction(&spec, reduction, tensor, folded, correction);
    return run_written(&spec, 1, &tensor, result);
}

static vke_status reduce(enum reduction_id reduction, vke_tensor *tensor, int axis_count,
                         const int *axes, bool keep_axes, vke_tensor **result)
{
    return reduce_corrected(reduction, tensor, axis_count, axes, keep_axes, 0, result);
}

vke_status vke_sum(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                   vke_tensor **result)
{
    return reduce(REDUCTION_SUM, tensor, axis_count, axes, keep_axes, result);
}

vke_status vke_prod(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                    vke_tensor **result)
{
    return reduce(REDUCTION_PROD, tensor, axis_count, axes, keep_axes, result);
}

vke_status vke_mean(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                    vke_tensor **result)
{
    return reduce(REDUCTION_MEAN, tensor, axis_count, axes, keep_axes, result);
}

vke_status vke_norm(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                    vke_tensor **result)
{
    return reduce(REDUCTION_NORM, tensor, axis_count, axes, keep_axes, result);
}

vke_status vke_var(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                   double correction, vke_tensor **result)
{
    return reduce_corrected(REDUCTION_VAR, tensor, axis_count, axes, keep_axes, correction, result);
}

vke_status vke_std(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                   double correction, vke_tensor **result)
{
    return reduce_corrected(REDUCTION_STD, tensor, axis_count, axes, keep_axes, correction, result);
}

vke_status vke_any(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                   vke_tensor **result)
{
    return reduce(REDUCTION_ANY, tensor, axis_count, axes, keep_axes, result);
}

vke_status vke_all(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                   vke_tensor **result)
{
    return reduce(REDUCTION_ALL, tensor, axis_count, axes, keep_axes, result);
}

vke_status vke_max(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                   vke_tensor **result)
{
    return reduce(REDUCTION_MAX, tensor, axis_count, axes, keep_axes, result);
}

vke_status vke_min(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                   vke_tensor **result)
{
    return reduce(REDUCTION_MIN, tensor, axis_count, axes, keep_axes, result);
}

vke_status vke_nanmax(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                      vke_tensor **result)
{
    return reduce(REDUCTION_NANMAX, tensor, axis_count, axes, keep_axes, result);
}

vke_status vke_nanmin(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                      vke_tensor **result)
{
    return reduce(REDUCTION_NANMIN, tensor, axis_count, axes, keep_axes, result);
}

vke_status vke_argmax(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                      vke_tensor **result)
{
    return reduce(REDUCTION_ARGMAX, tensor, axis_count, axes, keep_axes, result);
}

vke_status vke_argmin(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                      vke_tensor **result)
{
    return reduce(REDUCTION_ARGMIN, tensor, axis_count, axes, keep_axes, result);
}

vke_status vke_softmax(vke_tensor *tensor, int axis_count, const int *axes, vke_tensor **result)
{
    return reduce(REDUCTION_SOFTMAX, tensor, axis_count, axes, true, result);
}
