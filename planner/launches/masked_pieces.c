#include "planner/launches/masked_pieces.h"

#include "planner/steps/split.h"
#include "shaders/kernels/nested.h"

#include <math.h>

enum {
    LAUNCHES_WORTH_A_PIECE = 16, // its work takes at least as long as starting so many
    ROWS_PER_COMPUTE_UNIT = 128, // that a piece needs to keep the device busy
    LOAD_INSTRUCTIONS = 4,       // what reading an element is taken to cost
};

#define LEAST_MASKED_SHARE 0.125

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

struct step *masked_piece(const struct step *step, const struct masked_pieces *pieces, int index,
                          struct part *room)
{
    struct step *piece = part_copy(room, step);
    int64_t first = index * pieces->length;
    if (pieces->axis >= 0)
        step_narrow(piece, pieces->axis, first,
                    smaller(pieces->length, step->axes[pieces->axis].extent - first));
    return piece;
}

vke_status choose_masked_pieces(const struct step *step, const struct capabilities *capabilities,
                                struct part *room, struct masked_pieces *pieces)
{
    *pieces = (struct masked_pieces){.axis = step_position_axis(step, false)};
    int folded = step_position_axis(step, true), count = 1;
    if (folded < 0 || (step->kind != STEP_NESTED && step_needs_whole_rows(step)))
        return VKE_OK;
    double most =
        cost_of(step, capabilities) / LAUNCHES_WORTH_A_PIECE / least_tiled_cost(capabilities);
    if (most < 1)
        return VKE_OK;
    if (pieces->axis >= 0) {
        int64_t extent = step->axes[pieces->axis].extent;
        int64_t filling = count_rows(step) / ROWS_PER_COMPUTE_UNIT / capabilities->compute_units;
        int64_t wanted = smaller((int64_t)fmin(most, MAX_MASKED_PIECES), smaller(filling, extent));
        pieces->length = wanted > 1 ? split_length(extent, wanted) : extent;
        count = (int)divide_up(extent, pieces->length);
    }
    int64_t extent = step->axes[folded].extent;
    double masked = 0;
    for (int index = 0; index < count; index++) {
        struct masked_ends *ends = &pieces->ends[index];
        TRY(find_masked_ends(masked_piece(step, pieces, index, room), folded, split_granule(extent),
                             ends));
        masked += (double)(ends->first + ends->last) / (double)extent;
    }
    pieces->count = masked >= LEAST_MASKED_SHARE * count ? count : 0;
    return VKE_OK;
}
