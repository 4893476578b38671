// NOLINTBEGIN(misc-no-recursion)
#include "einsum/shape.h"
#include "einsum/spec/bind.h"
#include "tests/support/evaluation.h"

#include <math.h>
#include <stdlib.h>

int64_t offset_in(const struct evaluation *evaluation, const struct problem_tensor *tensor)
{
    int64_t offset = 0;
    for (int axis = 0; axis < tensor->axis_count; axis++)
        offset += evaluation->coordinates[tensor->axes[axis].label] * tensor->axes[axis].stride;
    return offset;
}

static element read_operand(const struct evaluation *evaluation, const struct node *node,
                            int operand)
{
    return element_rounded((vke_dtype)node->type,
                           read_element(evaluation, operand, (vke_dtype)node->type));
}

static element apply(enum function_id function, const struct node *node, element x, element y)
{
    return reference_function(function, node->type, (element[NODE_MAX_ARGUMENTS]){x, y});
}

void move_to(struct evaluation *evaluation, struct label_set labels, int64_t index)
{
    for (int place = labels.count - 1; labels.labels && place >= 0; place--) {
        int64_t extent = evaluation->problem->extents[labels.labels[place]];
        evaluation->coordinates[labels.labels[place]] = index % extent;
        index /= extent;
    }
}

static element neutral_of(const struct node *node)
{
    long double neutral = node->reduction == REDUCTION_PROD;
    if (node->reduction == REDUCTION_ANY || node->reduction == REDUCTION_ALL)
        return node->reduction == REDUCTION_ALL;
    enum function_id combine = reductions[node->reduction].combine;
    long double highest = node->type == TYPE_I32   ? INT32_MAX
                          : node->type == TYPE_I64 ? (long double)INT64_MAX
                                                   : INFINITY;
    if (combine == FUNCTION_MINIMUM || combine == FUNCTION_NAN_MINIMUM)
        return highest;
    return combine == FUNCTION_MAXIMUM || combine == FUNCTION_NAN_MAXIMUM ? -highest - 1 : neutral;
}

static element position_of_best(const element *values, int64_t count, bool seeks_maximum)
{
    int64_t best = 0;
    for (int64_t index = 1; index < count && !isnan(creall(values[best])); index++) {
        long double value = creall(values[index]);
        if (isnan(value) ||
            (seeks_maximum ? value > creall(values[best]) : value < creall(values[best])))
            best = index;
    }
    return best;
}

// The logsumexp of the values, or the softmax among them of `own`.
static element fold_exponentials(const element *values, int64_t count, const element *own)
{
    long double peak = -INFINITY, sum = 0;
    for (int64_t index = 0; index < count; index++)
        peak = fmaxl(peak, creall(values[index]));
    for (int64_t index = 0; index < count; index++)
        sum += creall(values[index]) == peak ? 1 : expl(creall(values[index]) - peak);
    return own ? expl(creall(*own) - peak) / sum : peak + logl(sum);
}

// The logsoftmax among the values of `own`. The first of the greatest is left out of the sum.
static long double log_share(const element *values, int64_t count, long double own)
{
    int64_t first = (int64_t)creall(position_of_best(values, count, true));
    long double peak = creall(values[first]), rest = 0;
    for (int64_t index = 0; index < count; index++)
        if (index != first)
            rest += creall(values[index]) == peak ? 1 : expl(creall(values[index]) - peak);
    return own - peak - log1pl(rest);
}

static long double sum_of_squares(const element *values, int64_t count, element centre)
{
    long double sum = 0;
    for (int64_t index = 0; index < count; index++) {
        element offset = values[index] - centre;
        sum += creall(offset) * creall(offset) + cimagl(offset) * cimagl(offset);
    }
    return sum;
}

static long double variance(const element *values, int64_t count)
{
    element sum = 0;
    for (int64_t index = 0; index < count; index++)
        sum += values[index];
    return sum_of_squares(values, count, sum / count) / count;
}

