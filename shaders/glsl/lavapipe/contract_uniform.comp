// A contraction for lavapipe with uniform loads. A workgroup is one subgroup, with no shared memory and
// no barrier. It goes through some rows and a band of columns in tiles of ROWS × VECTORS runs, whose
// totals stay in registers: all lanes share an element of the left operand, and each has a column.
//
// A packed operand is a series of panels, one for each tile, in which the depth is the slow axis. With
// RIGHT_PART_BYTES each run in it has its real parts first, and then its imaginary ones.
#include "contract.glsl"
#include "lavapipe/settle.glsl"
#if FETCHED
#include "lavapipe/fetch.glsl"
#endif
const Group WORKGROUPS = GROUP_4; // tensor 0's strides count rows, 1's columns, 2's batches

const int COLUMNS = VECTORS * LANES, PIECES = COLUMNS / int(COLUMN_AXES.width);
uint rows_at_once = numbers.x, columns_at_once = numbers.y, row_distance = numbers.z, whole_depth = numbers.w;

// A tile's rows are neighbours, or else as far apart as there are tiles, so that each follows on one of the tile before.
// Two that share their stores stay together. `first_row` is ROWS times the tile's number.
uint row_number(uint first_row, int row) {
    const int TOGETHER = 1 + ROWS_IN_PAIRS;
    return (row_distance > 1 ? first_row / ROWS * TOGETHER : first_row) + row / TOGETHER * TOGETHER * row_distance + row % TOGETHER;
}

uint left_rows[ROWS], right_columns[VECTORS];
Total totals[ROWS][VECTORS];
#if HOLDS_LATE
Late held[ROWS][VECTORS];
#endif

// Along the depth, as a constant where the template knows it.
uint left_stride() { return LEFT_DEPTH_STRIDE != 0 ? LEFT_DEPTH_STRIDE : offset_in(strides_of(DEPTH_AXES), 1); }

#if LEFT_IN_RUNS
// Each four lanes hold the same four elements, as a CPU shuffles far faster within 128 bits. The zero
// keeps LLVM from joining the two shuffles.
Left left_runs[ROWS];
uint lane_of_four = lane_index % 4 | hidden_zero(), first_of_four = lane_index & ~3u;

// The places come in order.
Left take_from_run(inout Left four, uint at, int place) {
    if (place % 4 == 0) {
        Left run[RUN];
        load_run_1(at, place - place % LANES, 1, LANES, run);
        four = subgroupShuffle(run[0], lane_of_four + place % LANES);
    }
    return subgroupShuffle(four, first_of_four + place % 4);
}
#elif LEFT_IN_WORDS
// These seem to differ between lanes, so a word is broadcast by its load and taken apart in a vector.
uint low_half_shift = 16 + (lane_index & hidden_zero()), high_half_mask = 0xffff0000u + (lane_index & hidden_zero());
// A word is loaded again for its second half, as keeping it would take a register for each row.
uint64_t left_again = addresses[1] + hidden_zero();
#endif

// The depths come in order, and so do the rows of each.
Left load_left(uint at, int row, int depth) {
#if LEFT_IN_WORDS
    uint word = Memory_32((depth % 2 == 0 ? addresses[1] : left_again) + uint64_t(left_rows[row] + at) * 2).elements[depth / 2];
    return decode_f32(depth % 2 == 0 ? word << low_half_shift : word & high_half_mask);
#elif LEFT_IN_RUNS && RUNS_CROSS_ROWS
    return take_from_run(left_runs[0], left_rows[0] + at + depth * left_stride(), row);
#elif LEFT_IN_RUNS
    return take_from_run(left_runs[row], left_rows[row] + at, depth);
#endif
    return load_1(left_rows[LEFT_PACKED != 0 ? 0 : row] + at, depth * left_stride() + LEFT_PACKED * row);
}

#if RIGHT_PART_BYTES == 4
#define Part float
Part load_part(uint at, int ahead) { return decode_f32(Memory_32(addresses[2] + uint64_t(at) * 8).elements[ahead]); }
#elif RIGHT_PART_BYTES == 8
#define Part double
Part load_part(uint at, int ahead) { return decode_f64(to_stored(Memory_64(addresses[2] + uint64_t(at) * 16).elements[ahead])); }
#endif

