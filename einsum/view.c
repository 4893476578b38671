// vke_einsum_view(): answering a spec that only rearranges with strides instead of work.
#include "einsum/request.h"
#include "einsum/shape.h"
#include "runtime/numbers.h"

static int64_t stride_in(const struct problem_tensor *tensor, int label)
{
    int64_t stride = 0;
    for (const struct labelled_axis *axis = tensor->axes; axis < tensor->axes + tensor->axis_count;
         axis++) {
        const struct bracket *bracket = problem_bracket_of(tensor, axis->label);
        stride += axis->label == label ? axis->stride : 0;
        for (int index = 0; bracket && index < bracket->factor_count; index++)
            if (bracket->factors[index].label == label)
                stride += bracket->factors[index].stride * axis->stride;
    }
    return stride;
}

static int64_t offset_in(const struct problem_tensor *tensor)
{
    int64_t offset = 0;
    for (int number = 0; number < tensor->bracket_count; number++)
        offset +=
            tensor->brackets[number].constant * stride_in(tensor, tensor->brackets[number].label);
    return offset;
}

// Each axis of the result is made of the next of its labels, which must be contiguous in the
// operand.
static bool find_strides(const struct bound_spec *bound, int64_t *strides)
{
    const struct problem *problem = &bound->problem;
    int next = problem->results->axis_count - 1;
    for (int axis = bound->results->rank - 1; axis >= 0; axis--) {
        strides[axis] = 0;
        for (int64_t covered = 1; covered < bound->results->shape[axis]; next--) {
            int label = problem->results->axes[next].label;
            int64_t stride =
                problem->extents[label] > 1 ? stride_in(&problem->operands[0], label) : 0;
            if (covered == 1)
                strides[axis] = stride;
            else if (problem->extents[label] > 1 &&
                     stride != saturating_product(strides[axis], covered))
                return false;
            covered *= problem->extents[label];
        }
    }
    return true;
}

static vke_status try_view(struct arena *arena, const char *spec, vke_tensor *operand,
                           vke_tensor **view)
{
    struct bound_spec bound;
    int64_t strides[VKE_MAX_RANK];
    vke_plan_params request = request_of(spec, 1);
    TRY(request_bind(arena, &request, &operand, (struct destination){1}, &bound));
    TRY(shape_check(bound.results->rank, bound.results->shape));
    if (!problem_only_rearranges(&bound.problem) ||
        shape_size(bound.results->rank, bound.results->shape) == 0 ||
        !find_strides(&bound, strides))
        return VKE_OK;
    return vke_tensor_view(operand, bound.results->rank, bound.results->shape, strides,
                           offset_in(bound.problem.operands), view);
}

vke_status vke_einsum_view(const char *spec, vke_tensor *operand, vke_tensor **result)
{
    REQUIRE(result);
    *result = NULL;
    REQUIRE(spec);
    REQUIRE(operand);
    struct arena arena = {0};
    vke_status status = try_view(&arena, spec, operand, result);
    arena_free(&arena);
    return status != VKE_OK || *result ? status : vke_einsum(spec, 1, &operand, result);
}