element reference_fold(struct evaluation *evaluation, const struct node *node,
                       const element *values, int64_t count)
{
    const struct reduction *row = &reductions[node->reduction];
    if (row->form == FORM_RANKED)
        return position_of_best(values, count, node->reduction == REDUCTION_ARGMAX);
    if (row->form == FORM_SCALED)
        return fold_exponentials(values, count, NULL);
    if (row->form == FORM_NORMALISED) {
        element own = evaluate(evaluation, &evaluation->problem->formula.nodes[node->arguments[0]]);
        return node->reduction == REDUCTION_SOFTMAX ? fold_exponentials(values, count, &own)
                                                    : log_share(values, count, creall(own));
    }
    if (row->form == FORM_SQUARED)
        return sqrtl(sum_of_squares(values, count, 0));
    if (row->form == FORM_CENTRED)
        return node->reduction == REDUCTION_VAR ? variance(values, count)
                                                : sqrtl(variance(values, count));
    element total = neutral_of(node);
    int64_t counted = count;
    for (int64_t index = 0; index < count; index++) {
        element value = row->enter ? apply(row->enter, node, values[index], 0) : values[index];
        counted -= row->enter && element_is_nan(values[index]);
        total = index == 0 && !row->changes_lone_element ? value
                                                         : apply(row->combine, node, total, value);
    }
    return row->form == FORM_AVERAGED ? apply(FUNCTION_DIVIDE, node, total, counted) : total;
}

static element reduce(struct evaluation *evaluation, const struct node *node)
{
    int64_t count = (int64_t)labels_size(node->folded, evaluation->problem->extents);
    element *values = calloc((size_t)count + 1, sizeof *values);
    int64_t *outer = calloc((size_t)node->folded.count + 1, sizeof *outer);
    if (!values || !outer)
        abort();
    for (int place = 0; place < node->folded.count; place++)
        outer[place] = evaluation->coordinates[node->folded.labels[place]];
    for (int64_t index = 0; index < count; index++) {
        move_to(evaluation, node->folded, index);
        values[index] =
            evaluate(evaluation, &evaluation->problem->formula.nodes[node->arguments[0]]);
    }
    for (int place = 0; place < node->folded.count; place++)
        evaluation->coordinates[node->folded.labels[place]] = outer[place];
    element result = reference_fold(evaluation, node, values, count);
    free(values);
    free(outer);
    return result;
}

element evaluate(struct evaluation *evaluation, const struct node *node)
{
    if (node->kind == NODE_SCATTER ||
        (node->kind == NODE_REDUCTION && reductions[node->reduction].order != ORDER_NONE))
        return evaluate_place(evaluation, node);
    if (node->kind == NODE_REDUCTION)
        return reduce(evaluation, node);
    element arguments[NODE_MAX_ARGUMENTS] = {0}, result = node->function != FUNCTION_ADD;
    for (int place = 0; place < node->argument_count; place++)
        arguments[place] =
            evaluate(evaluation, &evaluation->problem->formula.nodes[node->arguments[place]]);
    switch (node->kind) {
    case NODE_OPERAND:
        return read_operand(evaluation, node, node->slot);
    case NODE_CONSTANT:
        if (node->type == TYPE_I64 || node->type == TYPE_WHOLE)
            return node->number.whole;
        return element_rounded((vke_dtype)node->type, node->number.real);
    case NODE_INDEX:
        return offset_in(evaluation, &evaluation->problem->positions[node->slot]);
    case NODE_RANDOM:
        return reference_random(node,
                                offset_in(evaluation, &evaluation->problem->positions[node->slot]));
    case NODE_ALL_OPERANDS:
        for (int operand = 0, count = 0; operand < evaluation->problem->operand_count; operand++) {
            if (evaluation->problem->operands[operand].is_index)
                continue;
            element own = read_operand(evaluation, node, operand);
            result = count++ == 0 ? own : apply(node->function, node, result, own);
        }
        return result;
    case NODE_WHOLE_POWER:
        for (int64_t done = 0; done < llabs(node->number.whole); done++)
            result =
                done == 0 ? arguments[0] : apply(FUNCTION_MULTIPLY, node, result, arguments[0]);
        return node->number.whole < 0 ? apply(FUNCTION_DIVIDE, node, 1, result) : result;
    default:
        return reference_function(node->function, node->type, arguments);
    }
}

static vke_status bind_row_major(struct arena *arena, const char *spec, int count,
                                 vke_tensor *const operands[], vke_dtype dtype,
                                 struct bound_spec *bound)
{
    struct spec parsed;
    struct layout *layouts = NULL;
    TRY(spec_parse(arena, spec, count, &parsed));
    TRY(ARENA_NEW(arena, layouts, count));
    for (int index = 0; index < count; index++) {
        const vke_tensor *operand = operands[index];
        int64_t *strides = NULL;
        TRY(ARENA_NEW(arena, strides, VKE_MAX_RANK));
        shape_row_major_strides(vke_tensor_rank(operand), vke_tensor_shape(operand), strides);
        layouts[index] = (struct layout){vke_tensor_dtype(operand), vke_tensor_rank(operand),
                                         vke_tensor_shape(operand), strides};
    }
    return spec_bind(arena, &parsed, &(struct request){layouts, .dtype = dtype}, bound);
}

