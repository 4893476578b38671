// A step's formula is all that its value needs, down to the operands and the other stored values.
// It is cut into regions at its landmarks.
#include "planner/steps/steps.h"

#include "planner/graph/zero_signs.h"
#include "planner/steps/bounds.h"
#include "planner/steps/fills.h"
#include "planner/steps/layout.h"
#include "planner/steps/split.h"
#include "planner/steps/unfolded.h"

#include <string.h>

struct builder {
    struct graph *graph;
    struct step_list *list;
    int target; // the value that the step computes, or -1 for the result
    struct step *step;
    struct landmarks landmarks;
    struct formula *region; // in hand; its nodes are still those below
    int finished;           // the inner value whose finish that is, or -1
    struct node nodes[STEP_MAX_NODES];
    int node_values[STEP_MAX_NODES];
    const struct value *tensor_values[STEP_MAX_TENSORS];
    unsigned pass_tensors; // bits
};

static bool is_read(const struct builder *builder, int index)
{
    const struct value *value = &builder->graph->values[index];
    return value->node.kind == NODE_OPERAND || (value->is_stored && index != builder->target);
}

// Adds a node that only has what a shader depends on, and the constant.
static int append_node(struct builder *builder, int index, enum node_kind kind, int slot)
{
    const struct node *source = &builder->graph->values[index].node;
    struct node *node = memset(&builder->nodes[builder->region->count], 0, sizeof *node);
    node->kind = kind;
    bool is_table = kind == NODE_OPERAND && builder->graph->values[index].is_table;
    node->type = is_table ? TYPE_I32 : source->type;
    node->slot = slot;
    node->number = source->number;
    builder->node_values[builder->region->count] = index;
    return builder->region->count++;
}

// A window has its border's number too, and nobody checks a cotangent.
static bool is_real_operand(const struct problem *problem, const struct value *value)
{
    int operand = value->placement.tensor.storage - STORAGE_OPERANDS;
    return value->node.kind == NODE_OPERAND && !value->has_window && operand >= 0 &&
           operand < problem->operand_count - problem->has_cotangent &&
           dtype_facts[problem->operands[operand].dtype].kind == KIND_REAL;
}

// Returns its slot.
static int add_input(struct builder *builder, const struct value *value)
{
    int slot = builder->step->tensor_count++;
    builder->tensor_values[slot] = value;
    builder->step->tensors[slot] = value->placement.tensor;
    if (is_real_operand(builder->graph->problem, value))
        builder->step->tensors[slot].magnitude = builder->graph->operand_magnitude;
    if (value->is_table)
        builder->step->tensors[slot].table_elements =
            builder->list->temporaries[value->placement.tensor.temporary - 1].elements;
    return slot;
}

