// Scans, differences and sorting along one axis.
#include "einsum/operations/brackets.h"
#include "einsum/tensor.h"
#include "runtime/numbers.h"

#include <inttypes.h>

// `name` is that of a scan or a sort in a formula.
static vke_status run_along(const char *name, vke_tensor *tensor, int axis, vke_tensor **result)
{
    TRY(resolve_axis(name, tensor->rank, &axis));
    struct text spec = {0};
    write_labels_but(&spec, tensor->rank, axis, "i");
    text_format(&spec, "->");
    write_labels_but(&spec, tensor->rank, axis, "i");
    text_format(&spec, "; %s[i](a)", name);
    return run_written(&spec, 1, &tensor, result);
}

vke_status vke_cumsum(vke_tensor *tensor, int axis, vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    return run_along("cumsum", tensor, axis, result);
}

vke_status vke_cumprod(vke_tensor *tensor, int axis, vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    return run_along("cumprod", tensor, axis, result);
}

// Replaces `*tensor`, whose axis is not empty.
static vke_status difference(int axis, vke_tensor **tensor)
{
    vke_tensor *source = *tensor;
    struct text spec = {0};
    write_labels_but(&spec, source->rank, axis, "[i+1]");
    text_format(&spec, ",");
    write_labels_but(&spec, source->rank, axis, "[i]");
    text_format(&spec, "->");
    write_labels_but(&spec, source->rank, axis, "i");
    text_format(&spec, "; i=%" PRId64 "; a - b", source->shape[axis] - 1);
    *tensor = NULL;
    vke_status status = run_written(&spec, 2, (vke_tensor *[]){source, source}, tensor);
    vke_tensor_release(source);
    return status;
}

vke_status vke_diff(vke_tensor *tensor, int axis, int order, vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    TRY(resolve_axis("diff", tensor->rank, &axis));
    if (order < 0)
        return fail(VKE_ERROR_ARGUMENT, "diff: the order %d is negative", order);
    int64_t passes = smaller(order, tensor->shape[axis]);
    if (passes == 0)
        return vke_cast(tensor, tensor->dtype, result);
    *result = vke_tensor_retain(tensor);
    for (; passes > 0; passes--)
        TRY(difference(axis, result));
    return VKE_OK;
}

// `formula` folds j into k, which is `count` long. The axis has been resolved.
static vke_status run_top(const char *formula, vke_tensor *tensor, int axis, int64_t count,
                          vke_tensor **result)
{
    struct text spec = {0};
    write_labels_but(&spec, tensor->rank, axis, "j");
    text_format(&spec, "->");
    write_labels_but(&spec, tensor->rank, axis, "k");
    text_format(&spec, "; k=%" PRId64 "; %s", count, formula);
    return run_written(&spec, 1, &tensor, result);
}

static vke_status check_order(const char *operation, const vke_tensor *tensor, int *axis)
{
    TRY(check_operand_kind(operation, tensor, KIND_REAL));
    return resolve_axis(operation, tensor->rank, axis);
}

vke_status vke_sort(vke_tensor *tensor, int axis, bool descends, vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    TRY(check_order("sort", tensor, &axis));
    return descends ? run_top("topk[j->k](a)", tensor, axis, tensor->shape[axis], result)
                    : run_along("sort", tensor, axis, result);
}

vke_status vke_argsort(vke_tensor *tensor, int axis, bool descends, vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    TRY(check_order("argsort", tensor, &axis));
    return descends ? run_top("argtopk[j->k](a)", tensor, axis, tensor->shape[axis], result)
                    : run_along("argsort", tensor, axis, result);
}

static vke_status find_first_sorted(vke_tensor *tensor, int axis, int64_t count,
                                    vke_tensor **positions)
{
    vke_tensor *order = NULL, *first = NULL;
    vke_status status = run_along("argsort", tensor, axis, &order);
    if (status == VKE_OK)
        status = vke_slice(order, axis, 0, count, 1, &first);
    if (status == VKE_OK)
        status = vke_cast(first, first->dtype, positions);
    vke_tensor_release(first);
    vke_tensor_release(order);
    return status;
}

// The order is turned round by negating. That would wrap for the least integer, which -1 - a does
// not, and leaves NaN the greatest, so only a whole sort can put that last.
static vke_status find_least(vke_tensor *tensor, int axis, int64_t count, vke_tensor **positions)
{
    if (dtype_facts[tensor->dtype].kind == KIND_INTEGER)
        return run_top("argtopk[j->k](-1 - a)", tensor, axis, count, positions);
    double has_nan = 0;
    TRY(fetch_number("...->; any(isnan(a))", 1, &tensor, &has_nan));
    return has_nan != 0 ? find_first_sorted(tensor, axis, count, positions)
                        : run_top("argtopk[j->k](-a)", tensor, axis, count, positions);
}

vke_status vke_top(vke_tensor *tensor, int axis, int64_t count, bool takes_least,
                   vke_tensor **values, vke_tensor **positions)
{
    if (positions)
        *positions = NULL;
    BEGIN_OPERATION(tensor, values);
    REQUIRE(positions);
    TRY(check_order("top", tensor, &axis));
    if (count < 0 || count > tensor->shape[axis])
        return fail(VKE_ERROR_ARGUMENT,
                    "top: cannot take %" PRId64 " of the %" PRId64 " elements along axis %d", count,
                    tensor->shape[axis], axis);
    TRY(takes_least ? find_least(tensor, axis, count, positions)
                    : run_top("argtopk[j->k](a)", tensor, axis, count, positions));
    // The positions are in range, and under a border they are not waited for to be checked.
    return tensor_keep_if(vke_take_along_axis(tensor, *positions, axis, VKE_BORDER_CLAMP, values),
                          positions);
}
