// Makes a step of each stored value, and gives the value its place in scratch memory.
#include "planner/schedule.h"
#include "runtime/numbers.h"

struct builder {
    const struct graph *graph;
    int target; // the value that the step computes, or -1 for the result
    struct step step;
    struct node nodes[STEP_MAX_NODES];
    int node_values[STEP_MAX_NODES];
    int first_visible; // the finish does not share the body's nodes
    const struct value *tensor_values[STEP_MAX_TENSORS];
};

static bool is_read(const struct builder *builder, int index)
{
    const struct value *value = &builder->graph->values[index];
    return value->node.kind == NODE_OPERAND || (value->is_stored && index != builder->target);
}

// Recursion in this file is bounded by STEP_MAX_NODES.
// NOLINTNEXTLINE(misc-no-recursion)
static int find_fold(const struct builder *builder, int index)
{
    const struct node *node = &builder->graph->values[index].node;
    if (is_read(builder, index))
        return -1;
    int fold = node->kind == NODE_REDUCTION ? index : -1;
    for (int place = 0; fold < 0 && place < node->argument_count; place++)
        if (place == 0 || node->arguments[place] != node->arguments[place - 1])
            fold = find_fold(builder, node->arguments[place]);
    return fold;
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
    builder->nodes[step->formula.count] = node;
    builder->node_values[step->formula.count] = index;
    return step->formula.count++;
}

static int64_t stride_of(const struct value *value, int label)
{
    int place = labels_find(value->labels, label);
    return place < 0 ? 0 : value->placement.strides[place];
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
                axis->strides[tensor] = stride_of(builder->tensor_values[tensor], label);
    }
    return VKE_OK;
}

// All but the output. The kept axes come first, in the order of `kept`.
static vke_status build_step(struct builder *builder, int value, struct label_set kept)
{
    struct step *step = &builder->step;
    step->formula = (struct formula){builder->nodes, 0};
    step->tensor_count = 1;
    step->axis_count = builder->first_visible = 0;
    int fold = find_fold(builder, value);
    if (fold >= 0)
        builder->first_visible = add_node(builder, fold);
    add_node(builder, value);
    TRY(add_axes(builder, kept, false));
    return fold < 0 ? VKE_OK : add_axes(builder, builder->graph->values[fold].node.folded, true);
}

static void set_output(struct step *step, struct placement placement, int kept_count)
{
    step->tensors[0] = placement.tensor;
    for (int index = 0; index < kept_count; index++)
        step->axes[index].strides[0] = placement.strides[index];
}

// Whether one kept axis should run faster than another in a new tensor: as it does in the first
// input that has either, taking the inputs from the last. That keeps a map's order, and gives a
// product its right operand's axes as columns.
static bool goes_before(const struct step *step, int axis, int other)
{
    for (int tensor = step->tensor_count - 1; tensor > 0; tensor--)
        if (step->axes[axis].strides[tensor] != 0 && step->axes[other].strides[tensor] != 0)
            return axis_is_faster(&step->axes[axis], &step->axes[other], tensor);
    for (int tensor = step->tensor_count - 1; tensor > 0; tensor--)
        if (step->axes[axis].strides[tensor] != 0 || step->axes[other].strides[tensor] != 0)
            return step->axes[axis].strides[tensor] != 0;
    return false;
}

// Lays the step's output out densely in scratch memory.
static vke_status place_in_scratch(struct scheduler *scheduler, struct builder *builder,
                                   int kept_count, enum value_type type,
                                   struct placement *placement)
{
    struct step *step = &builder->step;
    int order[STEP_MAX_AXES];
    for (int axis = 0; axis < kept_count; axis++) {
        int place = axis;
        for (; place > 0 && goes_before(step, axis, order[place - 1]); place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
    int64_t *strides = NULL, size = 1;
    TRY(ARENA_NEW(builder->graph->arena, strides, kept_count));
    for (int place = 0; place < kept_count; place++) {
        strides[order[place]] = size;
        size = saturating_product(size, step->axes[order[place]].extent);
    }
    *placement = (struct placement){{type}, strides};
    TRY(scratch_take(&scheduler->scratch, size, &placement->tensor));
    set_output(step, *placement, kept_count);
    return VKE_OK;
}

static vke_status schedule_stored(struct scheduler *scheduler, struct builder *builder,
                                  struct value *value)
{
    TRY(build_step(builder, builder->target, value->labels));
    TRY(place_in_scratch(scheduler, builder, value->labels.count, value->node.type,
                         &value->placement));
    int tensor_count = builder->step.tensor_count;
    TRY(schedule_step(scheduler, &builder->step));
    for (int tensor = 1; tensor < tensor_count; tensor++) {
        const struct value *input = builder->tensor_values[tensor];
        bool is_repeat = false;
        for (int earlier = 1; earlier < tensor; earlier++)
            is_repeat |= builder->tensor_values[earlier] == input;
        if (input->is_stored && input->last_reader == builder->target && !is_repeat)
            scratch_give_back(&scheduler->scratch, input->placement.tensor);
    }
    return VKE_OK;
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
    TRY(build_step(builder, builder->graph->root, result->labels));
    set_output(step, result->placement, result->labels.count);
    if (!reads_what_it_writes(builder))
        return schedule_step(scheduler, step);

    struct value detour = *result;
    TRY(place_in_scratch(scheduler, builder, result->labels.count, result->placement.tensor.type,
                         &detour.placement));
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

vke_status schedule_graph(struct scheduler *scheduler, struct graph *graph)
{
    struct builder *builder = NULL;
    TRY(ARENA_NEW(graph->arena, builder, 1));
    builder->graph = graph;
    for (builder->target = 0; builder->target <= graph->root; builder->target++)
        if (graph->values[builder->target].is_stored)
            TRY(schedule_stored(scheduler, builder, &graph->values[builder->target]));
    builder->target = -1;
    return schedule_result(scheduler, builder);
}