// The slot through which the region in hand reads a value.
static int slot_for(struct builder *builder, const struct value *value)
{
    const struct step *step = builder->step;
    if (!region_is_pass((enum region)(builder->region - step->regions), step->kind == STEP_NESTED))
        return add_input(builder, value);
    for (int slot = step->result_count; slot < step->tensor_count; slot++)
        if (builder->pass_tensors >> slot & 1 && builder->tensor_values[slot] == value)
            return slot;
    builder->pass_tensors |= 1U << step->tensor_count;
    return add_input(builder, value);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by STEP_MAX_NODES
static int add_node(struct builder *builder, int index)
{
    for (int earlier = 0; earlier < builder->region->count; earlier++)
        if (builder->node_values[earlier] == index)
            return earlier;
    const struct value *value = &builder->graph->values[index];
    if (value->node.kind == NODE_RESULT)
        return add_node(builder, value->node.arguments[0]);
    if (is_read(builder, index))
        return append_node(builder, index, NODE_OPERAND, slot_for(builder, value));
    for (int inner = 0; inner < builder->landmarks.inner_count && index != builder->finished;
         inner++)
        if (builder->landmarks.inner[inner] ==
            (value->is_weight ? value->node.arguments[1] : index))
            return append_node(builder, index, NODE_INNER, inner);
    int arguments[NODE_MAX_ARGUMENTS] = {0};
    for (int place = 0; place < value->node.argument_count; place++)
        arguments[place] = add_node(builder, value->node.arguments[place]);
    struct node *node =
        &builder->nodes[append_node(builder, index, value->node.kind, value->node.slot)];
    node->function = value->node.function;
    node->argument_count = value->node.argument_count;
    memcpy(node->arguments, arguments, sizeof arguments);
    return builder->region->count - 1;
}

// `total` is the value that the region before came to, or -1.
static vke_status add_region(struct arena *arena, struct builder *builder, struct formula *region,
                             int total, int value)
{
    builder->region = region;
    if (total >= 0)
        append_node(builder, total, NODE_TOTAL, 0);
    add_node(builder, value);
    return ARENA_COPY(arena, region->nodes, builder->nodes, region->count);
}

// A body and its finish, which computes `value`.
static vke_status add_fold(struct arena *arena, struct builder *builder, enum region body, int fold,
                           int value)
{
    struct formula *regions = &builder->step->regions[body];
    builder->finished = -1;
    if (fold >= 0)
        TRY(add_region(arena, builder, regions, -1,
                       builder->graph->values[fold].node.arguments[0]));
    builder->finished = value;
    return add_region(arena, builder, regions + 1, fold, value);
}

static void add_destination(struct builder *builder, const struct value *scatter)
{
    builder->step->equation_count = scatter->equations ? scatter->onto.count : 0;
    for (int number = 0; number < builder->step->equation_count; number++)
        add_input(builder, &scatter->equations[number]);
    if (!scatter->equations)
        add_input(builder, &builder->graph->values[scatter->node.arguments[1]]);
}

// The kind, the regions and the inputs. Gives the labels that the step folds.
static vke_status add_regions(struct arena *arena, struct builder *builder, int value,
                              struct label_set *folded)
{
    const struct graph *graph = builder->graph;
    struct step *step = builder->step;
    struct landmarks *landmarks = &builder->landmarks;
    *landmarks = graph_landmarks(graph, value, value == builder->target);
    int fold = landmarks->fold, row = landmarks->row;
    step->kind = row >= 0                                 ? STEP_BROADCAST
                 : landmarks_are_nested(graph, landmarks) ? STEP_NESTED
                 : fold >= 0                              ? step_kind_of(graph->values[fold].order)
                                                          : STEP_MAP;
    step->result_count = step->tensor_count = 1;
    builder->pass_tensors = 0;
    step->weighs_by_softmax = landmarks->weight >= 0;
    for (; step->inner_count < landmarks->inner_count; step->inner_count++) {
        int inner = step->inner_count;
        step->inner_folds[inner] = graph->values[landmarks->inner_folds[inner]].node.reduction;
        TRY(add_fold(arena, builder, 2 * inner, landmarks->inner_folds[inner],
                     landmarks->inner[inner]));
    }
    if (fold >= 0) {
        step->fold = graph->values[fold].node.reduction;
        *folded = graph->values[fold].node.folded;
    }
    TRY(add_fold(arena, builder, REGION_BODY, fold, row >= 0 ? row : value));
    if (step->kind == STEP_SCATTER)
        add_destination(builder, &graph->values[fold]);
    return row >= 0 ? add_region(arena, builder, &step->broadcast, row, value) : VKE_OK;
}

// `tensors` are bits: those in whose region the label stands for this axis.
static void fill_in_axis(const struct builder *builder, int label, unsigned tensors,
                         struct step_axis *axis)
{
    axis->extent = builder->graph->problem->extents[label];
    for (int tensor = builder->step->result_count; tensor < builder->step->tensor_count; tensor++)
        if (tensors >> tensor & 1)
            axis->strides[tensor] = value_stride(builder->tensor_values[tensor], label);
}

// The result's axes come first. That of a broadcast or a scan has the folded ones too. A fold binds
// its own copy of its labels, so one label may stand for several axes.
static vke_status add_axes(struct arena *arena, struct builder *builder, struct label_set own,
                           struct label_set folded, struct listed_step *listed)
{
    struct step *step = builder->step;
    const struct value *values = builder->graph->values;
    int *labels = NULL;
    step->axis_count = own.count + (step_writes_folded_axes(step) ? 0 : folded.count);
    TRY(ARENA_NEW(arena, step->axes, step->axis_count));
    TRY(ARENA_NEW(arena, labels, step->axis_count + STEP_MAX_INNER));
    listed->labels = labels;
    unsigned inner = step_inner_tensors(step), bodies = step_folded_tensors(step);
    if (step->kind == STEP_SCATTER)
        bodies |= ~0U << (step->tensor_count - larger(step->equation_count, SCATTER_LISTED_CELLS));
    for (int index = 0; index < step->axis_count; index++) {
        int label = labels[index] =
            index < own.count ? own.labels[index] : folded.labels[index - own.count];
        bool is_folded = step->axes[index].is_folded =
            step_writes_folded_axes(step) ? labels_contain(folded, label) : index >= own.count;
        unsigned tensors = index >= own.count ? bodies : ~0U;
        if (!is_folded && labels_contain(folded, label))
            tensors &= ~bodies;
        if (step->kind == STEP_NESTED &&
            !labels_contain(values[builder->landmarks.inner[0]].labels, label))
            tensors &= ~inner;
        fill_in_axis(builder, label, tensors, &step->axes[index]);
    }
    for (int index = 0; step->kind == STEP_NESTED && index < step->inner_count; index++) {
        int label = labels[step->axis_count + index] =
            values[builder->landmarks.inner_folds[index]].node.folded.labels[0];
        fill_in_axis(builder, label, formula_tensors(&step->inner[index].body),
                     &step->depths[index]);
    }
    return VKE_OK;
}

// Numbers the places of a sort or a scatter. They are among the result's labels, `own`.
static void number_places(const struct builder *builder, struct label_set own)
{
    struct label_set onto = builder->graph->values[builder->landmarks.fold].onto;
    int64_t stride = 1;
    for (int index = onto.count - 1; index >= 0; index--) {
        struct step_axis *axis = &builder->step->axes[labels_find(own, onto.labels[index])];
        axis->place_stride = stride;
        stride = saturating_product(stride, axis->extent);
    }
}

static vke_status add_windows(struct arena *arena, const struct builder *builder,
                              struct listed_step *listed)
{
    for (int tensor = listed->step.result_count; tensor < listed->step.tensor_count; tensor++) {
        if (!builder->tensor_values[tensor]->has_window)
            continue;
        TRY(ARENA_GROW(arena, listed->windows, listed->window_count));
        TRY(window_describe(arena, builder->graph->problem, &listed->step, listed->labels, tensor,
                            &listed->windows[listed->window_count++]));
    }
    return VKE_OK;
}

// An input may share memory with the result only if each element is read by the invocation that
// then overwrites it.
static bool overwrites_input(const struct builder *builder)
{
    const struct step *step = builder->step;
    for (int tensor = step->result_count; tensor < step->tensor_count; tensor++) {
        enum overlap overlap = builder->tensor_values[tensor]->overlap;
        bool is_in_step =
            overlap == OVERLAP_SAME_START && (!step_has_order(step) || step->kind == STEP_SCAN) &&
            type_facts[step->tensors[tensor].type].bytes == type_facts[step->tensors[0].type].bytes;
        for (int index = 0; index < step->axis_count; index++)
            is_in_step &= step->axes[index].strides[tensor] == step->axes[index].strides[0];
        for (int inner = 0; inner < step->inner_count; inner++)
            is_in_step &= step->depths[inner].strides[tensor] == 0;
        if (overlap != OVERLAP_NONE && !is_in_step)
            return true;
    }
    return false;
}

static void reverse_scan(struct step *step)
{
    for (int index = 0; index < step->axis_count; index++)
        if (step->axes[index].is_folded)
            step_reverse(step, index);
}

static vke_status place_temporary(const struct builder *builder, struct value *output)
{
    struct step_list *list = builder->list;
    struct step held = *builder->step;
    int64_t *strides = NULL;
    TRY(ARENA_NEW(builder->graph->arena, strides, output->labels.count));
    if (output->block) {
        TRY(ARENA_COPY(builder->graph->arena, held.axes, held.axes, held.axis_count));
        held.axes[labels_find(output->labels, output->block->label)].extent = output->block->rows;
    }
    // An unfolded value lies as its operand does, whatever its reader folds.
    const struct value *for_reader = output->unfoldings.count > 0 ? NULL : output;
    list->temporaries[list->count] =
        (struct temporary){output->node.type, layout_dense(&held, output->labels.count,
                                                           builder->graph, for_reader, strides)};
    output->placement =
        (struct placement){{output->node.type, .temporary = list->count + 1}, strides};
    return VKE_OK;
}

static vke_status add_step(struct arena *arena, struct builder *builder, struct value *output)
{
    struct step_list *list = builder->list;
    struct listed_step *listed = &list->each[list->count];
    struct step *step = builder->step = &listed->step;
    struct label_set folded = {0};
    TRY(watch_check(builder->graph->watch));
    TRY(add_regions(arena, builder, output->is_stored ? builder->target : builder->graph->root,
                    &folded));
    TRY(add_axes(arena, builder, output->labels, folded, listed));
    if (step_has_order(step) && step->kind != STEP_SCAN)
        number_places(builder, output->labels);
    TRY(add_windows(arena, builder, listed));
    unfolded_shorten(builder->graph, output, listed);
    if (output->is_stored && output->node.kind != NODE_RESULT)
        TRY(place_temporary(builder, output));
    step->tensors[0] = output->placement.tensor;
    step->hides_zero_sign = output->hides_zero_sign;
    for (int index = 0; index < output->labels.count; index++)
        step->axes[index].strides[0] = output->placement.strides[index];
    if (output->unfoldings.count > 0)
        TRY(unfolded_place(builder->graph, output));
    if (step->kind == STEP_SCAN && builder->graph->values[builder->landmarks.fold].is_reversed)
        reverse_scan(step);
    // Windows change a step's axes before its masks are looked for.
    for (int tensor = 0; listed->window_count > 0 && tensor < step->tensor_count; tensor++)
        step->tensors[tensor].writer = NULL;
    if (step->tensors[0].temporary > 0 && !output->is_table && !output->block &&
        listed->window_count == 0 && output->unfoldings.count == 0 && step_may_fill(step))
        output->placement.tensor.writer = step;
    if (step->tensors[0].temporary > 0 && builder->graph->operand_magnitude > 0)
        output->placement.tensor.magnitude = bound_magnitude(step);
    listed->writes_blocks = output->block != NULL;
    listed->multiply_adds = output->step_work;
    for (int tensor = step->result_count; !output->is_stored && tensor < step->tensor_count;
         tensor++)
        step->tensors[tensor].is_overwritten =
            builder->tensor_values[tensor]->overlap != OVERLAP_NONE;
    listed->overwrites_input = !output->is_stored && overwrites_input(builder);
    list->count++;
    return VKE_OK;
}

static vke_status take_order(struct arena *arena, const struct step_order *given,
                             struct step_list *list)
{
    struct step_order *order = &list->order;
    *order = (struct step_order){.count = given->count > 0 ? given->count : list->count,
                                 .sweep_count = given->sweep_count};
    TRY(ARENA_COPY(arena, order->sweeps, given->sweeps, given->sweep_count));
    TRY(ARENA_NEW(arena, order->steps, order->count));
    TRY(ARENA_NEW(arena, list->last_readers, list->count));
    for (int place = 0; place < order->count; place++) {
        order->steps[place] = given->count > 0 ? given->steps[place] : place;
        const struct step *step = &list->each[order->steps[place]].step;
        for (int tensor = step->result_count; tensor < step->tensor_count; tensor++)
            if (step->tensors[tensor].temporary > 0)
                list->last_readers[step->tensors[tensor].temporary - 1] = place;
    }
    return VKE_OK;
}

vke_status steps_from_graph(struct arena *arena, struct graph *graph, struct step_list *list)
{
    const struct problem *problem = graph->problem;
    *list = (struct step_list){.operand_count = problem->operand_count + problem->result_count - 1,
                               .multiply_adds = graph->multiply_adds,
                               .largest_intermediate = graph->largest_intermediate};
    if (graph->step_count == 0)
        return VKE_OK;
    struct builder *builder = NULL;
    TRY(ARENA_NEW(graph->arena, builder, 1));
    TRY(ARENA_NEW(arena, list->each, graph->step_count));
    TRY(ARENA_NEW(arena, list->temporaries, graph->step_count - 1));
    graph_find_hidden_signs(graph);
    builder->graph = graph;
    builder->list = list;
    for (builder->target = 0; builder->target <= graph->root; builder->target++)
        if (graph->values[builder->target].is_stored)
            TRY(add_step(arena, builder, &graph->values[builder->target]));
    builder->target = -1;
    TRY(add_step(arena, builder, &graph->result));
    return take_order(arena, &graph->order, list);
}

vke_status listed_check_axes(const struct listed_step *listed)
{
    // Some are left free: for splitting a fold, for a depth, or for the brackets of a window.
    int most = STEP_MAX_AXES -
               (listed->window_count > 0 || step_has_order(&listed->step) ? STEP_MAX_TENSORS : 1);
    return listed->step.axis_count > most
               ? fail(VKE_ERROR_LIMIT, "a step would be beyond the limit of %d axes", most)
               : VKE_OK;
}
