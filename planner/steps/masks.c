#include "planner/steps/masks.h"

#include "planner/graph/zero_signs.h"
#include "planner/steps/bounds.h"
#include "planner/steps/fills.h"
#include "planner/steps/split.h"
#include "runtime/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// An end is worth folding on its own if so many rows share its total.
enum { LEAST_SHARING_ROWS = 8 };

// The inner folds' finishes, and then the body or, at the end of a kept axis, the finish.
enum { SOURCES = STEP_MAX_INNER + 1, OWN = STEP_MAX_INNER };

// Makes one formula of what that still needs within a part of the step.
struct simplifier {
    struct part narrowed, writers[FILL_DEPTH];
    const struct formula *sources[SOURCES];
    struct bounds bounds[SOURCES][STEP_MAX_NODES], inner[STEP_MAX_INNER];
    int places[SOURCES][STEP_MAX_NODES];      // in the new formula, from 1
    bool minds_sign[SOURCES][STEP_MAX_NODES]; // of a zero
    struct node nodes[STEP_MAX_NODES];
    int count, constants;
    bool has_decided, needs_fold;
};

int step_mask_axis(const struct step *step, unsigned tensors, bool is_folded, int other_than)
{
    int longest = -1;
    for (int index = 0; index < step->axis_count; index++) {
        const struct step_axis *axis = &step->axes[index];
        bool has_mask = false;
        for (int tensor = step->result_count; tensor < step->tensor_count; tensor++)
            has_mask |= tensors >> tensor & 1 && tensor_has_mask_along(step, tensor, axis);
        if (has_mask && axis->is_folded == is_folded && index != other_than &&
            (longest < 0 || axis->extent > step->axes[longest].extent))
            longest = index;
    }
    return longest;
}

static int append(struct simplifier *simplifier, struct node node)
{
    simplifier->constants += node.kind == NODE_CONSTANT;
    simplifier->nodes[simplifier->count] = node;
    return simplifier->count++;
}

static int append_number(struct simplifier *simplifier, enum value_type type, double value)
{
    simplifier->has_decided = true;
    return append(simplifier,
                  (struct node){NODE_CONSTANT, type, .number = number_in_type(value, type)});
}

static void find_minded_signs(struct simplifier *simplifier, bool root_hides_sign)
{
    memset(simplifier->minds_sign, !root_hides_sign, sizeof simplifier->minds_sign);
    for (int source = OWN; source >= 0; source--) {
        const struct formula *formula = simplifier->sources[source];
        for (int index = formula->count - 1; index >= 0; index--) {
            const struct node *node = &formula->nodes[index];
            bool minds = simplifier->minds_sign[source][index];
            if (node->kind == NODE_INNER && node->slot < source)
                simplifier->minds_sign[node->slot][simplifier->sources[node->slot]->count - 1] |=
                    minds;
            for (int place = 0; place < node->argument_count; place++)
                simplifier->minds_sign[source][node->arguments[place]] |=
                    node_shows_zero_sign(node, place, minds);
        }
    }
}

// Whether a mask that is added or multiplied leaves nothing of its other argument.
static bool is_absorbed(const struct simplifier *simplifier, int source, int index)
{
    struct bounds bounds = simplifier->bounds[source][index];
    const struct node *node = &simplifier->sources[source]->nodes[index];
    if (!bounds_are_one_value(bounds))
        return false;
    return node->function == FUNCTION_MULTIPLY
               ? bounds.low == 0 && !simplifier->minds_sign[source][index]
               : isinf(bounds.low) &&
                     (node->function == FUNCTION_ADD || node->function == FUNCTION_SUBTRACT);
}

static int simplify(struct simplifier *simplifier, int source, int index);

