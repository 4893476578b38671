#include "planner/steps/folds_apart.h"

#include "planner/steps/handover.h"
#include "planner/steps/layout.h"
#include "planner/steps/split.h"

#include <math.h>

// Adds a step that stores what a body, and the finish that follows it, come to for each row.
static void store_rows(const struct step *step, enum region body, enum reduction_id reduction,
                       struct handover *rows, struct step_parts *parts)
{
    struct part *part = parts_next(parts);
    struct step *fold = part_start(part, step, STEP_FOLD);
    fold->fold = reduction;
    part_take_formula(part, REGION_BODY, step, &step->regions[body]);
    part_take_formula(part, REGION_FINISH, step, &step->regions[body + 1]);
    rows->tensor = fold->tensors[0] =
        parts_add_temporary(parts, formula_root(&fold->finish)->type, step_size(step, false));
    lay_out_kept(fold, 0, step);
    for (int index = 0; index < step->axis_count; index++)
        rows->strides[index] = fold->axes[index].strides[0];
}

// Has each row of a dense layout of `size` elements start at a whole vector, where the folded axes
// are its fastest, little room is lost, and they would not even start at a half. Returns the new
// size.
static int64_t align_rows(const struct step *step, int64_t size, int64_t *strides)
{
    enum { VECTOR_ELEMENTS = 8, LONG_ROW = 64 };
    int64_t row = 1, pitch = size;
    for (int index = 0; index < step->axis_count; index++) {
        if (strides[index] != 0 && step->axes[index].is_folded)
            row = saturating_product(row, step->axes[index].extent);
        else if (strides[index] != 0)
            pitch = smaller(pitch, strides[index]);
    }
    if (row < LONG_ROW || row % (VECTOR_ELEMENTS / 2) == 0 || row != pitch || size > INT32_MAX)
        return size;
    pitch = round_up(row, VECTOR_ELEMENTS);
    for (int index = 0; index < step->axis_count; index++)
        strides[index] = strides[index] < row ? strides[index] : strides[index] / row * pitch;
    return size / row * pitch;
}

// What store_rows() does, for the first inner fold of a STEP_NESTED, and for each element of the
// step's body.
static void store_nested(const struct step *step, struct handover *values, struct step_parts *parts)
{
    struct step flat = *step;
    struct step_axis axes[STEP_MAX_AXES];
    flat.axes = axes;
    flat.fold = step->inner_folds[0];
    for (int index = 0; index < step->axis_count; index++) {
        axes[index] = step->axes[index];
        axes[index].is_folded = false;
    }
    axes[flat.axis_count] = step->depths[0];
    axes[flat.axis_count++].is_folded = true;

    struct part *part = parts_next(parts);
    struct step *fold = part_start(part, &flat, STEP_FOLD);
    part_take_formula(part, REGION_BODY, &flat, &step->inner[0].body);
    part_take_formula(part, REGION_FINISH, &flat, &step->inner[0].finish);
    unsigned sources =
        formula_tensors(&step->inner[0].body) | formula_tensors(&step->inner[0].finish);
    int64_t size = lay_out_like(step, sources, find_slow_batches(fold), values->strides);
    values->tensor = parts_add_temporary(parts, formula_root(&fold->finish)->type,
                                         align_rows(step, size, values->strides));
    values->strides[step->axis_count] = 0;
    handover_place(fold, 0, values);
    drop_repeats(fold);
}

// A step that folds each stored row, which its formulas read as tensor 1. Without a broadcast it
// writes the row's total.
struct row_pass {
    enum reduction_id fold;
    struct formula body, broadcast;
};

static void add_row_pass(const struct step *step, struct row_pass pass, const struct handover *rows,
                         const struct handover *result, struct step_parts *parts)
{
    struct node total = {NODE_TOTAL, formula_root(&pass.body)->type};
    struct part *part = parts_next(parts);
    struct step *own =
        part_start(part, step, pass.broadcast.count > 0 ? STEP_BROADCAST : STEP_FOLD);
    own->fold = pass.fold;
    handover_place(own, 0, result);
    handover_place(own, own->tensor_count++, rows);
    part_add_region(part, REGION_BODY, pass.body);
    part_add_region(part, REGION_FINISH, (struct formula){&total, 1});
    part_add_region(part, REGION_BROADCAST, pass.broadcast);
    drop_repeats(own);
}

// Replaces the stored scores by their softmax over the step's folded axes.
static void take_softmax(const struct step *step, const struct handover *scores,
                         struct step_parts *parts)
{
    enum value_type type = scores->tensor.type, scaled = type_scaled(type);
    struct node score = {NODE_OPERAND, type, .slot = 1};
    struct node body[] = {score, {NODE_FUNCTION, scaled, FUNCTION_SCALE, .argument_count = 1}};
    struct node broadcast[] = {
        {NODE_TOTAL, scaled},
        score,
        {NODE_FUNCTION, type, FUNCTION_SCALED_SHARE, .argument_count = 2, .arguments = {0, 1}}};
    struct row_pass pass = {
        REDUCTION_SOFTMAX, {body, COUNT_OF(body)}, {broadcast, COUNT_OF(broadcast)}};
    add_row_pass(step, pass, scores, scores, parts);
}

