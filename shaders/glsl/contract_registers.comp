// A contraction for lavapipe. A workgroup is one subgroup and owns ROWS × (THREADS × RUN) outputs,
// with no shared memory and no barrier: all lanes share the rows of the left operand, and each lane
// owns RUN columns of the right. The depth is unrolled DEPTH times, and summed in blocks.
//
// A packed operand is a series of panels, one for each tile, in which the depth is the slow axis.
#include "contract.glsl"

const uint COLUMNS = THREADS * RUN;

Total block[ROWS][RUN];

// Where an invocation's column `index` lies in the tile.
uint own_column(int index) { return team_index() * RUN + place_in_run(index); }

// The stride along the depth, as a constant where the template knows it and otherwise at run time.
const uint LEFT_AHEAD = LEFT_DEPTH_STRIDE, RIGHT_AHEAD = RIGHT_PACKED * COLUMNS;
uint left_stride() { return LEFT_AHEAD != 0 ? 0 : offset_in(strides_of(DEPTH_AXES), 1); }
uint right_stride() { return RIGHT_AHEAD != 0 ? 0 : offset_in(strides_of(DEPTH_AXES), 2); }

void load_right(uint at, int depth, out Right right[RUN]) {
    load_run_2(at + depth * right_stride(), depth * RIGHT_AHEAD, 1, COLUMNS, right);
}

#if LOADS == LOADS_UNIFORM
// Loads are cheap, and the totals fit in registers.
uint left_rows[ROWS];

void locate_left(Offsets start, uint tile) {
    UNROLL for (int row = 0; row < ROWS; row++)
        left_rows[row] = LEFT_PACKED != 0 ? offset_in(start, 1) + tile * numbers.w * ROWS
                                          : offset_in(locate_clamped(start, ROW_AXES, tile * ROWS + row), 1);
}

void accumulate_depths(uint left_at, uint right_at, const int count) {
    UNROLL for (int depth = 0; depth < count; depth++) {
        Right right[RUN];
        load_right(right_at, depth, right);
        UNROLL for (int row = 0; row < ROWS; row++) {
            Left left = load_1(left_rows[row] + left_at + depth * left_stride(),
                               depth * LEFT_AHEAD + LEFT_PACKED * row);
            UNROLL for (int index = 0; index < RUN; index++)
                block[row][index] = accumulate(block[row][index], Early(left, right[index]));
        }
    }
}
#else
// Loads are dear, so each lane loads different rows and passes them round. The totals do not fit in
// registers, so each row takes all its depths in one visit.
const int LANE_ROWS = ROWS / THREADS;
uint left_rows[LANE_ROWS];

// Shuffling 64-bit integers is a feature of its own, so they go as two words.
float from_lane(float x, int lane) { return subgroupShuffle(x, lane); }
int from_lane(int x, int lane) { return subgroupShuffle(x, lane); }
vec2 from_lane(vec2 x, int lane) { return subgroupShuffle(x, lane); }
uvec2 from_lane(uvec2 x, int lane) { return subgroupShuffle(x, lane); }
#if USES_I64
int64_t from_lane(int64_t x, int lane) { return decode_i64(from_lane(encode_i64(x), lane)); }
#endif
#if USES_F64
double from_lane(double x, int lane) { return subgroupShuffle(x, lane); }
dvec2 from_lane(dvec2 x, int lane) { return dvec2(from_lane(x.x, lane), from_lane(x.y, lane)); }
#endif

void locate_left(Offsets start, uint tile) {
    UNROLL for (int row = 0; row < LANE_ROWS; row++) {
        uint index = tile * ROWS + row * THREADS + gl_SubgroupInvocationID;
        left_rows[row] = offset_in(locate_clamped(start, ROW_AXES, index), 1);
    }
}

void accumulate_depths(uint left_at, uint right_at, const int count) {
    Right right[DEPTH][RUN];
    UNROLL for (int depth = 0; depth < count; depth++)
        load_right(right_at, depth, right[depth]);
    UNROLL for (int lane_row = 0; lane_row < LANE_ROWS; lane_row++) {
        Left own[DEPTH + RUN];
        UNROLL for (int first = 0; first < count; first += LEFT_WIDE != 0 && count > 1 ? RUN : 1) {
            uint at = left_rows[lane_row] + left_at + first * left_stride();
            if (LEFT_WIDE != 0 && count > 1) {
                Left run[RUN];
                load_run_1(at, first, 1, RUN, run);
                UNROLL for (int index = 0; index < RUN; index++)
                    own[first + index] = run[index];
            } else {
                own[first] = load_1(at, first * LEFT_AHEAD);
            }
        }
        UNROLL for (int lane = 0; lane < THREADS; lane++) {
            int row = lane_row * THREADS + lane;
            UNROLL for (int depth = 0; depth < count; depth++) {
                Left left = from_lane(own[depth], lane);
                UNROLL for (int index = 0; index < RUN; index++)
                    block[row][index] = accumulate(block[row][index], Early(left, right[depth][index]));
            }
        }
    }
}
#endif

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
    if (DEPTH_REMAINDER != 0 && unrolled < count)
        fold_range(at, right_start, unrolled, count, 1);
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

    fold_blocks(right_start);

    UNROLL for (int index = 0; index < RUN; index++)
#if RIGHT_PACKED
        columns[index] = locate_clamped(start, COLUMN_AXES, tile.column * COLUMNS + own_column(index));
#else
        columns[index] = advance(first_column, strides_of(COLUMN_AXES), own_column(index));
#endif
    UNROLL for (int row = 0; row < ROWS; row++) {
        uint row_index = tile.row * ROWS + row;
        Offsets row_offsets = locate_clamped(NO_OFFSETS, ROW_AXES, row_index);
        uint present = row_index < size_of(ROW_AXES) ? remaining : 0;
        UNROLL for (int index = 0; index < RUN; index++)
            if (own_column(index) < present)
                finish(totals[row][index], advance(columns[index], row_offsets));
    }
}