// NOLINTBEGIN(misc-no-recursion): bounded by STEP_MAX_NODES
static int simplify_node(struct simplifier *simplifier, int source, int index)
{
    const struct step *step = &simplifier->narrowed.step;
    const struct bounds *bounds = simplifier->bounds[source];
    struct node node = simplifier->sources[source]->nodes[index];
    if ((function_compares(node.function) && bounds_are_one_value(bounds[index])) ||
        is_absorbed(simplifier, source, index))
        return append_number(simplifier, node.type, bounds[index].low);
    if (node.function == FUNCTION_WHERE && bounds_choice(bounds[node.arguments[0]])) {
        simplifier->has_decided = true;
        return simplify(simplifier, source,
                        node.arguments[bounds_choice(bounds[node.arguments[0]])]);
    }
    if (step_reads_weight(step, &node)) {
        struct bounds score = simplifier->inner[node.slot];
        simplifier->needs_fold |= !score.is_known || score.high > -INFINITY;
        return append_number(simplifier, node.type, 0);
    }
    if (node.kind == NODE_INNER)
        return simplify(simplifier, node.slot, simplifier->sources[node.slot]->count - 1);
    simplifier->needs_fold |= node.kind == NODE_TOTAL;
    for (int place = 0; place < node.argument_count; place++)
        node.arguments[place] = simplify(simplifier, source, node.arguments[place]);
    return append(simplifier, node);
}

static int simplify(struct simplifier *simplifier, int source, int index)
{
    int *place = &simplifier->places[source][index];
    if (*place == 0)
        *place = simplify_node(simplifier, source, index) + 1;
    return *place - 1;
}
// NOLINTEND(misc-no-recursion)

static int64_t count_sharing_rows(const struct step *step, unsigned tensors)
{
    int64_t rows = 1;
    for (int index = 0; index < step->axis_count; index++)
        if (!step->axes[index].is_folded && !axis_moves(&step->axes[index], tensors))
            rows = saturating_product(rows, step->axes[index].extent);
    return rows;
}

// Leaves the narrowed step and its simpler formula. Returns whether that saves the heavy work: many
// rows share a body, a finish needs no fold, or a map reads nothing.
static bool is_masked(struct simplifier *simplifier, const struct step *whole, int axis,
                      int64_t first, int64_t extent)
{
    struct step *step = part_copy(&simplifier->narrowed, whole);
    step_narrow(step, axis, first, extent);
    simplifier->count = simplifier->constants = 0;
    bool is_folded = step->axes[axis].is_folded;
    simplifier->has_decided =
        step_take_fills(step, is_folded ? &step->axes[axis] : NULL, simplifier->writers);
    simplifier->needs_fold = false;
    for (int source = 0; source < SOURCES; source++) {
        const struct formula *formula = simplifier->sources[source] =
            source < OWN ? &step->inner[source].finish
            : is_folded  ? &step->body
                         : &step->finish;
        bound_region(step, formula, simplifier->inner, simplifier->bounds[source]);
        for (int index = 0; index < formula->count; index++)
            simplifier->places[source][index] = 0;
        if (source < step->inner_count)
            simplifier->inner[source] = simplifier->bounds[source][formula->count - 1];
    }
    // A sum starts from +0, so the signs of the zeros in it are lost.
    find_minded_signs(simplifier, is_folded ? step->fold == REDUCTION_SUM : step->hides_zero_sign);
    simplify(simplifier, OWN, simplifier->sources[OWN]->count - 1);

    unsigned tensors = formula_tensors(&(struct formula){simplifier->nodes, simplifier->count});
    bool saves = is_folded ? count_sharing_rows(step, tensors) >= LEAST_SHARING_ROWS
                           : step_folds(step) || tensors == 0;
    return saves && simplifier->has_decided && !simplifier->needs_fold &&
           simplifier->constants <= STEP_MAX_CONSTANTS;
}

