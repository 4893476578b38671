// Builds the problem's tensors from terms and layouts.
#include "einsum/spec/binder.h"

#include "einsum/shape.h"
#include "runtime/numbers.h"

// As in NumPy: the ellipsis, then the labels that occur once, in order of their names.
static vke_status imply_output(struct binder *binder)
{
    const struct spec *spec = binder->spec;
    struct term *output = binder->output;
    int *occurrences = NULL;
    TRY(ARENA_NEW(binder->arena, occurrences, binder->names.count));
    TRY(ARENA_NEW(binder->arena, output->subscripts, binder->names.count + 1));
    for (const struct term *term = spec->inputs; term < spec->inputs + spec->input_count; term++)
        for (int index = 0; index < term->count; index++)
            if (term->subscripts[index].name >= 0)
                occurrences[labels_find(binder->names, term->subscripts[index].name)]++;
    output->subscripts[output->count++].name = NAME_ELLIPSIS;
    for (int label = 0; label < binder->names.count; label++)
        if (occurrences[label] == 1)
            output->subscripts[output->count++].name = binder->names.labels[label];
    return VKE_OK;
}

static vke_status check_output_labels(struct binder *binder)
{
    const struct term *output = binder->output;
    bool *seen = NULL;
    TRY(ARENA_NEW(binder->arena, seen, binder->names.count));
    for (int index = 0; index < output->count; index++) {
        int label = labels_find(binder->names, output->subscripts[index].name);
        if (label >= 0 && seen[label])
            return fail_at(VKE_ERROR_SPEC, subscript_span(&output->subscripts[index]),
                           "%s is in the output more than once",
                           describe_label(binder, label).text);
        if (label >= 0)
            seen[label] = true;
    }
    return VKE_OK;
}

static int64_t extent_of(const struct binder *binder, const struct subscript *subscript)
{
    if (subscript->name >= 0)
        return binder->extents[labels_find(binder->names, subscript->name)];
    int64_t extent = 1;
    for (int axis = 0; subscript->name == NAME_ELLIPSIS && axis < binder->ellipsis_rank; axis++)
        extent = saturating_product(extent, binder->extents[binder->names.count + axis]);
    return extent;
}

static vke_status find_result_shape(struct binder *binder, struct layout *result)
{
    const struct term *output = binder->output;
    int64_t *shape = NULL, *strides = NULL;
    TRY(ARENA_NEW(binder->arena, shape, output->count + binder->ellipsis_rank));
    TRY(ARENA_NEW(binder->arena, strides, output->count + binder->ellipsis_rank));
    int rank = 0;
    for (int index = 0; index < output->count; index += 1 + output->subscripts[index].group_size) {
        const struct subscript *subscript = &output->subscripts[index];
        if (subscript->name == NAME_ELLIPSIS) {
            for (int axis = 0; axis < binder->ellipsis_rank; axis++)
                shape[rank++] = binder->extents[binder->names.count + axis];
            continue;
        }
        shape[rank] = extent_of(binder, subscript);
        for (int member = 1; member <= subscript->group_size; member++)
            shape[rank] = saturating_product(shape[rank], extent_of(binder, &subscript[member]));
        if (shape[rank++] == INT64_MAX && subscript->group_size > 0 &&
            (subscript->group_size > 1 || subscript[1].name == NAME_ELLIPSIS))
            return fail_at(VKE_ERROR_LIMIT, subscript_span(subscript),
                           "this group is beyond the limit of 2^63 - 1 for one axis");
    }
    shape_row_major_strides(rank, shape, strides);
    *result = (struct layout){.rank = rank, .shape = shape, .strides = strides};
    return VKE_OK;
}

// Lists the labels of a group, whose axis has this stride, and returns their count.
static int label_group(const struct binder *binder, const struct subscript *group, int64_t stride,
                       struct labelled_axis *axes)
{
    int count = 0;
    for (const struct subscript *member = group + 1; member <= group + group->group_size;
         member++) {
        if (member->name != NAME_ELLIPSIS)
            axes[count++].label = labels_find(binder->names, member->name);
        for (int axis = 0; member->name == NAME_ELLIPSIS && axis < binder->ellipsis_rank; axis++)
            axes[count++].label = binder->names.count + axis;
    }
    for (int index = count - 1; index >= 0; index--) {
        axes[index].stride = stride;
        stride = saturating_product(stride, binder->extents[axes[index].label]);
    }
    return count;
}

// `first_bracket` is the label of the axis of an input's first bracket.
static vke_status label_axes(struct binder *binder, const struct term *term,
                             const struct layout *layout, int first_bracket,
                             struct problem_tensor *tensor)
{
    struct labelled_axis *axes = NULL;
    int count = 0, axis = 0, brackets = 0;
    TRY(ARENA_NEW(binder->arena, axes, term->count + binder->ellipsis_rank));
    for (int index = 0; index < term->count; index += 1 + term->subscripts[index].group_size) {
        const struct subscript *subscript = &term->subscripts[index];
        if (subscript->name == NAME_ELLIPSIS) {
            int end = binder->names.count + binder->ellipsis_rank;
            for (int label = end - (layout->rank - term_named_rank(term, NULL)); label < end;
                 label++, axis++)
                axes[count++] = (struct labelled_axis){
                    label, layout->shape[axis] == 1 ? 0 : layout->strides[axis]};
            continue;
        }
        int64_t stride = layout->shape[axis] == 1 ? 0 : layout->strides[axis];
        axis++;
        if (subscript->name >= 0)
            axes[count++] =
                (struct labelled_axis){labels_find(binder->names, subscript->name), stride};
        if (subscript->name == NAME_BRACKET)
            axes[count++] = (struct labelled_axis){first_bracket + brackets++, stride};
        count += label_group(binder, subscript, stride, axes + count);
    }
    *tensor =
        (struct problem_tensor){layout->dtype, layout->misalignment, layout->overlap, count, axes};
    return VKE_OK;
}

