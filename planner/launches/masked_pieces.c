#include "planner/launches/masked_pieces.h"

#include "planner/launches/excess.h"
#include "planner/steps/split.h"
#include "shaders/kernels/nested.h"

#include <math.h>

enum {
    LAUNCHES_WORTH_A_PIECE = 16, // its work takes at least as long as starting so many
    ROWS_PER_COMPUTE_UNIT = 128, // that a piece needs to keep the device busy
    LOAD_INSTRUCTIONS = 4,       // what reading an element is taken to cost
};

#define LEAST_MASKED_SHARE 0.125
#define NARROW_MASKED_SHARE 0.875

static int64_t count_rows(const struct step *step)
{
    int64_t rows = 1;
    for (const struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++)
        if (!axis->is_folded && !(step->kind == STEP_NESTED && nested_axis_is_width(step, axis)))
            rows = saturating_product(rows, axis->extent);
    return rows;
}

// Roughly, in nanoseconds.
static double cost_of(const struct step *step, const struct capabilities *capabilities)
{
    struct weights weights = step_weights(step, capabilities->divides_exactly);
    double instructions = weights.body + weights.inner_finishes + LOAD_INSTRUCTIONS;
    for (int inner = 0; inner < step->inner_count; inner++)
        instructions += weights.inner_bodies[inner] * (double)step->depths[inner].extent;
    for (const struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++)
        if (step->kind == STEP_NESTED && nested_axis_is_width(step, axis))
            instructions += weights.body * (double)axis->extent;
    return (double)count_rows(step) * (double)step_size(step, true) * instructions *
           rates_of(capabilities)->instruction / capabilities->compute_units;
}

// Copies the step, with only the rows of one piece.
static struct step *masked_piece(const struct step *step, const struct masked_pieces *pieces,
                                 int index, struct masked_room *room)
{
    struct step *piece = part_copy(&room->piece, step);
    int64_t first = index * pieces->length;
    if (pieces->axis >= 0)
        step_narrow(piece, pieces->axis, first,
                    smaller(pieces->length, step->axes[pieces->axis].extent - first));
    return piece;
}

// A mask in the folds hides the ends of a folded axis. One in the finish hides those of a kept one,
// and the rows are then cut across the result's faster axis.
static void find_axes(const struct step *step, int *rows, int *ends)
{
    unsigned folded = step_folded_tensors(step), late = formula_tensors(&step->finish);
    *rows = step_mask_axis(step, folded, false, -1);
    if ((*ends = step_mask_axis(step, folded, true, -1)) >= 0)
        return;
    int longest = step_mask_axis(step, late, false, -1),
        other = step_mask_axis(step, late, false, longest);
    bool is_turned = other >= 0 && axis_is_faster(&step->axes[other], &step->axes[longest], 0);
    *ends = is_turned ? other : longest;
    *rows = is_turned ? longest : other;
}

bool step_may_have_masked_ends(const struct step *step)
{
    if ((step_has_order(step) && !reductions[step->fold].descends) ||
        (step->kind != STEP_NESTED && step_needs_whole_rows(step)))
        return false;
    int rows, ends;
    find_axes(step, &rows, &ends);
    return ends >= 0 && (!step_has_order(step) || step->axes[ends].is_folded);
}

int find_folded_rows(const struct step *step)
{
    unsigned folded = step_folded_tensors(step);
    int rows, ends, largest = step_largest_tensor(step, folded);
    find_axes(step, &rows, &ends);
    int other = step_mask_axis(step, folded, true, ends);
    if (rows >= 0 || other < 0 || step_needs_whole_rows(step))
        return -1;
    return axis_is_faster(&step->axes[other], &step->axes[ends], largest) ? ends : other;
}

struct cutting {
    const struct chooser *chooser;
    const struct step *step;
    int axis; // of the ends
    struct masked_room *room;
    struct masked_pieces *pieces;
};

static void set_count(struct cutting cutting, int64_t wanted)
{
    struct masked_pieces *pieces = cutting.pieces;
    int64_t extent = pieces->axis >= 0 ? cutting.step->axes[pieces->axis].extent : 1;
    pieces->length = wanted > 1 ? split_length(extent, wanted) : extent;
    pieces->count = (int)divide_up(extent, pieces->length);
}

