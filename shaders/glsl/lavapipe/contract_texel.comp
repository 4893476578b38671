// A contraction for older lavapipe. A workgroup is one subgroup and owns ROWS × (THREADS × RUN) outputs,
// with no shared memory and no barrier: all lanes share the rows of the left operand, and each lane
// owns RUN columns of the right. The depth is unrolled DEPTH times, and summed in blocks.
//
// A packed operand is a series of panels, one for each tile, in which the depth is the slow axis.
#include "contract.glsl"

const uint COLUMNS = THREADS * RUN;

Total block[ROWS][RUN];
#if HOLDS_LATE
Late held[ROWS][RUN];
#endif

// Where an invocation's column `index` lies in the tile.
uint own_column(int index) { return team_index() * RUN + place_in_run(index); }

// The stride along the depth, as a constant where the template knows it and otherwise at run time.
const uint LEFT_AHEAD = LEFT_DEPTH_STRIDE, RIGHT_AHEAD = RIGHT_PACKED * COLUMNS;
uint left_stride() { return LEFT_AHEAD != 0 ? 0 : offset_in(strides_of(DEPTH_AXES), 1); }
uint right_stride() { return RIGHT_AHEAD != 0 ? 0 : offset_in(strides_of(DEPTH_AXES), 2); }

void load_right(uint at, int depth, out Right right[RUN]) {
    load_run_2(at + depth * right_stride(), depth * RIGHT_AHEAD, 1, COLUMNS, right);
}

#include "lavapipe/contract_texel_left.glsl"

void fold_range(Offsets start, uint right_start, uint first, uint end, const int together) {
    ROLLED do {
        Offsets at = advance(start, strides_of(DEPTH_AXES), first);
        accumulate_depths(offset_in(at, 1), right_start + offset_in(at, 2), together);
    } while ((first += together) < end);
}

void fold_block(uint piece, uint right_start) {
    UNROLL for (int row = 0; row < ROWS; row++)
        UNROLL for (int index = 0; index < RUN; index++)
            block[row][index] = neutral();
    uint count;
    Offsets at = locate(NO_OFFSETS, DEPTH_AXES, piece, count);
    count = min(count, DEPTH_AXES.width);
    uint unrolled = count - count % DEPTH;
    if (DEPTH_REMAINDER == 0 || unrolled > 0)
        fold_range(at, right_start, 0, unrolled, DEPTH);
#if DEPTH_REMAINDER
#if DEPTH >= 16
    if (unrolled < count - count % 4)
        fold_range(at, right_start, unrolled, count - count % 4, 4);
    unrolled = count - count % 4;
#endif
    if (unrolled < count)
        fold_range(at, right_start, unrolled, count, 1);
#endif
}

#if ONE_BLOCK
#define totals block
void fold_blocks(uint right_start) { fold_block(0, right_start); }
#else
Total totals[ROWS][RUN];

void fold_blocks(uint right_start) {
    UNROLL for (int row = 0; row < ROWS; row++)
        UNROLL for (int index = 0; index < RUN; index++)
            totals[row][index] = neutral();
    uint piece = 0;
    ROLLED do {
        fold_block(piece, right_start);
        UNROLL for (int row = 0; row < ROWS; row++)
            UNROLL for (int index = 0; index < RUN; index++)
                totals[row][index] = combine(totals[row][index], block[row][index]);
    } while (++piece < size_of(DEPTH_AXES));
}
#endif

// A store takes as long whatever its width, so two rows or two columns share one where they are neighbours.
void store_tile(Offsets columns[RUN], uint first_row, uint remaining) {
    UNROLL for (int row = 0; row < ROWS; row += 1 + ROWS_IN_PAIRS) {
        Offsets row_offsets = locate_clamped(NO_OFFSETS, ROW_AXES, first_row + row);
        uint present = first_row + row < size_of(ROW_AXES) ? remaining : 0;
        UNROLL for (int index = 0; index < RUN; index += 1 + COLUMNS_IN_PAIRS) {
            Offsets at = advance(columns[index], row_offsets);
            if (own_column(index) < present) {
#if ROWS_IN_PAIRS || COLUMNS_IN_PAIRS
                Offsets next = advance(at, strides_of(ROWS_IN_PAIRS != 0 ? ROW_AXES : COLUMN_AXES));
                store_neighbours(offset_in(at, 0), evaluate(totals[row][index], load_late(at)),
                                 evaluate(totals[row + ROWS_IN_PAIRS][index + COLUMNS_IN_PAIRS], load_late(next)));
#else
                finish(totals[row][index], at);
#endif
            }
        }
    }
}

void main() {
    Tile tile = find_tile();
    Offsets start = locate(origin, BATCH_AXES, tile.batch);
    locate_left(start, tile.row);

    // Columns are counted in tiles along their lead axis where the right operand is read directly,
    // and otherwise one by one, as they were packed.
    uint remaining;
    Offsets columns[RUN];
#if RIGHT_PACKED
    uint right_start = offset_in(start, 2) + tile.column * numbers.w * COLUMNS;
    remaining = size_of(COLUMN_AXES) - tile.column * COLUMNS;
#else
    Offsets first_column = locate(start, COLUMN_AXES, tile.column, remaining);
    uint right_start = offset_in(first_column, 2);
#endif
    right_start += team_index() * RUN;

    UNROLL for (int index = 0; index < RUN; index++)
#if RIGHT_PACKED
        columns[index] = locate_clamped(start, COLUMN_AXES, tile.column * COLUMNS + own_column(index));
#else
        columns[index] = advance(first_column, strides_of(COLUMN_AXES), min(own_column(index), remaining - 1));
#endif
#if HOLDS_LATE
    UNROLL for (int place = 0; place < ROWS * RUN; place++)
        held[place / RUN][place % RUN] = load_late(locate_clamped(columns[place % RUN], ROW_AXES, tile.row * ROWS + place / RUN));
#endif

    fold_blocks(right_start);

    store_tile(columns, tile.row * ROWS, remaining);
}