vke_status find_masked_ends(const struct step *step, int axis, int64_t granule,
                            struct masked_ends *ends)
{
    struct simplifier *simplifier = malloc(sizeof *simplifier);
    if (!simplifier)
        return fail_host_memory();
    int64_t extent = step->axes[axis].extent, granules = divide_up(extent, granule);
    // Bisections, as any part of a masked end is masked too.
    int64_t start = 0, end = granules;
    for (int64_t beyond = granules; beyond - start > 1;) {
        int64_t tried = (start + beyond) / 2;
        *(is_masked(simplifier, step, axis, 0, tried * granule) ? &start : &beyond) = tried;
    }
    for (int64_t before = start; end - before > 1;) {
        int64_t tried = (before + end) / 2, first = tried * granule;
        *(is_masked(simplifier, step, axis, first, extent - first) ? &end : &before) = tried;
    }
    *ends = (struct masked_ends){axis, start * granule, larger(extent - end * granule, 0)};
    free(simplifier);
    return VKE_OK;
}

// It writes a temporary, with one total for all the rows that share it.
static const struct step *add_end(const struct simplifier *simplifier, struct step_parts *parts)
{
    const struct step *step = &simplifier->narrowed.step;
    struct part *part = parts_next(parts);
    struct step *fold = part_start(part, step, STEP_FOLD);
    part_take_formula(part, REGION_BODY, step,
                      &(struct formula){(struct node *)simplifier->nodes, simplifier->count});
    part_take_formula(part, REGION_FINISH, step, &(struct formula){step->finish.nodes, 1});
    int64_t size = 1;
    for (struct step_axis *axis = fold->axes; axis < fold->axes + fold->axis_count; axis++) {
        if (!axis->is_folded && !axis_moves(axis, ~1U))
            axis->extent = 1;
        if (!axis->is_folded && axis->extent > 1) {
            axis->strides[0] = size;
            size = saturating_product(size, axis->extent);
        }
    }
    fold->tensors[0] = parts_add_temporary(parts, step->finish.nodes[0].type, size);
    return fold;
}

// The end of a kept axis is a map.
static void add_kept_end(const struct simplifier *simplifier, struct step_parts *parts)
{
    const struct step *step = &simplifier->narrowed.step;
    struct part *part = parts_next(parts);
    struct step *map = part_start(part, step, STEP_MAP);
    part_take_tensor(part, 0, step, 0);
    part_take_formula(part, REGION_FINISH, step,
                      &(struct formula){(struct node *)simplifier->nodes, simplifier->count});
    for (int index = 0; index < step->axis_count; index++)
        map->axes[index].extent = step->axes[index].is_folded ? 1 : step->axes[index].extent;
}

// The step's finish starts by combining its total with the end's.
static void join_end(struct part *part, const struct step *end)
{
    struct step *step = &part->step;
    int slot = part_join_total(part, end->tensors[0]);
    for (int index = 0; index < step->axis_count; index++)
        step->axes[index].strides[slot] = end->axes[index].strides[0];
}

// Taking a step apart may need one more input than its inner folds free.
static bool has_room(const struct part *part)
{
    return part->step.tensor_count + (part->step.inner_count > 1) < STEP_MAX_TENSORS &&
           part->node_count + JOINING_NODES <= STEP_MAX_NODES;
}

vke_status split_masked(const struct step *step, struct masked_ends ends, struct step_parts *parts)
{
    struct simplifier *simplifier = malloc(sizeof *simplifier);
    if (!simplifier)
        return fail_host_memory();
    struct part *middle = &parts->each[MAX_PARTS - 1];
    const struct step_axis *axis = &part_copy(middle, step)->axes[ends.axis];
    for (int is_last = 0; is_last < 2; is_last++) {
        int64_t length = is_last ? ends.last : ends.first, left = axis->extent - length;
        if (length == 0 || (axis->is_folded && !has_room(middle)) ||
            !is_masked(simplifier, &middle->step, ends.axis, is_last ? left : 0, length))
            continue;
        step_narrow(&middle->step, ends.axis, is_last ? 0 : length, left);
        if (axis->is_folded)
            join_end(middle, add_end(simplifier, parts));
        else
            add_kept_end(simplifier, parts);
    }
    if (parts_next(parts) != middle)
        part_copy(&parts->each[parts->count - 1], &middle->step);
    free(simplifier);
    return VKE_OK;
}
