#include "planner/launches/tuned_pieces.h"

#include "planner/launches/fold_pieces.h"
#include "runtime/numbers.h"

// In folded elements. Shorter pieces would store about as much as they read.
enum { SHORTEST_PIECE = 16 };

// In folded elements.
static int64_t piece_size(const struct step *step, struct fold_pieces pieces)
{
    int64_t size = pieces.length;
    for (int axis = 0; axis < pieces.axis; axis++)
        size *= step->axes[axis].is_folded ? step->axes[axis].extent : 1;
    return size;
}

// Of about `size` folded elements, which is less than all.
static struct fold_pieces pieces_of_size(const struct step *step, int64_t size)
{
    int axis = 0;
    for (; !step->axes[axis].is_folded || step->axes[axis].extent <= size; axis++)
        size /= step->axes[axis].is_folded ? step->axes[axis].extent : 1;
    int64_t extent = step->axes[axis].extent;
    return (struct fold_pieces){
        axis, extent % size == 0 ? size : split_length(extent, divide_up(extent, size)), true};
}

bool choose_tuned_pieces(struct arrangement *arrangement, const struct capabilities *capabilities,
                         const struct step *step, struct choice choice, struct fold_pieces *pieces)
{
    int64_t whole = step_size(step, true), limit = arrangement->fold_limit;
    if (choice.is_cut && whole <= limit)
        return false;
    bool is_split = choose_fold_pieces(arrangement, capabilities, step, pieces);
    if (choice.doublings == 0 || choice.is_cut)
        return is_split;

    int64_t usual = is_split ? piece_size(step, *pieces) : whole;
    int64_t size = choice.doublings > 0 ? usual >> choice.doublings : usual << -choice.doublings;
    size = smaller(size, limit);
    if (size >= whole)
        return false;
    if (size < SHORTEST_PIECE || size == usual)
        return is_split;
    struct fold_pieces tuned = pieces_of_size(step, size);
    if (piece_size(step, tuned) > limit)
        return is_split;
    tuned.interleave = is_split && pieces->interleave && pieces->axis == tuned.axis;
    *pieces = tuned;
    return true;
}
