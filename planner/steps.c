// Makes a step of each stored value, and gives the value its place in scratch memory.
#include "planner/schedule.h"
#include "runtime/numbers.h"

#include <math.h>

// A sketch does not split a step of more multiply-adds than this into its many launches.
#define MAX_SKETCHED_WORK 1e13

struct builder {
    const struct graph *graph;
    int target; // the value that the step computes, or -1 for the result
    struct step step;
    struct node nodes[STEP_MAX_NODES];
    int node_values[STEP_MAX_NODES];
    int first_visible; // the body, the finish and the spread share no nodes
    const struct value *tensor_values[STEP_MAX_TENSORS];
};

static bool is_read(const struct builder *builder, int index)
{
    const struct value *value = &builder->graph->values[index];
    return value->node.kind == NODE_OPERAND || (value->is_stored && index != builder->target);
}

static bool is_fold(const struct value *value)
{
    return value->node.kind == NODE_REDUCTION;
}

static bool is_spread(const struct value *value)
{
    return value->is_spread;
}

// Among the values that the step computes for `index`, or -1.
// NOLINTNEXTLINE(misc-no-recursion): recursion in this file is bounded by STEP_MAX_NODES
static int find_value(const struct builder *builder, int index,
                      bool (*matches)(const struct value *value))
{
    const struct value *value = &builder->graph->values[index];
    const int *arguments = value->node.arguments;
    if (is_read(builder, index))
        return -1;
    int found = matches(value) ? index : -1;
    for (int place = 0; found < 0 && place < value->node.argument_count; place++)
        if (place == 0 || arguments[place] != arguments[place - 1])
            found = find_value(builder, arguments[place], matches);
    return found;
}

static int append_node(struct builder *builder, struct node node, int value)
{
    builder->nodes[builder->step.formula.count] = node;
    builder->node_values[builder->step.formula.count] = value;
    return builder->step.formula.count++;
}

// NOLINTNEXTLINE(misc-no-recursion)
static int add_node(struct builder *builder, int index)
{
    struct step *step = &builder->step;
    for (int earlier = builder->first_visible; earlier < step->formula.count; earlier++)
        if (builder->node_values[earlier] == index)
            return earlier;

    const struct value *value = &builder->graph->values[index];
    struct node node = value->node;
    if (is_read(builder, index)) {
        node = (struct node){.kind = NODE_OPERAND, .type = node.type, .slot = step->tensor_count++};
        builder->tensor_values[node.slot] = value;
        step->tensors[node.slot] = value->placement.tensor;
    }
    for (int place = 0; place < node.argument_count; place++)
        node.arguments[place] = add_node(builder, node.arguments[place]);
    return append_node(builder, node, index);
}

static vke_status add_axes(struct builder *builder, struct label_set labels, bool is_folded)
{
    struct step *step = &builder->step;
    // One is left free, for splitting.
    if (step->axis_count + labels.count >= STEP_MAX_AXES)
        return fail(VKE_ERROR_LIMIT, "a step would be beyond the limit of %d axes",
                    STEP_MAX_AXES - 1);
    for (int index = 0; index < labels.count; index++) {
        int label = labels.labels[index];
        struct step_axis *axis = &step->axes[step->axis_count++];
        *axis = (struct step_axis){builder->graph->problem->extents[label], .is_folded = is_folded};
        // Only the body varies along a folded label.
        for (int tensor = 1; tensor < step->tensor_count; tensor++)
            if (!is_folded || formula_body_tensors(&step->formula) >> tensor & 1)
                axis->strides[tensor] = value_stride(builder->tensor_values[tensor], label);
    }
    return VKE_OK;
}

// The formula and the inputs. Returns the labels that the step folds.
static struct label_set build_formula(struct builder *builder, int value)
{
    struct step *step = &builder->step;
    step->formula = (struct formula){builder->nodes, 0};
    step->tensor_count = 1;
    step->axis_count = builder->first_visible = 0;
    int fold = find_value(builder, value, is_fold), spread = find_value(builder, value, is_spread);
    if (fold >= 0)
        builder->first_visible = add_node(builder, fold);
    if (spread >= 0) {
        struct node node = {NODE_SPREAD, builder->graph->values[spread].node.type,
                            .argument_count = 1, .arguments = {add_node(builder, spread)}};
        builder->first_visible = append_node(builder, node, spread);
    }
    add_node(builder, value);
    return fold < 0 ? (struct label_set){0} : builder->graph->values[fold].node.folded;
}

static void set_output(struct step *step, struct placement placement, int kept_count)
{
    step->tensors[0] = placement.tensor;
    for (int index = 0; index < kept_count; index++)
        step->axes[index].strides[0] = placement.strides[index];
}

