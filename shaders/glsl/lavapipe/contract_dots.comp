// A contraction for lavapipe whose operands both run along the depth, and of which one has few lines, as
// when a matrix meets a few vectors. The lanes share each dot product, so all of them have work, and an
// element that needs converting is converted in a vector. A workgroup is one subgroup, and takes ROWS
// rows through all columns, in tiles of ROWS × COLUMNS totals.
#include "contract.glsl"

Total totals[ROWS][COLUMNS];
uint left_rows[ROWS], right_columns[COLUMNS];

// As in contract_uniform.comp, each trip folds a block of its own.
void fold_block(Offsets at, uint remaining) {
    Total block[ROWS][COLUMNS];
    UNROLL for (int depth = 0; depth < DEPTH; depth++) {
        Left left[ROWS][RUN];
        UNROLL for (int row = 0; row < ROWS; row++)
            load_run_1(left_rows[row] + offset_in(at, 1), depth * LANES, 1, LANES, left[row]);
        bool is_present = WHOLE_BLOCKS != 0 || place_in_run(depth) < remaining;
        UNROLL for (int column = 0; column < COLUMNS; column++) {
            Right right[RUN];
            load_run_2(right_columns[column] + offset_in(at, 2), depth * LANES, 1, LANES, right);
            UNROLL for (int row = 0; row < ROWS; row++)
                block[row][column] = accumulate_if(is_present, depth == 0 ? neutral() : block[row][column], Early(left[row][0], right[0]));
        }
    }
    UNROLL for (int row = 0; row < ROWS; row++)
        UNROLL for (int column = 0; column < COLUMNS; column++)
            totals[row][column] = combine(totals[row][column], block[row][column]);
}

Total whole_of(Total total) {
    UNROLL for (uint distance = LANES / 2; distance > 0; distance /= 2)
        total = combine(total, decode_total(from_partner(encode_total(total), distance)));
    return total;
}

// Each lane finishes one of the totals at a time.
void finish_tile(Offsets start, uint first_row, uint first_column) {
    UNROLL for (int first = 0; first < ROWS * COLUMNS; first += LANES) {
        Total own = neutral();
        UNROLL for (int place = first; place < min(first + LANES, ROWS * COLUMNS); place++) {
            Total whole = whole_of(totals[place / COLUMNS][place % COLUMNS]);
            own = is_lane[place - first] ? whole : own;
        }
        uint row = (first + lane_index) / COLUMNS, column = first_column + (first + lane_index) % COLUMNS;
        Offsets at = locate_clamped(locate_clamped(start, ROW_AXES, first_row + row), COLUMN_AXES, column);
        Value0 result = evaluate(own, load_late(at));
        if (all(bvec3(row < ROWS, first_row + row < size_of(ROW_AXES), column < size_of(COLUMN_AXES))))
            store(offset_in(at, 0), result);
    }
}

void main() {
    uint batch = workgroup_index() / numbers.x, first_row = (workgroup_index() - batch * numbers.x) * ROWS;
    Offsets start = locate(origin, BATCH_AXES, batch);
    UNROLL for (int row = 0; row < ROWS; row++)
        left_rows[row] = offset_in(locate_clamped(start, ROW_AXES, first_row + row), 1);
    uint first_column = 0;
    int columns_left = countdown(size_of(COLUMN_AXES));
    ROLLED do {
        UNROLL for (int column = 0; column < COLUMNS; column++) {
            right_columns[column] = offset_in(locate_clamped(start, COLUMN_AXES, first_column + column), 2);
            UNROLL for (int row = 0; row < ROWS; row++)
                totals[row][column] = neutral();
        }
        uint piece = 0;
        int left = countdown(size_of(DEPTH_AXES));
        ROLLED do {
            uint remaining;
            Offsets at = locate(NO_OFFSETS, DEPTH_AXES, piece++, remaining);
            fold_block(at, remaining);
        } while (--left > 0);
        finish_tile(start, first_row, first_column);
        first_column += COLUMNS;
    } while ((columns_left -= COLUMNS) > 0);
}
