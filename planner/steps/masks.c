#include "planner/steps/masks.h"

#include "planner/steps/simplifier.h"
#include "planner/steps/split.h"

#include <stdlib.h>

// A gap takes an axis, and later splits take more.
enum { GAP_MOST_AXES = STEP_MAX_AXES / 2 };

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

// Between the ends. Only one that is at least half of that is worth its further axis.
static int64_t find_gap(struct simplifier *simplifier, const struct step *step,
                        struct masked_ends ends, int64_t granule)
{
    int64_t extent = step->axes[ends.axis].extent - ends.first - ends.last;
    int64_t most = extent / 4 / granule, beside = most + 1;
    if ((ends.first > 0 && ends.last > 0) || step->axis_count >= GAP_MOST_AXES)
        return 0;
    for (int64_t before = 0, tried = most; tried > before; tried = (before + beside) / 2)
        *(stretch_is_masked(simplifier, step, ends.axis, ends.first + tried * granule,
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
    // A top k keeps enough to fill its places, and all before that, as ties go by position.
    bool is_ranked = step_has_order(step);
    int64_t least = is_ranked ? divide_up(step_places(step), granule) - 1 : 0;
    // Bisections, as any part of a masked end is masked too.
    int64_t start = 0, end = granules;
    for (int64_t beyond = is_ranked ? 0 : granules; beyond - start > 1;) {
        int64_t tried = (start + beyond) / 2;
        *(stretch_is_masked(simplifier, step, axis, 0, tried * granule) ? &start : &beyond) = tried;
    }
    for (int64_t before = larger(start, least); end - before > 1;) {
        int64_t tried = (before + end) / 2, first = tried * granule;
        *(stretch_is_masked(simplifier, step, axis, first, extent - first) ? &end : &before) =
            tried;
    }
    *ends = (struct masked_ends){axis, start * granule, larger(extent - end * granule, 0)};
    ends->beside_gap = is_ranked ? 0 : find_gap(simplifier, step, *ends, granule);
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

static void add_cut(const struct simplifier *simplifier, int axis, struct step_parts *parts)
{
    if (!simplifier->narrowed.step.axes[axis].is_folded)
        add_kept_end(simplifier, parts);
    else if (!stretch_is_neutral(simplifier))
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
static int count_joins(int tensors, int nodes)
{
    return (int)smaller(STEP_MAX_TENSORS - tensors, (STEP_MAX_NODES - nodes) / JOINING_NODES);
}

// Adds a step that stores the fold's totals. Gives the one that finishes them, which is to follow.
static struct part *add_unfinished(const struct step *step, struct step_parts *parts)
{
    struct step *fold = part_start_unfinished(parts_next(parts), step);
    fold->tensors[0] = parts_add_temporary(parts, step->finish.nodes->type, step_size(step, false));
    add_rest_of_fold(step, fold, parts);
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
            !stretch_is_masked(simplifier, rest, ends.axis, is_last ? left : 0, length))
            continue;
        step_narrow(rest, ends.axis, is_last ? 0 : length, left);
        add_cut(simplifier, ends.axis, parts);
    }
    if (ends.beside_gap == 0 || parts->count >= most ||
        !stretch_is_masked(simplifier, rest, ends.axis, ends.beside_gap,
                           axis->extent - 2 * ends.beside_gap))
        return;
    leave_out_gap(rest, ends.axis, ends.beside_gap);
    add_cut(simplifier, ends.axis, parts);
}

vke_status split_masked(const struct step *step, struct masked_ends ends, struct step_parts *parts)
{
    enum { MOST_CUTS = 2, RESULT_AND_TOTAL = 2 };
    struct {
        struct simplifier simplifier;
        struct part rest;
    } *room = malloc(sizeof *room);
    if (!room)
        return fail_host_memory();
    struct step *rest = part_copy(&room->rest, step);
    bool is_folded = step->axes[ends.axis].is_folded;
    // Taking a step apart may need one more input than its inner folds free.
    int own_joins =
            count_joins(step->tensor_count + (step->inner_count > 1), room->rest.node_count),
        later_joins =
            count_joins(RESULT_AND_TOTAL + __builtin_popcount(formula_tensors(&step->finish)),
                        step->finish.count + 1);
    cut_off(&room->simplifier, ends,
            is_folded ? (int)smaller(larger(own_joins, later_joins), MOST_CUTS) : MOST_CUTS, rest,
            parts);
    int totals = is_folded ? parts->count : 0;
    struct part *last = totals > larger(own_joins, 0) ? add_unfinished(rest, parts) : NULL;
    if (!last)
        part_copy(last = parts_next(parts), rest);
    for (int index = 0; index < totals; index++)
        join_end(last, &parts->each[index].step);
    free(room);
    return VKE_OK;
}