// Lays the step's output out densely in scratch memory.
static vke_status place_in_scratch(struct scheduler *scheduler, struct builder *builder,
                                   struct value *value, enum value_type type)
{
    int64_t *strides = NULL;
    TRY(ARENA_NEW(builder->graph->arena, strides, value->labels.count));
    int64_t size = layout_output(builder->graph, value, &builder->step, strides);
    value->placement = (struct placement){{type}, strides};
    TRY(scratch_take(&scheduler->scratch, size, &value->placement.tensor));
    set_output(&builder->step, value->placement, value->labels.count);
    return VKE_OK;
}

static void give_back_inputs(struct scheduler *scheduler, const struct builder *builder,
                             int tensor_count)
{
    for (int tensor = 1; tensor < tensor_count; tensor++) {
        const struct value *input = builder->tensor_values[tensor];
        bool is_repeat = false;
        for (int earlier = 1; earlier < tensor; earlier++)
            is_repeat |= builder->tensor_values[earlier] == input;
        if (input->is_stored && input->placement.tensor.storage != 0 &&
            input->last_reader == builder->target && !is_repeat)
            scratch_give_back(&scheduler->scratch, input->placement.tensor);
    }
}

// An input may share memory with the output only if each element is read by the invocation that
// then overwrites it.
static bool reads_what_it_writes(const struct builder *builder)
{
    const struct step *step = &builder->step;
    for (int tensor = 1; tensor < step->tensor_count; tensor++) {
        enum overlap overlap = builder->tensor_values[tensor]->overlap;
        bool is_in_step =
            overlap == OVERLAP_SAME_START &&
            type_facts[step->tensors[tensor].type].bytes == type_facts[step->tensors[0].type].bytes;
        for (int index = 0; index < step->axis_count; index++)
            is_in_step &= step->axes[index].strides[tensor] == step->axes[index].strides[0];
        if (overlap != OVERLAP_NONE && !is_in_step)
            return true;
    }
    return false;
}

static vke_status schedule_result(struct scheduler *scheduler, struct builder *builder)
{
    const struct value *result = &builder->graph->result;
    struct step *step = &builder->step;
    set_output(step, result->placement, result->labels.count);
    if (!reads_what_it_writes(builder))
        return schedule_thriftily(scheduler, step);

    struct value detour = *result;
    TRY(place_in_scratch(scheduler, builder, &detour, result->placement.tensor.type));
    TRY(schedule_step(scheduler, step));
    builder->nodes[0] = (struct node){.kind = NODE_OPERAND, .slot = 1};
    builder->tensor_values[1] = &detour;
    *step = (struct step){
        {builder->nodes, 1}, .tensor_count = 2, .tensors[1] = detour.placement.tensor};
    vke_status status = add_axes(builder, result->labels, false);
    builder->tensor_values[1] = NULL;
    TRY(status);
    set_output(step, result->placement, result->labels.count);
    return schedule_step(scheduler, step);
}

static bool fits_one_allocation(const struct scheduler *scheduler, const struct graph *graph,
                                const struct value *value)
{
    if (!value->placement.strides)
        return value_bytes(graph, value) <= (double)scheduler->scratch.max_block_bytes;
    double span = 1;
    for (int index = 0; index < value->labels.count; index++)
        span += fabs((double)value->placement.strides[index]) *
                (double)(graph->problem->extents[value->labels.labels[index]] - 1);
    return span * type_facts[value->placement.tensor.type].bytes <=
           (double)scheduler->scratch.max_block_bytes;
}

static bool can_sketch(const struct scheduler *scheduler, const struct builder *builder,
                       const struct value *output)
{
    bool fits = output->step_work <= MAX_SKETCHED_WORK &&
                fits_one_allocation(scheduler, builder->graph, output);
    for (int tensor = 1; tensor < builder->step.tensor_count; tensor++)
        fits &= fits_one_allocation(scheduler, builder->graph, builder->tensor_values[tensor]);
    return fits;
}

// A value whose step was left out of a sketch is given a place once a step reads it.
static vke_status place_unplaced_inputs(struct scheduler *scheduler, struct builder *builder)
{
    const struct graph *graph = builder->graph;
    for (int tensor = 1; tensor < builder->step.tensor_count; tensor++) {
        struct value *input = &graph->values[builder->tensor_values[tensor] - graph->values];
        if (input->is_stored && input->placement.tensor.storage == 0)
            TRY(scratch_take(&scheduler->scratch,
                             (int64_t)labels_size(input->labels, graph->problem->extents),
                             &input->placement.tensor));
        builder->step.tensors[tensor] = input->placement.tensor;
    }
    return VKE_OK;
}

