// A nested fold whose inner fold is a deep contraction, for GPUs, as in FlashAttention. A workgroup
// owns ROWS rows, and takes the folded axes COLUMNS elements at a time. It computes that tile of the
// inner fold as contract_shared.comp would, and passes it through shared memory to the outer fold.
//
// A thread has the same RUN rows throughout, and RUN columns of the inner tile. Of the outer totals it
// has WIDTH_RUNS runs along the width. Without a width, the threads of a row take turns at the columns.
#include "contract.glsl"
#include "contract_slices.glsl"
const Group WIDTH_AXES = GROUP_4;

const uint THREADS_ACROSS = COLUMNS / RUN;
const int OWN_RUNS = max(WIDTH_RUNS, 1), OWN_RUN = WIDTH_RUNS > 0 ? RUN : 1;
uint own_row_run() { return place_in_grid(THREADS_ACROSS) / THREADS_ACROSS; }
uint own_row(uint index) { return own_row_run() * RUN + index; }
uint own_column_run() { return place_in_grid(THREADS_ACROSS) % THREADS_ACROSS; }

Total_0 inner_totals[RUN][RUN];
Settled_0 inner_values[RUN][RUN];
shared RunOf(Settled_0) inner_tile[COLUMNS][ROWS / RUN + 1];
// Neighbouring threads write neighbouring lines, which are in different banks.
uint line_of_column(uint column) { return column % RUN * THREADS_ACROSS + column / RUN; }

void write_line(uint line, Settled_0 values[RUN]) {
    RunOf(Settled_0) run;
    UNROLL for (int row = 0; row < RUN; row++)
        run[row] = values[row];
    inner_tile[line][own_row_run()] = run;
}

Offsets rows[RUN], widths[OWN_RUNS];
uint widths_remaining[OWN_RUNS];
Total totals[RUN][OWN_RUNS][RUN];

#if WEIGHS_BY_SOFTMAX || WIDTH_RUNS == 0
shared Total row_parts[THREADS_ACROSS][ROWS + 1];

// Gives each thread the fold of what those of its rows have.
void combine_across(inout Total own[RUN]) {
    barrier();
    UNROLL for (int row = 0; row < RUN; row++) {
        row_parts[own_column_run()][own_row(row)] = own[row];
        own[row] = neutral();
    }
    barrier();
    ROLLED for (int other = 0; other < THREADS_ACROSS; other++)
        UNROLL for (int row = 0; row < RUN; row++)
            own[row] = combine(own[row], row_parts[other][own_row(row)]);
}
#endif

void accumulate_depth(uint depth) {
    RunOf(Left) left = left_slices[own_buffer][depth][own_row_run()];
    RunOf(Right) right = right_slices[own_buffer][depth][own_column_run()];
    UNROLL for (int row = 0; row < RUN; row++)
        UNROLL for (int column = 0; column < RUN; column++)
            inner_totals[row][column] = accumulate_0(inner_totals[row][column], Early_0(left[row], right[column]));
}

#include "contract_depths.glsl"

void fold_inner(Offsets start, uint first_column) {
    right_locate(start, first_column);
    UNROLL for (int row = 0; row < RUN; row++)
        UNROLL for (int column = 0; column < RUN; column++)
            inner_totals[row][column] = neutral_0();
    accumulate_all_depths();
    UNROLL for (int column = 0; column < RUN; column++) {
        Offsets at = locate_clamped(start, COLUMN_AXES, first_column + own_column_run() * RUN + column);
        UNROLL for (int row = 0; row < RUN; row++)
            inner_values[row][column] = settle_0(inner_totals[row][column], load_late_0(advance(at, rows[row])));
    }
}

#if WEIGHS_BY_SOFTMAX
#include "running_softmax.glsl"
Total peaks[RUN], sums[RUN]; // a row's threads have the same peak, and each a part of the sum

// The threads of a row meet in the inner tile, which is free until the weights are known.
void raise_peaks() {
    UNROLL for (int row = 0; row < RUN; row++)
        UNROLL for (int column = 0; column < RUN; column++)
            peaks[row] = higher(peaks[row], inner_values[row][column]);
    write_line(own_column_run(), peaks);
    barrier();
    UNROLL for (int other = 0; other < THREADS_ACROSS; other++) {
        RunOf(Total) others = inner_tile[other][own_row_run()];
        UNROLL for (int row = 0; row < RUN; row++)
            peaks[row] = max(peaks[row], others[row]);
    }
    barrier();
}

// A column beyond the last repeats that one's score, and has no weight.
void turn_scores_into_weights(uint count) {
    Total before[RUN] = peaks;
    raise_peaks();
    UNROLL for (int row = 0; row < RUN; row++) {
        Total sum = Total(0);
        UNROLL for (int column = 0; column < RUN; column++) {
            inner_values[row][column] = weight_of(peaks[row], inner_values[row][column]);
            sum = add(sum, own_column_run() * RUN + column < count ? inner_values[row][column] : Total(0));
        }
        Total factor = fall_from(peaks[row], before[row]);
        sums[row] = multiply_add(sums[row], factor, sum);
        UNROLL for (int run = 0; run < OWN_RUNS; run++)
            UNROLL for (int index = 0; index < OWN_RUN; index++)
                totals[row][run][index] = multiply(totals[row][run][index], factor);
    }
}
#endif

void share_inner_tile() {
    UNROLL for (int column = 0; column < RUN; column++) {
        Settled_0 values[RUN];
        UNROLL for (int row = 0; row < RUN; row++)
            values[row] = inner_values[row][column];
        write_line(line_of_column(own_column_run() * RUN + column), values);
    }
}