Right load_right(uint at, int vector, int depth) {
    Right run[RUN];
#if RIGHT_PART_BYTES
    UNROLL for (int place = 0; place < 2 * LANES; place++) {
        Part part = load_part(right_columns[0] + at, 2 * (depth * COLUMNS + vector * LANES) + place);
        run[0][place / LANES] = place % LANES == 0 || is_lane[place % LANES] ? part : run[0][place / LANES];
    }
#elif RIGHT_PACKED
    load_run_2(right_columns[0] + at, depth * COLUMNS + vector * LANES, 1, LANES, run);
#elif RUNS_ADJOIN || RIGHT_ADJOINS
    // What overhangs is then read on into the next row or the slack, which saves a register for each vector.
    load_run_2(right_columns[0] + at + depth * offset_in(strides_of(DEPTH_AXES), 2), vector * LANES, 1, LANES, run);
#else
    load_run_2(right_columns[vector] + at + depth * offset_in(strides_of(DEPTH_AXES), 2), 0, 1, LANES, run);
#endif
    return run[0];
}

// Each trip of a loop folds a block of its own and then adds that to the totals. That keeps the sums
// short, and lavapipe's masking of what a loop carries out of the multiply-adds' way.
// Where the lead axis is short, as in a convolution, a block has DEPTH_LINES lines of it, along the next.
void fold_block(Offsets first, const int count, const bool is_only) {
    Total block[ROWS][VECTORS];
    UNROLL for (int place = 0; place < count * DEPTH_LINES; place++) {
        int depth = place % count;
#if DEPTH_LINES > 1
        Offsets at = advance(first, axes[DEPTH_AXES.lead + 1].strides, place / count);
#else
        Offsets at = first;
#endif
        Right right[VECTORS];
        UNROLL for (int vector = 0; vector < VECTORS; vector++)
            right[vector] = load_right(offset_in(at, 2), vector, depth);
        UNROLL for (int row = 0; row < ROWS; row++) {
            Left left = load_left(offset_in(at, 1), row, depth);
            UNROLL for (int vector = 0; vector < VECTORS; vector++) {
#if HOLDS_LATE
                late = held[row][vector];
#endif
                block[row][vector] = accumulate(place == 0 ? neutral() : block[row][vector], Early(left, right[vector]));
            }
        }
    }
    UNROLL for (int row = 0; row < ROWS; row++)
        UNROLL for (int vector = 0; vector < VECTORS; vector++)
            totals[row][vector] = is_only ? block[row][vector] : combine(totals[row][vector], block[row][vector]);
}

void fold_range(Offsets line, uint first, uint end, const int together) {
    int left = countdown(end - first);
    ROLLED do {
        fold_block(advance(line, strides_of(DEPTH_AXES), first), together, false);
        first += together;
    } while ((left -= together) > 0);
}

// The pieces of the depth are blocks, or with a head or a remainder whole lines of its lead axis.
void fold_tile() {
#if ONE_BLOCK
    fold_block(NO_OFFSETS, DEPTH, true);
#else
    UNROLL for (int row = 0; row < ROWS; row++)
        UNROLL for (int vector = 0; vector < VECTORS; vector++)
            totals[row][vector] = neutral();
    uint piece = 0;
    int left = countdown(size_of(DEPTH_AXES));
    ROLLED do {
        uint count;
        Offsets at = locate(NO_OFFSETS, DEPTH_AXES, piece++, count);
#if DEPTH_HEAD
        fold_block(at, DEPTH_HEAD, ONE_LINE != 0);
        fold_range(at, DEPTH_HEAD, count, DEPTH);
#elif DEPTH_REMAINDER
        uint whole = count - count % DEPTH, fours = DEPTH > 4 ? count - count % 4 : whole;
        if (whole > 0)
            fold_range(at, 0, whole, DEPTH);
        if (DEPTH > 4 && whole < fours)
            fold_range(at, whole, fours, 4);
        if (fours < count)
            fold_range(at, fours, count, 1);
#else
        fold_block(at, DEPTH, false);
#endif
    } while (ONE_LINE == 0 && --left > 0);
#endif
}

