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
// A gap takes an axis, and later splits take more.
enum { GAP_MOST_AXES = STEP_MAX_AXES / 2 };

// The inner folds' finishes, and then the body or, at the end of a kept axis, the finish.
enum { SOURCES = STEP_MAX_INNER + 1, OWN = STEP_MAX_INNER };

// Makes one formula of what that still needs within a part of the step.
struct simplifier {
    struct part rest, narrowed, writers[FILL_DEPTH];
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

// Between the ends. Only one that is at least half of that is worth its further axis.
static int64_t find_gap(struct simplifier *simplifier, const struct step *step,
                        struct masked_ends ends, int64_t granule)
{
    int64_t extent = step->axes[ends.axis].extent - ends.first - ends.last;
    int64_t most = extent / 4 / granule, beside = most + 1;
    if ((ends.first > 0 && ends.last > 0) || step->axis_count >= GAP_MOST_AXES)
        return 0;
    for (int64_t before = 0, tried = most; tried > before; tried = (before + beside) / 2)
        *(is_masked(simplifier, step, ends.axis, ends.first + tried * granule,
                    extent - 2 * tried * granule)
              ? &beside
              : &before) = tried;
    return beside > most ? 0 : beside * granule;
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
    ends->beside_gap = find_gap(simplifier, step, *ends, granule);
    free(simplifier);
    return VKE_OK;
}

// It writes a temporary, with one total for all the rows that share it.
static void add_end(const struct simplifier *simplifier, struct step_parts *parts)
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

// Whether each element of the end would leave the total as it is.
static bool is_neutral(const struct simplifier *simplifier)
{
    const struct step *step = &simplifier->narrowed.step;
    const struct reduction *row = &reductions[step->fold];
    const struct node *root = formula_root(&step->body);
    bool enters = row->enter && root->function == row->enter;
    struct bounds element =
        simplifier->bounds[OWN][enters ? root->arguments[0] : step->body.count - 1];
    return (row->form == FORM_PLAIN || row->form == FORM_SCALED) && bounds_are_one_value(element) &&
           element.low == row->when_empty;
}

static void add_cut(const struct simplifier *simplifier, int axis, struct step_parts *parts)
{
    if (!simplifier->narrowed.step.axes[axis].is_folded)
        add_kept_end(simplifier, parts);
    else if (!is_neutral(simplifier))
        add_end(simplifier, parts);
}

// The step's finish starts by combining its total with the end's.
static void join_end(struct part *part, const struct step *end)
{
    struct step *step = &part->step;
    int slot = part_join_total(part, end->tensors[0]);
    for (int index = 0; index < end->axis_count; index++)
        step->axes[index].strides[slot] = end->axes[index].strides[0];
}

// How many totals a step with so many tensors and nodes could join to its own.
static int count_room(int tensors, int nodes)
{
    return (int)smaller(STEP_MAX_TENSORS - tensors, (STEP_MAX_NODES - nodes) / JOINING_NODES);
}

// Adds a step that stores the fold's totals. Gives the one that finishes them, which is to follow.
static struct part *add_unfinished(const struct step *step, struct step_parts *parts)
{
    struct step *fold = part_start_unfinished(parts_next(parts), step);
    fold->tensors[0] = parts_add_temporary(parts, step->finish.nodes->type, step_size(step, false));
    lay_out_kept(fold, 0, step);
    struct step *finishing = add_combining_fold(step, fold->tensors[0], parts);
    lay_out_kept(finishing, 1, step);
    for (struct step_axis *axis = finishing->axes; axis < finishing->axes + step->axis_count;
         axis++)
        axis->extent = axis->is_folded ? 1 : axis->extent;
    return &parts->each[parts->count - 1];
}

// The two sides of the gap become a further axis, so that a softmax still has its row in one step.
static void leave_out_gap(struct step *step, int axis, int64_t beside)
{
    struct step_axis *own = &step->axes[axis], *sides = &step->axes[step->axis_count++];
    *sides = *own;
    sides->extent = 2;
    for (int tensor = 0; tensor < step->tensor_count; tensor++)
        sides->strides[tensor] *= own->extent - beside;
    own->extent = beside;
}

// Takes the ends and the gap out of the step, until there are `most` parts for them.
static void cut_off(struct simplifier *simplifier, struct masked_ends ends, int most,
                    struct step *rest, struct step_parts *parts)
{
    const struct step_axis *axis = &rest->axes[ends.axis];
    for (int is_last = 0; is_last < 2; is_last++) {
        int64_t length = is_last ? ends.last : ends.first, left = axis->extent - length;
        if (length == 0 || parts->count >= most ||
            !is_masked(simplifier, rest, ends.axis, is_last ? left : 0, length))
            continue;
        step_narrow(rest, ends.axis, is_last ? 0 : length, left);
        add_cut(simplifier, ends.axis, parts);
    }
    if (ends.beside_gap == 0 || parts->count >= most ||
        !is_masked(simplifier, rest, ends.axis, ends.beside_gap,
                   axis->extent - 2 * ends.beside_gap))
        return;
    leave_out_gap(rest, ends.axis, ends.beside_gap);
    add_cut(simplifier, ends.axis, parts);
}

vke_status split_masked(const struct step *step, struct masked_ends ends, struct step_parts *parts)
{
    enum { MOST_CUTS = 2, RESULT_AND_TOTAL = 2 };
    struct simplifier *simplifier = malloc(sizeof *simplifier);
    if (!simplifier)
        return fail_host_memory();
    struct step *rest = part_copy(&simplifier->rest, step);
    bool is_folded = step->axes[ends.axis].is_folded;
    // Taking a step apart may need one more input than its inner folds free.
    int own_room =
            count_room(step->tensor_count + (step->inner_count > 1), simplifier->rest.node_count),
        later_room =
            count_room(RESULT_AND_TOTAL + __builtin_popcount(formula_tensors(&step->finish)),
                       step->finish.count + 1);
    cut_off(simplifier, ends,
            is_folded ? (int)smaller(larger(own_room, later_room), MOST_CUTS) : MOST_CUTS, rest,
            parts);
    int totals = is_folded ? parts->count : 0;
    struct part *last = totals > larger(own_room, 0) ? add_unfinished(rest, parts) : NULL;
    if (!last)
        part_copy(last = parts_next(parts), rest);
    for (int index = 0; index < totals; index++)
        join_end(last, &parts->each[index].step);
    free(simplifier);
    return VKE_OK;
}