static element *evaluate_all(struct arena *arena, const struct bound_spec *bound, int count,
                             vke_tensor *const operands[])
{
    const struct problem *problem = &bound->problem;
    struct evaluation evaluation = {problem, arena};
    MUST(ARENA_NEW(arena, evaluation.operands, count));
    for (int index = 0; index < count; index++)
        evaluation.operands[index] = tensor_elements(operands[index]);
    MUST(ARENA_NEW(arena, evaluation.coordinates, problem->label_count));

    int *output = NULL;
    MUST(ARENA_NEW(arena, output, problem->results->axis_count));
    for (int axis = 0; axis < problem->results->axis_count; axis++)
        output[axis] = problem->results->axes[axis].label;
    int64_t size = shape_size(bound->results->rank, bound->results->shape);
    element *result = calloc((size_t)size + 1, sizeof *result);
    for (int64_t index = 0; result && index < size; index++) {
        move_to(&evaluation, (struct label_set){output, problem->results->axis_count}, index);
        result[index] = evaluate(&evaluation, formula_root(&problem->formula));
    }
    for (int index = 0; index < count; index++)
        free(evaluation.operands[index]);
    forget_places(&evaluation);
    return result;
}

element *reference_einsum(const char *spec, int count, vke_tensor *const operands[])
{
    struct arena arena = {0};
    struct bound_spec bound = {0};
    vke_status status = bind_row_major(&arena, spec, count, operands, VKE_F32, &bound);
    MUST(status);
    element *result = status == VKE_OK ? evaluate_all(&arena, &bound, count, operands) : NULL;
    arena_free(&arena);
    return result;
}

vke_status reference_tensor(const char *spec, int count, vke_tensor *const operands[],
                            vke_dtype dtype, vke_tensor **result)
{
    struct arena arena = {0};
    struct bound_spec bound = {0};
    vke_status status = bind_row_major(&arena, spec, count, operands, dtype, &bound);
    if (status == VKE_OK) {
        struct shape shape = {bound.results->rank};
        for (int axis = 0; axis < shape.rank; axis++)
            shape.extents[axis] = bound.results->shape[axis];
        element *values = evaluate_all(&arena, &bound, count, operands);
        *result = tensor_of(bound.results->dtype, shape, values);
        free(values);
    }
    arena_free(&arena);
    return status;
}

static bool part_matches(long double actual, long double expected, long double allowed)
{
    if (!isfinite(expected))
        return isnan(expected) ? isnan(actual) : actual == expected;
    return fabsl(actual - expected) <= allowed;
}

bool element_matches(element actual, element expected, double tolerance)
{
    long double allowed = tolerance * (isfinite(cabsl(expected)) ? fmaxl(1, cabsl(expected)) : 1);
    return part_matches(creall(actual), creall(expected), allowed) &&
           part_matches(cimagl(actual), cimagl(expected), allowed);
}

void expect_elements(const char *what, const vke_tensor *tensor, const element *expected,
                     double tolerance)
{
    element *actual = tensor_elements(tensor);
    vke_dtype dtype = vke_tensor_dtype(tensor);
    int64_t index = 0, size = vke_tensor_size(tensor);
    while (index < size &&
           element_matches(actual[index], element_rounded(dtype, expected[index]), tolerance))
        index++;
    if (index < size)
        cr_expect_fail("%s in %s, of shape %s: element %lld is %.17Lg%+Lgi, not %.17Lg%+Lgi", what,
                       vke_dtype_name(dtype),
                       shape_text(vke_tensor_rank(tensor), vke_tensor_shape(tensor)).text,
                       (long long)index, creall(actual[index]), cimagl(actual[index]),
                       creall(expected[index]), cimagl(expected[index]));
    free(actual);
}

void expect_named_like_reference(const char *what, const char *spec, int count,
                                 vke_tensor *const operands[], double tolerance)
{
    vke_tensor *result = NULL;
    cr_assert(vke_einsum(spec, count, operands, &result) == VKE_OK, "%s: %s", what,
              vke_last_error());
    element *expected = reference_einsum(spec, count, operands);
    expect_elements(what, result, expected, tolerance);
    free(expected);
    vke_tensor_release(result);
}

void expect_like_reference(const char *spec, int count, vke_tensor *const operands[],
                           double tolerance)
{
    expect_named_like_reference(spec, spec, count, operands, tolerance);
}
// NOLINTEND(misc-no-recursion)
