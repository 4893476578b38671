// A scatter without a sort. Its totals wait in scratch memory, in bins, and each element is folded
// into the bin of its cell. Whatever runs side by side has a copy of the bins to itself.
#include "planner/steps/split_scatter.h"

enum {
    GAP_BYTES = 128, // between the copies of two cores, which must not share a line of cache
    ADDED_AXES = 3,  // of cells, lanes and cores
};

static enum value_type total_type(const struct step *step)
{
    return step->finish.nodes->type;
}

bool scatter_has_bins(const struct step *step)
{
    return (step->fold == REDUCTION_SUM || step->fold == REDUCTION_MAX ||
            step->fold == REDUCTION_MIN) &&
           !type_is_complex(total_type(step)) && step_size(step, true) > 1 &&
           step->axis_count + ADDED_AXES <= STEP_MAX_AXES;
}

// A bin takes its elements one by one, so a sum of real numbers needs twice their precision.
enum value_type bin_type(const struct step *step)
{
    enum value_type type = total_type(step);
    if (step->fold != REDUCTION_SUM || !type_is_real(type))
        return type;
    return type == TYPE_F64 ? TYPE_C128 : TYPE_C64;
}

// Strides in the bins: along the step's rows and places, and from one cell, lane and core to the
// next.
struct bins_layout {
    int64_t axes[STEP_MAX_AXES], cell, lane, core;
};

// Gives the rows consecutive strides from `stride` on, and returns the next.
static int64_t add_rows(const struct step *step, int64_t stride, struct bins_layout *layout)
{
    for (int index = 0; index < step->axis_count; index++) {
        if (step->axes[index].is_folded || step->axes[index].place_stride != 0)
            continue;
        layout->axes[index] = stride;
        stride *= step->axes[index].extent;
    }
    return stride;
}

// A kernel's lanes go along the rows or the copies, whichever are faster. What is dropped has the
// cell after the last.
static void lay_out_bins(const struct step *step, struct bin_copies copies,
                         struct bins_layout *layout)
{
    layout->cell = copies.are_rows_fastest ? add_rows(step, 1, layout) : 1;
    layout->lane = layout->cell * (step_places(step) + 1);
    layout->core = copies.are_rows_fastest ? layout->lane
                                           : add_rows(step, layout->lane * copies.lanes, layout);
    layout->core += GAP_BYTES / type_facts[bin_type(step)].bytes;
    for (int index = 0; index < step->axis_count; index++)
        if (step->axes[index].place_stride != 0)
            layout->axes[index] = step->axes[index].place_stride * layout->cell;
}

// All of the step's elements, into the first copy.
static struct step *add_binning(const struct step *step, struct step_tensor bins,
                                const struct bins_layout *layout, struct step_parts *parts)
{
    struct part *part = parts_next(parts);
    struct step *binning = part_start(part, step, STEP_BINS);
    binning->tensors[0] = bins;
    part_take_formula(part, REGION_BODY, step, &step->body);
    if (bins.type != total_type(step)) {
        binning->fold = REDUCTION_SUM_IN_PAIRS;
        binning->body.nodes[binning->body.count++] =
            (struct node){NODE_FUNCTION, bins.type, FUNCTION_CAST, .argument_count = 1,
                          .arguments = {step->body.count - 1}};
        part->node_count++;
    }
    part_add_region(part, REGION_FINISH,
                    (struct formula){&(struct node){NODE_TOTAL, bins.type}, 1});
    part_take_tensor(part, binning->tensor_count++, step,
                     step->tensor_count - SCATTER_LISTED_CELLS);
    for (int index = 0; index < step->axis_count; index++) {
        binning->axes[index].strides[0] = layout->axes[index];
        if (step->axes[index].place_stride != 0)
            binning->axes[index] = (struct step_axis){1};
    }
    binning->axes[binning->axis_count++] =
        (struct step_axis){step_places(step) + 1, {layout->cell}, .place_stride = 1};
    return binning;
}

// Each core takes a piece of the axis, at which its lanes take turns. What is left over stays with
// the first copy, in a further part.
static void share_among_copies(struct step *binning, struct bin_copies copies,
                               const struct bins_layout *layout, struct step_parts *parts)
{
    struct step_axis *axis = &binning->axes[copies.axis];
    int64_t count = copies.lanes * copies.cores, length = axis->extent / count;
    if (axis->extent % count != 0)
        step_narrow(part_copy(parts_next(parts), binning), copies.axis, count * length,
                    axis->extent % count);
    share_in_turns(binning, copies.axis, (struct sharers){copies.cores, layout->core},
                   (struct sharers){copies.lanes, layout->lane});
}

static void add_combining(const struct step *step, const struct step *binning,
                          struct bin_copies copies, const struct bins_layout *layout,
                          struct step_parts *parts)
{
    struct step *fold = add_combining_fold(step, binning->tensors[0], parts);
    fold->fold = binning->fold;
    if (binning->fold != step->fold)
        part_convert_total(&parts->each[parts->count - 1], binning->tensors[0].type, FUNCTION_REAL);
    for (int index = 0; index < step->axis_count; index++) {
        fold->axes[index].strides[1] = layout->axes[index];
        if (step->axes[index].is_folded)
            fold->axes[index].extent = 1;
    }
    fold->axes[fold->axis_count++] = (struct step_axis){copies.lanes, {0, layout->lane}, true};
    fold->axes[fold->axis_count++] = (struct step_axis){copies.cores, {0, layout->core}, true};
}

void split_bins(const struct step *step, struct bin_copies copies, struct step_parts *parts)
{
    struct bins_layout layout = {0};
    lay_out_bins(step, copies, &layout);
    struct step_tensor bins =
        add_neutral_temporary(step, bin_type(step), layout.core * copies.cores, parts);
    struct step *binning = add_binning(step, bins, &layout, parts);
    if (copies.lanes * copies.cores > 1)
        share_among_copies(binning, copies, &layout, parts);
    add_combining(step, binning, copies, &layout, parts);
}