static vke_status note_axes(struct plan *plan, const struct value *value, struct plan_axes *axes)
{
    TRY(ARENA_NEW(&plan->arena, axes->labels, value->labels.count));
    bool sorts = value->placement.strides && value->labels.count <= STEP_MAX_AXES;
    for (; axes->count < value->labels.count; axes->count++) {
        int label = value->labels.labels[axes->count], place = axes->count;
        for (; sorts && place > 0 &&
               magnitude(value_stride(value, axes->labels[place - 1])) <
                   magnitude(value_stride(value, label));
             place--)
            axes->labels[place] = axes->labels[place - 1];
        axes->labels[place] = label;
    }
    return VKE_OK;
}

// All but the output's axes and the number of launches, which are not known yet.
static vke_status note_step(struct plan *plan, const struct builder *builder,
                            struct label_set folded, struct plan_step *noted)
{
    const struct step *step = &builder->step;
    noted->tensor_count = step->tensor_count;
    noted->first_launch = plan->launch_count;
    TRY(ARENA_NEW(&plan->arena, noted->formula.nodes, step->formula.count));
    TRY(ARENA_NEW(&plan->arena, noted->tensors, step->tensor_count));
    for (struct formula *copy = &noted->formula; copy->count < step->formula.count; copy->count++) {
        copy->nodes[copy->count] = step->formula.nodes[copy->count];
        copy->nodes[copy->count].folded = (struct label_set){0};
    }
    if (formula_find_spread(&step->formula) >= 0)
        TRY(note_axes(plan, &(struct value){.labels = folded}, &noted->spread_over));
    for (int tensor = 1; tensor < step->tensor_count; tensor++)
        TRY(note_axes(plan, builder->tensor_values[tensor], &noted->tensors[tensor]));
    return VKE_OK;
}

static vke_status schedule_launches(struct scheduler *scheduler, struct builder *builder,
                                    struct value *output, struct label_set folded)
{
    TRY(place_unplaced_inputs(scheduler, builder));
    TRY(add_axes(builder, output->labels, false));
    if (formula_find_spread(&builder->step.formula) < 0)
        TRY(add_axes(builder, folded, true));
    else
        for (int index = 0; index < folded.count; index++)
            builder->step.axes[labels_find(output->labels, folded.labels[index])].is_folded = true;
    if (builder->target < 0)
        return schedule_result(scheduler, builder);
    TRY(place_in_scratch(scheduler, builder, output, output->node.type));
    return schedule_thriftily(scheduler, &builder->step);
}

// A step that is left out of a sketch still lays out its value, so that later steps are as they
// would be.
static vke_status lay_out_skipped(struct builder *builder, struct value *output)
{
    int64_t *strides = NULL, size = 1;
    TRY(ARENA_NEW(builder->graph->arena, strides, output->labels.count));
    if (output->labels.count < STEP_MAX_AXES) {
        TRY(add_axes(builder, output->labels, false));
        layout_output(builder->graph, output, &builder->step, strides);
    }
    for (int index = output->labels.count - 1; output->labels.count >= STEP_MAX_AXES && index >= 0;
         index--) {
        strides[index] = size;
        size = saturating_product(size,
                                  builder->graph->problem->extents[output->labels.labels[index]]);
    }
    output->placement = (struct placement){{output->node.type}, strides};
    return VKE_OK;
}

static vke_status schedule_target(struct scheduler *scheduler, struct builder *builder,
                                  struct value *output)
{
    struct plan *plan = scheduler->plan;
    struct plan_step *noted = &plan->steps[plan->step_count++];
    struct label_set folded =
        build_formula(builder, builder->target < 0 ? builder->graph->root : builder->target);
    TRY(note_step(plan, builder, folded, noted));
    if (!scheduler->is_sketch || can_sketch(scheduler, builder, output))
        TRY(schedule_launches(scheduler, builder, output, folded));
    else if (builder->target >= 0)
        TRY(lay_out_skipped(builder, output));
    if (builder->target >= 0)
        give_back_inputs(scheduler, builder, noted->tensor_count);
    noted->launch_count = plan->launch_count - noted->first_launch;
    noted->multiply_adds = output->step_work;
    return note_axes(plan, output, &noted->tensors[0]);
}

vke_status schedule_graph(struct scheduler *scheduler, struct graph *graph)
{
    struct builder *builder = NULL;
    TRY(ARENA_NEW(graph->arena, builder, 1));
    builder->graph = graph;
    for (builder->target = 0; builder->target <= graph->root; builder->target++)
        if (graph->values[builder->target].is_stored)
            TRY(schedule_target(scheduler, builder, &graph->values[builder->target]));
    builder->target = -1;
    return schedule_target(scheduler, builder, &graph->result);
}