static vke_status find_ends(struct cutting cutting, int index)
{
    return find_masked_ends(masked_piece(cutting.step, cutting.pieces, index, cutting.room),
                            cutting.axis, split_granule(cutting.step->axes[cutting.axis].extent),
                            &cutting.pieces->ends[index]);
}

vke_status split_masked_piece(const struct step *step, const struct masked_pieces *pieces,
                              int index, struct masked_room *room)
{
    room->parts.count = room->parts.temporary_count = 0;
    return split_masked(masked_piece(step, pieces, index, room), pieces->ends[index], &room->parts);
}

static vke_status add_cost(struct cutting cutting, double times, double *cost)
{
    struct step_parts *parts = &cutting.room->parts;
    double own = 0;
    for (int index = 0; index < parts->count; index++)
        step_normalise(&parts->each[index].step);
    TRY(estimate_parts(cutting.chooser, parts, &own));
    *cost += own * times;
    return VKE_OK;
}

// Finer pieces leave out more, but fill their tiles less and pack the other operand more often. Two
// of them stand for all.
static vke_status keep_cheapest(struct cutting cutting, int64_t most)
{
    struct masked_pieces *pieces = cutting.pieces;
    double least = 0, cost = 0;
    int64_t best = 0;
    cutting.room->parts.count = 0;
    part_copy(parts_next(&cutting.room->parts), cutting.step);
    TRY(add_cost(cutting, 1, &least));
    for (int64_t wanted = 1; wanted <= most && (wanted <= 4 || cost == least); wanted *= 2) {
        set_count(cutting, wanted);
        cost = 0;
        for (int turn = 0; turn < 2; turn++) {
            int index = turn ? pieces->count - 1 - pieces->count / 4 : pieces->count / 4;
            TRY(find_ends(cutting, index));
            TRY(split_masked_piece(cutting.step, pieces, index, cutting.room));
            TRY(add_cost(cutting, pieces->count / 2.0, &cost));
        }
        best = cost < least ? wanted : best;
        least = fmin(least, cost);
    }
    set_count(cutting, best);
    pieces->count *= best > 0;
    return VKE_OK;
}

vke_status choose_masked_pieces(const struct chooser *chooser, const struct step *step,
                                struct masked_room *room, struct masked_pieces *pieces)
{
    const struct capabilities *capabilities = chooser->capabilities;
    struct cutting cutting = {chooser, step, .room = room, pieces};
    *pieces = (struct masked_pieces){0};
    find_axes(step, &pieces->axis, &cutting.axis);
    double affordable =
        cost_of(step, capabilities) / LAUNCHES_WORTH_A_PIECE / least_tiled_cost(capabilities);
    if (affordable < 1)
        return VKE_OK;
    int64_t filling = count_rows(step) / ROWS_PER_COMPUTE_UNIT / capabilities->compute_units;
    int64_t most = smaller((int64_t)fmin(affordable, MAX_MASKED_PIECES), larger(filling, 1));
    most = smaller(most, pieces->axis >= 0 ? step->axes[pieces->axis].extent : 1);
    set_count(cutting, smaller(most, AMPLE_MASKED_PIECES));
    int64_t extent = step->axes[cutting.axis].extent;
    double masked = 0;
    for (int index = 0; index < pieces->count; index++) {
        TRY(find_ends(cutting, index));
        masked += (double)masked_length(pieces->ends[index], extent) / (double)extent;
    }
    pieces->count *= masked >= LEAST_MASKED_SHARE * pieces->count;
    // A GPU's nested kernels pack nothing, so they lose nothing by fine pieces.
    if (pieces->count == 0 || (step->kind == STEP_NESTED && capabilities->kind != VKE_DEVICE_CPU) ||
        find_excess(step, capabilities).axis >= 0)
        return VKE_OK;
    bool is_narrow = masked >= NARROW_MASKED_SHARE * pieces->count;
    TRY(keep_cheapest(cutting, is_narrow ? most : smaller(most, AMPLE_MASKED_PIECES)));
    for (int index = 0; index < pieces->count; index++)
        TRY(find_ends(cutting, index));
    return VKE_OK;
}