static vke_status take_target(const struct layout *target, struct layout *result)
{
    if (!shapes_equal(target->rank, target->shape, result->rank, result->shape))
        return fail(VKE_ERROR_SHAPE,
                    "the result has shape %s, but the tensor to write into has shape %s",
                    shape_text(result->rank, result->shape).text,
                    shape_text(target->rank, target->shape).text);
    *result = *target;
    return VKE_OK;
}

// The formula gives `dtype`, which is cast if there is a target.
static vke_status settle_dtype(const struct layout *target, vke_dtype dtype, struct layout *result)
{
    if (target && dtype_facts[dtype].kind == KIND_COMPLEX &&
        dtype_facts[target->dtype].kind != KIND_COMPLEX)
        return fail(VKE_ERROR_DTYPE,
                    "a cast from %s to %s would drop the imaginary part: say real(a) or abs(a)",
                    dtype_facts[dtype].name, dtype_facts[target->dtype].name);
    result->dtype = target ? target->dtype : dtype;
    return VKE_OK;
}

// Leaves the result's formula in the problem.
static vke_status bind_result(struct binder *binder, const struct layout *target,
                              struct layout *layout, struct problem_tensor *result)
{
    vke_dtype dtype = VKE_F32, given = VKE_F32;
    binder->result = result;
    TRY(binder->spec->has_output ? check_output_labels(binder) : imply_output(binder));
    TRY(find_result_shape(binder, layout));
    if (target)
        TRY(take_target(target, layout));
    TRY(label_axes(binder, binder->output, layout, 0, result));
    TRY(bind_result_brackets(binder, result));
    TRY(bind_formula_labels(binder));
    TRY(bind_formula_types(binder, &dtype, &given));
    TRY(settle_dtype(target, given, layout));
    result->dtype = layout->dtype;
    TRY(bind_positions(binder));
    TRY(bind_literals(binder, dtype));
    TRY(bind_whole_numbers(binder, dtype));
    return result->bracket_count > 0 ? bind_scatter(binder) : VKE_OK;
}

static vke_status append_result(struct arena *arena, struct formula own, int result,
                                struct formula *all)
{
    for (int index = 0, first = all->count; index <= own.count; index++) {
        struct node node =
            index < own.count ? own.nodes[index]
                              : (struct node){NODE_RESULT, formula_root(&own)->type, .slot = result,
                                              .argument_count = 1, .arguments = {own.count - 1}};
        for (int place = 0; place < node.argument_count; place++)
            node.arguments[place] += first;
        TRY(ARENA_GROW(arena, all->nodes, all->count));
        all->nodes[all->count++] = node;
    }
    return VKE_OK;
}

// Each result means what it would in a spec of its own. The planner finds what they share.
static vke_status bind_results(struct binder *binder, struct bound_spec *bound)
{
    struct problem *problem = binder->problem;
    struct problem_tensor *results = NULL;
    struct formula all = {0};
    TRY(ARENA_NEW(binder->arena, results, problem->result_count));
    TRY(ARENA_NEW(binder->arena, bound->results, problem->result_count));
    TRY(ARENA_NEW(binder->arena, binder->is_used, problem->label_count));
    problem->results = results;
    for (int index = 0; index < problem->result_count; index++) {
        const struct layout *target =
            binder->request.targets ? &binder->request.targets[index] : NULL;
        binder->output = &binder->spec->outputs[index];
        problem->formula = binder->spec->formulas[index];
        if (target && binder->request.takes_target_dtype)
            binder->request.dtype = target->dtype;
        TRY(bind_result(binder, target, &bound->results[index], &results[index]));
        if (problem->result_count == 1)
            return VKE_OK;
        TRY(append_result(binder->arena, problem->formula, index, &all));
    }
    problem->formula = all;
    return VKE_OK;
}

vke_status spec_bind(struct arena *arena, struct spec *spec, const struct request *request,
                     struct bound_spec *bound)
{
    struct binder binder = {arena, spec, *request, .problem = &bound->problem,
                            .widenings = &bound->widenings};
    bound->widenings = (struct widenings){0};
    TRY(bind_extents(&binder));

    struct problem_tensor *operands = NULL;
    TRY(ARENA_NEW(arena, operands, spec->input_count));
    for (int operand = 0, label = binder.names.count + binder.ellipsis_rank;
         operand < spec->input_count; operand++) {
        TRY(label_axes(&binder, &spec->inputs[operand], &request->operands[operand], label,
                       &operands[operand]));
        label += spec->inputs[operand].bracket_count;
    }
    bound->problem = (struct problem){binder.label_count, spec->input_count, spec->output_count,
                                      binder.extents, operands};
    bound->names = binder.names;
    bound->vocabulary = spec->vocabulary;
    bound->has_integer_labels = spec->has_integer_labels;
    TRY(bind_operand_brackets(&binder, operands));
    TRY(bind_results(&binder, bound));
    return bind_bracket_positions(&binder);
}
