// A contraction for GPUs. A workgroup owns ROWS × COLUMNS outputs and passes DEPTH of each operand
// at a time through shared memory; a thread keeps THREAD_ROWS × THREAD_COLUMNS totals in registers.
// Each operand is fetched in the direction in which it is contiguous, RUN elements at once where it
// is aligned, and one slice ahead of the arithmetic.
#include "contract.glsl"
#include "contract_slices.glsl"

// Threads fill strips of SUBGROUP_COLUMNS outputs from the top, so that a subgroup of any size has a
// compact tile and its lanes share most of what they read. A thread's rows and columns come in
// runs, spread over the workgroup's tile so that banks do not conflict.
const uint THREADS_ACROSS = COLUMNS / THREAD_COLUMNS, THREADS_DOWN = ROWS / THREAD_ROWS;
const uint LANES_ACROSS = SUBGROUP_COLUMNS / THREAD_COLUMNS;
uint own_row_run(int run) { return run * THREADS_DOWN + place_in_grid(LANES_ACROSS) / LANES_ACROSS % THREADS_DOWN; }
uint own_column_run(int run) {
    uint strip = place_in_grid(LANES_ACROSS) / (LANES_ACROSS * THREADS_DOWN);
    return run * THREADS_ACROSS + strip * LANES_ACROSS + place_in_grid(LANES_ACROSS) % LANES_ACROSS;
}
uint own_row(int index) { return own_row_run(index / RUN) * RUN + index % RUN; }
uint own_column(int index) { return own_column_run(index / RUN) * RUN + index % RUN; }

Total totals[THREAD_ROWS][THREAD_COLUMNS];
#if HOLDS_LATE
Late held[THREAD_ROWS][THREAD_COLUMNS];
#endif

void accumulate_depth(uint depth) {
    RunOf(Left) left[THREAD_ROWS / RUN];
    RunOf(Right) right[THREAD_COLUMNS / RUN];
    UNROLL for (int run = 0; run < THREAD_ROWS / RUN; run++)
        left[run] = left_slices[own_buffer][depth][own_row_run(run)];
    UNROLL for (int run = 0; run < THREAD_COLUMNS / RUN; run++)
        right[run] = right_slices[own_buffer][depth][own_column_run(run)];
    UNROLL for (int row = 0; row < THREAD_ROWS; row++) {
        UNROLL for (int column = 0; column < THREAD_COLUMNS; column++) {
            Early pair = Early(left[row / RUN][row % RUN], right[column / RUN][column % RUN]);
#if HOLDS_LATE
            late = held[row][column];
#endif
            totals[row][column] = accumulate(totals[row][column], pair);
        }
    }
}

#include "contract_depths.glsl"

#if STAGED_STRIDE > 0
// One of each thread's rows at a time.
#define STAGED_LINES THREADS_DOWN
#define OUTPUT_AXES COLUMN_AXES
#define OUTPUT_COLUMNS COLUMNS
shared Total staged[STAGED_LINES * STAGED_STRIDE];
uint row_of_line(uint line) { return line * RUN; }
Total staged_total(uint index) { return staged[index]; }
void staged_run(uint index, out Total run[RUN]) {
    UNROLL for (int place = 0; place < RUN; place++)
        run[place] = staged[index + place];
}
#include "contract_staged.glsl"

void finish_tile(Offsets start, Tile tile) {
    UNROLL for (int row = 0; row < THREAD_ROWS; row++) {
        if (row > 0)
            barrier();
        UNROLL for (int column = 0; column < THREAD_COLUMNS; column++)
            staged[staged_index(own_row_run(0), own_column(column))] = totals[0][column];
        MOVE_UP(totals, 1);
        barrier();
        finish_staged(start, tile.row * ROWS + row / RUN * THREADS_DOWN * RUN + row % RUN, tile.column * COLUMNS);
    }
}
#else
void finish_tile(Offsets start, Tile tile) {
    UNROLL for (int row = 0; row < THREAD_ROWS; row++) {
        uint row_index = tile.row * ROWS + own_row(row);
        Offsets row_start = locate_clamped(start, ROW_AXES, row_index);
        Total line[THREAD_COLUMNS] = totals[0];
        UNROLL for (int first = 0; first < THREAD_COLUMNS; first += OUTPUT_RUN) {
            uint column_index = tile.column * COLUMNS + own_column(first);
            if (row_index < size_of(ROW_AXES) && column_index < size_of(COLUMN_AXES)) {
                uint remaining;
                Offsets at = locate(row_start, COLUMN_AXES, column_index, remaining);
#if OUTPUT_RUN == 1
                finish(line[0], at);
#else
                Total run[RUN];
                UNROLL for (int index = 0; index < RUN; index++)
                    run[index] = line[index];
                finish_run(run, at, strides_of(COLUMN_AXES), OUTPUT_WHOLE_RUNS != 0 ? RUN : remaining);
#endif
            }
            MOVE_UP(line, OUTPUT_RUN);
        }
        MOVE_UP(totals, 1);
    }
}
#endif

#if HOLDS_LATE
void load_held(Offsets start, Tile tile) {
    UNROLL for (int row = 0; row < THREAD_ROWS; row++) {
        Offsets row_start = locate_clamped(start, ROW_AXES, tile.row * ROWS + own_row(row));
        UNROLL for (int column = 0; column < THREAD_COLUMNS; column++)
            held[row][column] = load_late(locate_clamped(row_start, COLUMN_AXES, tile.column * COLUMNS + own_column(column)));
    }
}
#endif

void main() {
    Tile tile = find_tile();
    Offsets start = locate(origin, BATCH_AXES, tile.batch);
    left_locate(start, tile.row * ROWS);
    right_locate(start, tile.column * COLUMNS);
    UNROLL for (int row = 0; row < THREAD_ROWS; row++)
        UNROLL for (int column = 0; column < THREAD_COLUMNS; column++)
            totals[row][column] = neutral();
#if HOLDS_LATE
    load_held(start, tile);
#endif

    accumulate_all_depths();
    finish_tile(start, tile);
}
