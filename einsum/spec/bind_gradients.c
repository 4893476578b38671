// A gradient is labelled as its operand is, and the cotangent as the value is. So binding the spec
// again, from the gradients' layouts into the cotangent's, gives the axes of them all.
#include "einsum/spec/bind_gradients.h"

#include "einsum/shape.h"
#include "planner/gradient/slices.h"
#include "planner/slicing/slicing.h"

static vke_status check_value(const struct bound_spec *bound)
{
    const struct node *root = formula_root(&bound->problem.formula);
    if (dtype_facts[bound->results[0].dtype].kind == KIND_INTEGER)
        return fail_at(VKE_ERROR_DTYPE, root->span, "%s gives positions, which have no gradient",
                       reductions[root->reduction].name);
    return VKE_OK;
}

static vke_status check_cotangent(const struct layout *cotangent, const struct layout *value)
{
    if (!cotangent && value->rank > 0)
        return fail(VKE_ERROR_SHAPE,
                    "the value has shape %s, so its gradient needs a cotangent of that shape",
                    shape_text(value->rank, value->shape).text);
    if (!cotangent)
        return VKE_OK;
    if (!shapes_equal(cotangent->rank, cotangent->shape, value->rank, value->shape))
        return fail(VKE_ERROR_SHAPE, "the value has shape %s, but the cotangent has shape %s",
                    shape_text(value->rank, value->shape).text,
                    shape_text(cotangent->rank, cotangent->shape).text);
    if (dtype_facts[cotangent->dtype].kind == KIND_COMPLEX &&
        dtype_facts[value->dtype].kind != KIND_COMPLEX)
        return fail(VKE_ERROR_DTYPE, "the value is %s, so its cotangent must be real, but is %s",
                    dtype_facts[value->dtype].name, dtype_facts[cotangent->dtype].name);
    return VKE_OK;
}

static vke_status make_row_major(struct arena *arena, const struct layout *operand,
                                 struct layout *layout)
{
    int64_t *strides = NULL;
    TRY(ARENA_NEW(arena, strides, operand->rank));
    shape_row_major_strides(operand->rank, operand->shape, strides);
    *layout = (struct layout){operand->dtype, operand->rank, operand->shape, strides};
    return VKE_OK;
}

// A view that repeats an element has a gradient for each repeat.
static vke_status keep_repeats_apart(struct arena *arena, const struct problem_tensor *dense,
                                     struct problem_tensor *operand)
{
    struct labelled_axis *axes = NULL;
    TRY(ARENA_COPY(arena, axes, operand->axes, operand->axis_count));
    for (int index = 0; index < operand->axis_count; index++)
        axes[index].is_distinct = axes[index].stride == 0 && dense->axes[index].stride != 0;
    operand->axes = axes;
    return VKE_OK;
}

// A result lists each label once, so a diagonal becomes one axis, and a broadcast one goes.
static vke_status make_result(struct arena *arena, const struct problem_tensor *dense,
                              struct problem_tensor *result)
{
    struct labelled_axis *axes = NULL;
    int count = 0;
    TRY(ARENA_NEW(arena, axes, dense->axis_count));
    for (const struct labelled_axis *axis = dense->axes; axis < dense->axes + dense->axis_count;
         axis++) {
        int place = 0;
        while (place < count && axes[place].label != axis->label)
            place++;
        count += place == count && axis->stride != 0;
        axes[place].label = axis->label;
        if (__builtin_add_overflow(axes[place].stride, axis->stride, &axes[place].stride))
            axes[place].stride = INT64_MAX;
    }
    *result = (struct problem_tensor){dense->dtype, .axis_count = count, .axes = axes};
    return VKE_OK;
}

static vke_status add_tensors(struct arena *arena, const struct gradient_request *request,
                              const struct layout *layouts, const struct problem *dense,
                              struct bound_spec *bound)
{
    struct problem *problem = &bound->problem;
    struct problem_tensor *operands = NULL, *results = NULL;
    struct layout value = bound->results[0];
    int count = problem->operand_count, *gradient_of = NULL;
    TRY(ARENA_COPY(arena, operands, problem->operands, count));
    TRY(ARENA_NEW(arena, results, count + 2));
    TRY(ARENA_NEW(arena, bound->results, count + 2));
    TRY(ARENA_NEW(arena, gradient_of, count + 1));
    results[0] = problem->results[0];
    bound->results[0] = value;
    for (int operand = 0; operand < count; operand++) {
        if (!request->wanted[operand])
            continue;
        TRY(keep_repeats_apart(arena, &dense->operands[operand], &operands[operand]));
        TRY(make_result(arena, &dense->operands[operand], &results[problem->result_count]));
        gradient_of[problem->result_count - 1] = operand;
        bound->results[problem->result_count++] = layouts[operand];
    }
    if (request->cotangent) {
        const struct problem_tensor *target = dense->results;
        operands[problem->operand_count++] =
            (struct problem_tensor){request->cotangent->dtype, target->misalignment, OVERLAP_NONE,
                                    target->axis_count, target->axes};
    }
    problem->operands = operands;
    problem->results = results;
    problem->gradient_of = gradient_of;
    problem->has_cotangent = request->cotangent != NULL;
    problem->gives_ties = gradient_weighs_slices(problem) &&
                          formula_root(&problem->formula)->reduction != REDUCTION_LOGSUMEXP;
    if (problem->gives_ties) {
        results[problem->result_count].dtype = dtype_facts[value.dtype].compute;
        bound->results[problem->result_count++].dtype = dtype_facts[value.dtype].compute;
    }
    return VKE_OK;
}

vke_status spec_bind_gradients(struct arena *arena, struct spec *twin,
                               struct gradient_request request, struct bound_spec *bound)
{
    const struct layout *value = &bound->results[0];
    if (request.assumes_cotangent && value->rank > 0)
        request.cotangent = value;
    TRY(check_value(bound));
    TRY(check_cotangent(request.cotangent, value));

    struct layout *layouts = NULL, target = request.cotangent ? *request.cotangent : *value;
    struct bound_spec dense;
    TRY(ARENA_NEW(arena, layouts, twin->input_count));
    for (int operand = 0; operand < twin->input_count; operand++)
        TRY(make_row_major(arena, &request.operands[operand], &layouts[operand]));
    target.dtype = value->dtype;
    TRY(spec_bind(arena, twin, &(struct request){layouts, &target}, &dense));
    TRY(add_tensors(arena, &request, layouts, &dense.problem, bound));
    return slicing_find_whole(arena, &bound->problem, false, &bound->problem.stays_whole);
}