// The tile is summed on its own before it joins the totals.
Total block[RUN][OWN_RUNS][OWN_RUN];

void fold_column(Offsets start, uint first_column, uint column) {
    Offsets at = locate_clamped(start, COLUMN_AXES, first_column + column);
    RunOf(Settled_0) values = inner_tile[line_of_column(column)][own_row_run()];
    UNROLL for (int run = 0; run < OWN_RUNS; run++) {
        Early early[RUN];
        UNROLL for (int row = 0; row < RUN; row++) {
            if (row == 0 || BODY_HAS_ROWS != 0)
                load_early_run(advance(advance(at, widths[run]), rows[row]), strides_of(WIDTH_AXES), widths_remaining[run], early);
            inner_0 = values[row];
            UNROLL for (int index = 0; index < OWN_RUN; index++)
                block[row][run][index] = accumulate(block[row][run][index], early[index]);
        }
    }
}

void fold_outer(Offsets start, uint first_column, uint count) {
    UNROLL for (int row = 0; row < RUN; row++)
        UNROLL for (int run = 0; run < OWN_RUNS; run++)
            UNROLL for (int index = 0; index < OWN_RUN; index++)
                block[row][run][index] = neutral();
    const uint STEP = WIDTH_RUNS > 0 ? 1 : THREADS_ACROSS;
    uint column = own_column_run() % STEP;
#if COLUMNS_TOGETHER > 1
    // So that the loads of several are under way at once.
    ROLLED for (uint part = 0; part < count / COLUMNS_TOGETHER; part++)
        UNROLL for (uint turn = 0; turn < COLUMNS_TOGETHER; turn++)
            fold_column(start, first_column, part * COLUMNS_TOGETHER + turn);
    column = count - count % COLUMNS_TOGETHER;
#endif
    ROLLED for (; column < count; column += STEP)
        fold_column(start, first_column, column);
    UNROLL for (int row = 0; row < RUN; row++)
        UNROLL for (int run = 0; run < OWN_RUNS; run++)
            UNROLL for (int index = 0; index < OWN_RUN; index++)
                totals[row][run][index] = combine(totals[row][run][index], block[row][run][index]);
}

uint own_width_piece(Tile tile, int run) { return (tile.column * OWN_RUNS + run) * THREADS_ACROSS + own_column_run(); }

#if WIDTH_RUNS == 0
// The first threads of a row take one row each, so that neighbours store neighbours.
Total own_of(Total each[RUN]) {
    combine_across(each);
    Total own = each[0];
    UNROLL for (int row = 1; row < RUN; row++)
        own = own_column_run() == row ? each[row] : own;
    return own;
}

void finish_tile(Offsets start, Tile tile) {
    Total each[RUN];
    UNROLL for (int row = 0; row < RUN; row++)
        each[row] = totals[row][0][0];
    Total total = own_of(each);
#if WEIGHS_BY_SOFTMAX
    total = divide(total, own_of(sums));
#endif
    uint row = tile.row * ROWS + own_row(own_column_run());
    if (own_column_run() < RUN && row < size_of(ROW_AXES))
        finish(total, locate(start, ROW_AXES, row));
}
#else
void finish_tile(Offsets start, Tile tile) {
#if WEIGHS_BY_SOFTMAX
    combine_across(sums);
#endif
    ROLLED for (uint row = tile.row * ROWS + own_row(0); row < min(tile.row * ROWS + own_row(RUN), size_of(ROW_AXES)); row++) {
        UNROLL for (int run = 0; run < OWN_RUNS; run++) {
#if WEIGHS_BY_SOFTMAX
            UNROLL for (int index = 0; index < RUN; index++)
                totals[0][run][index] = divide(totals[0][run][index], sums[0]);
#endif
            if (own_width_piece(tile, run) < size_of(WIDTH_AXES))
                finish_run(totals[0][run], advance(locate(start, ROW_AXES, row), widths[run]), strides_of(WIDTH_AXES), widths_remaining[run]);
        }
        MOVE_UP(totals, 1);
#if WEIGHS_BY_SOFTMAX
        MOVE_UP(sums, 1);
#endif
    }
}
#endif

void main() {
    Tile tile = find_tile(); // whose column counts along the width
    Offsets start = locate(origin, BATCH_AXES, tile.batch);
    left_locate(start, tile.row * ROWS);
    UNROLL for (int run = 0; run < OWN_RUNS; run++)
        widths[run] = locate(NO_OFFSETS, WIDTH_AXES, min(own_width_piece(tile, run), size_of(WIDTH_AXES) - 1), widths_remaining[run]);
    UNROLL for (int row = 0; row < RUN; row++) {
        rows[row] = locate_clamped(NO_OFFSETS, ROW_AXES, tile.row * ROWS + own_row(row));
        UNROLL for (int run = 0; run < OWN_RUNS; run++)
            UNROLL for (int index = 0; index < OWN_RUN; index++)
                totals[row][run][index] = neutral();
#if WEIGHS_BY_SOFTMAX
        set_lowest(peaks[row]);
        set_zero(sums[row]);
#endif
    }

    // Each barrier of the inner fold also parts one tile's reading from the next one's writing.
    ROLLED for (uint first_column = 0; first_column < size_of(COLUMN_AXES); first_column += COLUMNS) {
        uint count = min(size_of(COLUMN_AXES) - first_column, COLUMNS);
        fold_inner(start, first_column);
#if WEIGHS_BY_SOFTMAX
        turn_scores_into_weights(count);
#endif
        share_inner_tile();
        barrier();
        fold_outer(start, first_column, count);
    }
    finish_tile(start, tile);
}