// Zero, but only known once all totals are. A store is a series of branches, and LLVM would otherwise put
// off each total's multiply-adds until its own store, with every operand kept on the stack till then.
int settle_totals() {
#if TOTAL_BYTES == 4
    uint bits = 0;
#else
    uint64_t bits = 0;
#endif
    UNROLL for (int place = 0; place < ROWS * VECTORS * ONE_BLOCK; place++)
        bits |= BITS_OF(totals[place / VECTORS][place % VECTORS]);
    return int(bits & hidden_zero());
}

// Where one run of a tile lies. Columns are counted in runs along their lead axis, or where that is too
// short, one by one as they were packed. What overhangs repeats the last, and is not stored. With
// RUNS_ADJOIN nothing overhangs, and a tile's runs follow one another on one line.
struct Columns {
    Offsets at;
    uint remaining;
};

Columns locate_columns(Offsets start, uint first, int vector) {
#if RUNS_ADJOIN
    return Columns(advance(locate(start, COLUMN_AXES, first), strides_of(COLUMN_AXES), vector * LANES), LANES);
#endif
    Columns columns;
    uint piece = COLUMNS_BY_LANE != 0 ? first + place_in_run(vector) : first + vector;
    columns.at = locate(start, COLUMN_AXES, min(piece, size_of(COLUMN_AXES) - 1), columns.remaining);
    columns.remaining = piece < size_of(COLUMN_AXES) ? columns.remaining : 0;
    return columns;
}

Late load_for_columns(Columns columns, Offsets row) {
#if COLUMNS_BY_LANE
    return load_late(advance(columns.at, row));
#else
    Late run[RUN];
    load_late_run(advance(columns.at, row), strides_of(COLUMN_AXES), max(columns.remaining, 1), run);
    return run[0];
#endif
}

// One run of one row, on its way to be stored.
Stored finish_columns(Total total, Columns columns, Offsets row, bool has_row) {
    Value0 result = evaluate(total, load_for_columns(columns, row));
    uint at = offset_in(advance(columns.at, row), 0), remaining = has_row ? columns.remaining : 0;
#if COLUMNS_BY_LANE
    return stored_at(result, at, int(remaining));
#else
    return stored_in_run(result, at, offset_in(strides_of(COLUMN_AXES), 0), remaining, 0);
#endif
}

void store_tile(Columns columns[VECTORS], Offsets rows[ROWS], uint first_row, int settled_zero) {
#if ONE_BLOCK && TOTAL_BYTES == 4
    // The first pair's finish waits too: for a square root, LLVM would compute their totals ahead of the others.
    UNROLL for (int place = 0; place < 2; place++)
        totals[place / VECTORS][place % VECTORS] = decode_total(encode_total(totals[place / VECTORS][place % VECTORS]) | settled_zero);
#endif
#if SUBGROUPS
    // A wide total may take two registers, and LLVM would put off the one of which no lane is asked for.
    int shared_zero = subgroupBroadcast(settled_zero, 0) | (TOTAL_BYTES > 4 ? subgroupBroadcast(settled_zero, LANES - 1) : 0);
    // A vector that overhangs goes to the place of the last true one, and so before it.
    UNROLL for (int place = 0; place < ROWS * VECTORS; place++) {
        int row = place / VECTORS, vector = RUNS_ADJOIN != 0 ? place % VECTORS : VECTORS - 1 - place % VECTORS;
        uint at = offset_in(advance(columns[RUNS_ADJOIN != 0 ? 0 : vector].at, rows[row]), 0);
        store_vector(at + (row == 0 ? shared_zero : 0), RUNS_ADJOIN * vector,
                     evaluate(totals[row][vector], load_for_columns(columns[vector], rows[row])));
    }
#elif ROWS_IN_PAIRS
    UNROLL for (int place = 0; place < ROWS / 2 * VECTORS; place++) {
        int row = place % (ROWS / 2) * 2, vector = place / (ROWS / 2);
        bool has_rows = row_number(first_row, row) < size_of(ROW_AXES);
        Stored first = finish_columns(totals[row][vector], columns[vector], rows[row], has_rows);
        Stored second = finish_columns(totals[row + 1][vector], columns[vector], rows[row + 1], has_rows);
        if (first.room + (place == 0 ? settled_zero : 0) > 0)
            store_neighbours(first.at, first.value, second.value);
    }
#elif VIEW_UNIT
    Stored waiting;
    UNROLL for (int row = 0; row < ROWS; row++) {
        Stored stored[VECTORS];
        bool has_row = row_number(first_row, row) + settled_zero < size_of(ROW_AXES), is_whole = has_row;
        UNROLL for (int vector = 0; vector < VECTORS; vector++) {
            stored[vector] = finish_columns(totals[row][vector], columns[vector], rows[row], has_row);
            is_whole = all(bvec2(is_whole, columns[vector].remaining >= LANES));
        }
        BRANCH if (is_whole) {
            UNROLL for (int vector = 0; vector < VECTORS; vector++)
                store_vector(offset_in(advance(columns[RUNS_ADJOIN != 0 ? 0 : vector].at, rows[row]), 0), RUNS_ADJOIN * vector, stored[vector].value);
        } else if (RUNS_ADJOIN == 0) {
            UNROLL for (int vector = 0; vector < VECTORS; vector++)
                store_in_turn(waiting, stored[vector], vector, VECTORS);
        }
    }
#else
    Stored waiting;
    UNROLL for (int place = 0; place < ROWS * VECTORS; place++) {
        int row = place / VECTORS, vector = place % VECTORS;
        Stored next = finish_columns(totals[row][vector], columns[vector], rows[row], row_number(first_row, row) < size_of(ROW_AXES));
        next.room += place == 0 ? settled_zero : 0;
        store_in_turn(waiting, next, place, ROWS * VECTORS);
    }
#endif
}

