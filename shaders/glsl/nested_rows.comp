// A nested fold of little depth, as in KeOps. Each team owns one run of rows, keeps in registers all
// that is the same throughout them, and walks the folded axes TOGETHER elements at a time. For each it
// runs the inner folds, unrolled, and feeds what they give to the WIDTH totals of each row.
const Group KEPT = GROUP_0;
const Group FOLDED = GROUP_1; // in blocks, each summed on its own before it joins the total
const Group WIDTH_AXIS = GROUP_2;
const Group DEPTH_AXIS_0 = GROUP_3;

uint remaining;

#define OWN(name) name##_0
#include "nested_rows_inner.glsl"
#if INNER_FOLDS > 1
const Group DEPTH_AXIS_1 = GROUP_4;
#define OWN(name) name##_1
#include "nested_rows_inner.glsl"
#define scores values_1
#else
#define scores values_0
#endif

// With a softmax, the sum of the weights is one more total.
const int TOTALS = WIDTH + WEIGHS_BY_SOFTMAX;
Early fixed_early[WIDTH][RUN];
Total block[TOTALS][RUN], totals[TOTALS][RUN];

#if WEIGHS_BY_SOFTMAX
#include "running_softmax.glsl"
Total peaks[RUN];

void turn_scores_into_weights(const int count) {
    UNROLL for (int index = 0; index < RUN; index++) {
        Total before = peaks[index];
        UNROLL for (int turn = 0; turn < count; turn++)
            peaks[index] = higher(peaks[index], scores[turn][index]);
        Total factor = fall_from(peaks[index], before);
        UNROLL for (int place = 0; place < TOTALS; place++)
            block[place][index] = multiply(block[place][index], factor);
        UNROLL for (int turn = 0; turn < count; turn++) {
            scores[turn][index] = weight_of(peaks[index], scores[turn][index]);
            block[WIDTH][index] = add(block[WIDTH][index], scores[turn][index]);
        }
    }
}
#endif

void fold_together(Offsets first, const int count) {
    Offsets at[TOGETHER];
    UNROLL for (int turn = 0; turn < count; turn++)
        at[turn] = advance(first, strides_of(FOLDED), turn);
    fold_inner_0(at, count);
#if INNER_FOLDS > 1
    fold_inner_1(at, count);
#endif
#if WEIGHS_BY_SOFTMAX
    turn_scores_into_weights(count);
#endif
    UNROLL for (uint place = 0; place < WIDTH; place++) {
        UNROLL for (int turn = 0; turn < count; turn++) {
            Early run[RUN] = fixed_early[place];
            load_early_part(~FIXED_TENSORS, at[turn], strides_of(WIDTH_AXIS), place, strides_of(KEPT), remaining, run);
            UNROLL for (int index = 0; index < RUN; index++) {
                inner_0 = values_0[turn][index];
#if INNER_FOLDS > 1
                inner_1 = values_1[turn][index];
#endif
                block[place][index] = accumulate(block[place][index], run[index]);
            }
        }
    }
}

void fold_range(Offsets start, uint first, uint end, const int together) {
    int left = countdown(end - first);
    ROLLED do {
        fold_together(advance(start, strides_of(FOLDED), first), together);
        first += together;
    } while ((left -= together) > 0);
}

void fold_block(Offsets start, uint piece) {
#if WEIGHS_BY_SOFTMAX
    Total before[RUN] = peaks;
#endif
    UNROLL for (int place = 0; place < TOTALS; place++)
        UNROLL for (int index = 0; index < RUN; index++)
            block[place][index] = neutral();
    uint count;
    Offsets at = locate(start, FOLDED, piece, count);
    count = min(count, FOLDED.width);
    uint unrolled = count - count % TOGETHER;
    if (FOLD_REMAINDER == 0 || unrolled > 0)
        fold_range(at, 0, unrolled, TOGETHER);
#if FOLD_REMAINDER
    if (unrolled < count)
        fold_range(at, unrolled, count, 1);
#endif
    UNROLL for (int index = 0; index < RUN; index++) {
#if WEIGHS_BY_SOFTMAX
        Total factor = fall_from(peaks[index], before[index]);
        UNROLL for (int place = 0; place < TOTALS; place++)
            totals[place][index] = multiply(totals[place][index], factor);
#endif
        UNROLL for (int place = 0; place < TOTALS; place++)
            totals[place][index] = combine(totals[place][index], block[place][index]);
    }
}

void main() {
    uint piece = workgroup_index() * TEAMS + team_index();
    Offsets start = locate(origin, KEPT, min(piece, size_of(KEPT) - 1), remaining);
    load_fixed_0(start);
#if INNER_FOLDS > 1
    load_fixed_1(start);
#endif
    UNROLL for (uint place = 0; place < WIDTH; place++)
        load_early_part(FIXED_TENSORS, start, strides_of(WIDTH_AXIS), place, strides_of(KEPT), remaining, fixed_early[place]);
    UNROLL for (int index = 0; index < RUN; index++) {
        UNROLL for (int place = 0; place < TOTALS; place++)
            totals[place][index] = neutral();
#if WEIGHS_BY_SOFTMAX
        set_lowest(peaks[index]);
#endif
    }

    uint folded_piece = 0;
    ROLLED do {
        fold_block(start, folded_piece);
    } while (++folded_piece < size_of(FOLDED));

    UNROLL for (uint place = 0; place < WIDTH; place++) {
#if WEIGHS_BY_SOFTMAX
        UNROLL for (int index = 0; index < RUN; index++)
            totals[place][index] = divide(totals[place][index], totals[WIDTH][index]);
#endif
        if (piece < size_of(KEPT))
            finish_run(totals[place], advance(start, strides_of(WIDTH_AXIS), place), strides_of(KEPT), remaining);
    }
}