// Whether the weights had better be divided by their sum only after the fold, as the nested kernels
// do it. That saves each an exponential, and takes a further pass and launch.
static bool divides_late(const struct step *step, unsigned ways, const struct handover *scores)
{
    enum { LONG_ROW = 256 };
    return ways & APART_WEIGHTS && step_size(step, true) >= LONG_ROW &&
           step->finish.nodes[0].type == scores->tensor.type &&
           step->tensor_count < STEP_MAX_TENSORS;
}

// Replaces the stored scores by exp(score - peak), scaled to sum to at most 1 so that no total
// overflows unless its result does.
static void take_weights(const struct step *step, const struct handover *scores,
                         struct step_parts *parts)
{
    enum value_type type = scores->tensor.type;
    double scale = exp2(-ceil(log2((double)step_size(step, true))));
    struct node score = {NODE_OPERAND, type, .slot = 1};
    struct node broadcast[] = {
        {NODE_TOTAL, type},
        score,
        {NODE_FUNCTION, type, FUNCTION_SUBTRACT, .argument_count = 2, .arguments = {1, 0}},
        {NODE_FUNCTION, type, FUNCTION_EXP, .argument_count = 1, .arguments = {2}},
        {NODE_CONSTANT, type, .number = number_in_type(scale, type)},
        {NODE_FUNCTION, type, FUNCTION_MULTIPLY, .argument_count = 2, .arguments = {3, 4}}};
    struct row_pass pass = {REDUCTION_MAX, {&score, 1}, {broadcast, COUNT_OF(broadcast)}};
    add_row_pass(step, pass, scores, scores, parts);
}

static void sum_weights(const struct step *step, const struct handover *weights,
                        struct handover *sums, struct step_parts *parts)
{
    int64_t rows = 1;
    for (int index = 0; index < step->axis_count; index++) {
        bool is_row = !step->axes[index].is_folded && weights->strides[index] != 0;
        sums->strides[index] = is_row ? rows : 0;
        rows *= is_row ? step->axes[index].extent : 1;
    }
    sums->tensor = parts_add_temporary(parts, weights->tensor.type, rows);
    struct node weight = {NODE_OPERAND, weights->tensor.type, .slot = 1};
    add_row_pass(step, (struct row_pass){REDUCTION_SUM, {&weight, 1}}, weights, sums, parts);
}

void split_inner(const struct step *step, unsigned ways, struct step_parts *parts)
{
    struct handover values, sums;
    bool is_last = step->inner_count == 1;
    if (step->kind == STEP_NESTED)
        store_nested(step, &values, parts);
    else
        store_rows(step, 0, step->inner_folds[0], &values, parts);
    bool has_weights = is_last && step->weighs_by_softmax,
         has_sums = has_weights && divides_late(step, ways, &values);
    if (has_sums) {
        take_weights(step, &values, parts);
        sum_weights(step, &values, &sums, parts);
    } else if (has_weights) {
        take_softmax(step, &values, parts);
    }

    struct part *part = parts_next(parts);
    struct step *rest =
        part_start(part, step,
                   step->kind == STEP_NESTED && is_last ? step_kind_of(reductions[step->fold].order)
                                                        : step->kind);
    part_take_inner(part, step, 1);
    part_take_tensor(part, 0, step, 0);
    // Region by region, so that a body's tensors have the first slots, as a contraction needs.
    const struct node *of_passes = NULL;
    for (enum region region = 0; region < REGION_COUNT; region++) {
        if (region >= REGION_BODY)
            part_take_formula(part, region, step, &step->regions[region]);
        const struct formula *own = &rest->regions[region];
        bool is_pass = region_is_pass(region, rest->kind == STEP_NESTED);
        for (int index = 0; index < own->count; index++) {
            struct node *node = &own->nodes[index];
            if (node->kind != NODE_INNER || node->slot-- > 0)
                continue;
            if (is_pass && of_passes)
                *node = *of_passes;
            else
                handover_read(rest, node, &values);
            of_passes = is_pass ? node : of_passes;
        }
    }
    if (has_sums)
        handover_place(rest, part_apply_to_total(part, FUNCTION_DIVIDE, sums.tensor), &sums);
}

void split_broadcast(const struct step *step, struct step_parts *parts)
{
    struct handover rows;
    store_rows(step, REGION_BODY, step->fold, &rows, parts);
    struct part *part = parts_next(parts);
    struct step *map = part_start(part, step, STEP_MAP);
    part_take_tensor(part, 0, step, 0);
    part_take_formula(part, REGION_FINISH, step, &step->broadcast);
    handover_read(map, &map->finish.nodes[0], &rows);
}