void contract_tile(Offsets start, Offsets rows[ROWS], uint first_row, uint first_column) {
    Columns columns[VECTORS];
    UNROLL for (int vector = 0; vector < VECTORS; vector++) {
        columns[vector] = locate_columns(start, first_column, vector);
        right_columns[vector] = RIGHT_PACKED != 0 ? offset_in(start, 2) + first_column * COLUMN_AXES.width * whole_depth
                                                  : offset_in(columns[vector].at, 2);
    }
#if HOLDS_LATE
    UNROLL for (int place = 0; place < ROWS * VECTORS; place++)
        held[place / VECTORS][place % VECTORS] = load_for_columns(columns[place % VECTORS], rows[place / VECTORS]);
#endif
    fold_tile();
    int settled_zero = settle_totals();
    ONCE_SETTLED(ONE_BLOCK * DEPTH * DEPTH_LINES * VECTORS, settled_zero)
        store_tile(columns, rows, first_row, settled_zero);
}

void contract_rows(Offsets start, uint first_row, uint first_column) {
    Offsets rows[ROWS];
    UNROLL for (int row = 0; row < ROWS; row++) {
        rows[row] = locate_clamped(NO_OFFSETS, ROW_AXES, row_number(first_row, row));
        left_rows[row] = offset_in(start, 1) + (LEFT_PACKED != 0 ? first_row * whole_depth : offset_in(rows[row], 1));
    }
#if SUBGROUPS
    contract_tile(start, rows, first_row, first_column);
#else
    int left = countdown(min(columns_at_once, size_of(COLUMN_AXES) - first_column));
    ROLLED do {
        contract_tile(start, rows, first_row, first_column);
        first_column += PIECES;
    } while ((left -= PIECES) > 0);
#endif
}

#if SUBGROUPS
// Each subgroup has one tile. Those beyond the last band's end do its last again, which starts at piece numbers.x.
void main() {
    Offsets place = locate(NO_OFFSETS, WORKGROUPS, part_of_subgroup(size_of(WORKGROUPS)));
    contract_rows(locate(origin, BATCH_AXES, offset_in(place, 2)), offset_in(place, 0), min(offset_in(place, 1), numbers.x));
}
#else
void main() {
    Offsets place = locate(NO_OFFSETS, WORKGROUPS, workgroup_index());
    Offsets start = locate(origin, BATCH_AXES, offset_in(place, 2));
    uint first_row = offset_in(place, 0);
    int left = countdown(min(rows_at_once, size_of(ROW_AXES) - first_row));
#if FETCHED
    // The workgroups that go on down a band find its part of the right operand in the cache.
    if (FETCHED == 1 || first_row == 0)
        left += fetch(GROUP_5, locate(locate(start, ROW_AXES, first_row), COLUMN_AXES, offset_in(place, 1)));
#endif
    ROLLED do {
        contract_rows(start, first_row, offset_in(place, 1));
        first_row += ROWS;
    } while ((left -= ROWS) > 0);
}
#endif
