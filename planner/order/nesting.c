// Slices are counted through like the digits of a number. A step whose result is kept runs again
// only when a label that reaches it has moved on, so those that reach the least work count fastest.
#include "planner/order/order.h"
#include "runtime/numbers.h"

#include <string.h>

enum {
    // A long label is cut at multiples of this, which keeps its slices aligned.
    PIECE_GRANULE = 8,
    SHORTEST_RAGGED_PIECE = 16, // rounding a shorter one up would undo much of the halving
    DIVISORS_TRIED = 4096,      // in search of equal pieces, so that a large prime ends the search
};

int64_t finer_piece(int64_t extent, int64_t piece, bool may_become_ragged)
{
    int64_t half = divide_up(piece, 2);
    bool is_ragged = extent % piece != 0;
    if (half >= SHORTEST_RAGGED_PIECE && (is_ragged || may_become_ragged))
        return round_up(half, PIECE_GRANULE);
    if (is_ragged)
        return half;
    for (int64_t tried = 0, count = divide_up(extent, half); tried < DIVISORS_TRIED;
         tried++, count++)
        if (extent % count == 0)
            return extent / count;
    return 1;
}

// Ties go by the label, so that the numbering does not depend on how the labels were come by.
static bool counts_faster(int label, double work, int other, double other_work,
                          const enum label_role *roles)
{
    if (roles[label] != roles[other])
        return roles[label] == ROLE_FOLDED;
    return work != other_work ? work < other_work : label < other;
}

void nest_labels(struct sliced_label *sliced, int count, const enum label_role *roles,
                 struct reached_work *works, int work_count)
{
    struct sliced_label given[SLICING_MAX_LABELS];
    memcpy(given, sliced, (size_t)count * sizeof *given);
    uint64_t placed = 0;
    for (int place = 0; place < count; place++) {
        double reached[SLICING_MAX_LABELS] = {0}; // that no faster label reaches
        int left = 0, best = -1;
        for (int index = 0; index < work_count; index++) {
            if (works[index].reach & placed)
                continue;
            for (uint64_t bits = works[index].reach; bits; bits &= bits - 1)
                reached[__builtin_ctzll(bits)] += works[index].work;
            works[left++] = works[index];
        }
        work_count = left;
        for (int bit = 0; bit < count; bit++)
            if (!(placed >> bit & 1) &&
                (best < 0 || counts_faster(given[bit].label, reached[bit], given[best].label,
                                           reached[best], roles)))
                best = bit;
        sliced[place] = given[best];
        placed |= 1ULL << best;
    }
}
