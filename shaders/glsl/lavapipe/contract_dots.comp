// A contraction for lavapipe whose operands both run along the depth, and of which one has few lines, as
// when a matrix meets a few vectors. The lanes share each dot product, so all of them have work, and an
// element that needs converting is converted in a vector. A workgroup is one subgroup, and in each turn takes
// ROWS rows through all columns, in tiles of ROWS × COLUMNS totals. With ONE_BLOCK the whole depth is unrolled.
#include "contract.glsl"
#include "lavapipe/settle.glsl"

const Group KEPT = GROUP_4; // tensor 0's strides count rows, and 1's batches

Total totals[ROWS][COLUMNS];
uint left_rows[ROWS], right_columns[COLUMNS];

// They lie far apart, as a CPU does not fetch ahead of two series of addresses that keep leaping over each other.
uint row_of_tile(uint first_row, uint row) { return first_row + row * numbers.y; }

// As in contract_uniform.comp, each trip folds a block of its own.
void fold_block(Offsets at, uint remaining) {
    Total block[ROWS][COLUMNS];
    UNROLL for (int depth = 0; depth < DEPTH; depth++) {
        Left left[ROWS][RUN];
        UNROLL for (int row = 0; row < ROWS; row++)
            load_run_1(left_rows[row] + offset_in(at, 1), depth * LANES, 1, LANES, left[row]);
        bool is_present = WHOLE_BLOCKS != 0 || ONE_BLOCK != 0 && depth < DEPTH - 1 || place_in_run(depth) < remaining;
        UNROLL for (int column = 0; column < COLUMNS; column++) {
            Right right[RUN];
            load_run_2(right_columns[column] + offset_in(at, 2), depth * LANES, 1, LANES, right);
            UNROLL for (int row = 0; row < ROWS; row++)
                block[row][column] = accumulate_if(is_present, depth == 0 ? neutral() : block[row][column], Early(left[row][0], right[0]));
        }
    }
    UNROLL for (int row = 0; row < ROWS; row++)
        UNROLL for (int column = 0; column < COLUMNS; column++)
            totals[row][column] = ONE_BLOCK != 0 ? block[row][column] : combine(totals[row][column], block[row][column]);
}

#define OWN(name) name
#define COMBINE combine
#include "lavapipe/own_whole.glsl"

// Each lane finishes one of the totals at a time.
void finish_tile(Offsets start, uint first_row, uint first_column) {
    UNROLL for (int turn = 0; turn < (ROWS * COLUMNS + LANES - 1) / LANES; turn++) {
        int first = turn * LANES;
        Total shares[LANES];
        UNROLL for (int lane = 0; lane < LANES; lane++)
            shares[lane] = totals[(first + lane) / COLUMNS % ROWS][(first + lane) % COLUMNS];
        Total own = own_whole(shares);
        uint row = (first + lane_index) / COLUMNS, column = first_column + (first + lane_index) % COLUMNS;
        Offsets at = locate_clamped(locate_clamped(start, ROW_AXES, row_of_tile(first_row, row)), COLUMN_AXES, column);
        Value0 result = evaluate(own, load_late(at));
        ONCE_SETTLED(ONE_BLOCK * DEPTH * (ROWS + COLUMNS), uint(BITS_OF(own)) & hidden_zero())
            if (all(bvec3(row < ROWS, row_of_tile(first_row, row) < size_of(ROW_AXES), column < size_of(COLUMN_AXES))))
                store(offset_in(at, 0), result);
    }
}

void take_part(uint piece) {
    Offsets part = locate(NO_OFFSETS, KEPT, piece), start = locate(origin, BATCH_AXES, offset_in(part, 1));
    uint first_row = offset_in(part, 0);
    UNROLL for (int row = 0; row < ROWS; row++)
        left_rows[row] = offset_in(locate_clamped(start, ROW_AXES, row_of_tile(first_row, row)), 1);
    uint first_column = 0;
    int columns_left = countdown(size_of(COLUMN_AXES));
    ROLLED do {
        UNROLL for (int column = 0; column < COLUMNS; column++) {
            right_columns[column] = offset_in(locate_clamped(start, COLUMN_AXES, first_column + column), 2);
            UNROLL for (int row = 0; row < ROWS; row++)
                totals[row][column] = neutral();
        }
#if ONE_BLOCK
        fold_block(NO_OFFSETS, axes[DEPTH_AXES.lead].extent);
#else
        uint block = 0;
        int left = countdown(size_of(DEPTH_AXES));
        ROLLED do {
            uint remaining;
            Offsets at = locate(NO_OFFSETS, DEPTH_AXES, block++, remaining);
            fold_block(at, remaining);
        } while (--left > 0);
#endif
        finish_tile(start, first_row, first_column);
        first_column += COLUMNS;
    } while ((columns_left -= COLUMNS) > 0);
}

#include "turns.glsl"
