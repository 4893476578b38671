// vke_einsum_view(): answering a spec that only rearranges with strides instead of work.
#include "einsum/request.h"
#include "einsum/shape.h"
#include "runtime/numbers.h"

static int64_t stride_in(const struct problem_tensor *tensor, int label)
{
    int64_t stride = 0;
    for (int index = 0; index < tensor->axis_count; index++)
        stride += tensor->axes[index].label == label ? tensor->axes[index].stride : 0;
    return stride;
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
            int64_t stride = stride_in(&problem->operands[0], label);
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
    return vke_tensor_view(operand, bound.results->rank, bound.results->shape, strides, 0, view);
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
