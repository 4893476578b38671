#include "planner/steps/simplifier.h"

#include "planner/graph/zero_signs.h"
#include "planner/steps/bounds.h"
#include "planner/steps/split.h"

#include <math.h>
#include <string.h>

// An end is worth folding on its own if so many rows share its total.
enum { LEAST_SHARING_ROWS = 8 };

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
    if ((function_gives_truth(node.function) && bounds_are_one_value(bounds[index])) ||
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

bool stretch_is_masked(struct simplifier *simplifier, const struct step *whole, int axis,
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
    return saves && (!step_has_order(step) || stretch_is_neutral(simplifier)) &&
           simplifier->has_decided && !simplifier->needs_fold &&
           simplifier->constants <= STEP_MAX_CONSTANTS;
}

bool stretch_is_neutral(const struct simplifier *simplifier)
{
    const struct step *step = &simplifier->narrowed.step;
    const struct reduction *row = &reductions[step->fold];
    const struct node *root = formula_root(&step->body);
    bool enters = row->enter && root->function == row->enter;
    struct bounds element =
        simplifier->bounds[OWN][enters ? root->arguments[0] : step->body.count - 1];
    if (row->descends)
        return element.is_known && element.high == -INFINITY;
    return (row->form == FORM_PLAIN || row->form == FORM_SCALED) && bounds_are_one_value(element) &&
           element.low == row->when_empty;
}
