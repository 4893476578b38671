// A nested fold that is two sums of products, both on a GPU's matrix units, as in FlashAttention. A
// workgroup owns ROWS rows and WIDTH of the width, and takes the folded axes COLUMNS elements at a time.
// A subgroup has one matrix's rows. It passes their scores through its own part of the pool, where its
// lanes finish them, take the softmax if there is one, and round them to weights of 16 bits. Those are
// the left operand of the second product, and tensor VALUES is the right one.
#include "matrices.glsl"
const Group WIDTH_AXES = GROUP_4;

#define IS_LEFT false
#define Matrix RightMatrix
#define OPERAND VALUES
#define OUTER_AXES WIDTH_AXES
#define OUTER WIDTH
#define INNER_AXES COLUMN_AXES
#define INNER COLUMNS
#define IS_RAGGED RAGGED_COLUMNS
#define ALONG_INNER VALUES_ALONG_COLUMNS
#define NAME(name) values_##name
#include "contract_chunks.glsl"

// The pool starts with a line for each row: its scores, and later its weights and then its factors.
// After those come either the slices of the first product or the values.
const uint SCORES_LINE = COLUMNS / 4 + 1, FACTORS = COLUMNS / 8, OPERANDS = ROWS * SCORES_LINE;
const int LANES_PER_ROW = THREADS / ROWS, OWN_COLUMNS = COLUMNS / LANES_PER_ROW;
uint first_own_row() { return gl_SubgroupID * MATRIX_ROWS; }
uint own_row() { return first_own_row() + gl_SubgroupInvocationID % MATRIX_ROWS; }
uint own_part() { return gl_SubgroupInvocationID / MATRIX_ROWS; }

TotalMatrix totals[WIDTH / MATRIX_COLUMNS];
float inner_values[OWN_COLUMNS];

// The first slices have been fetched.
void multiply_inner() {
    TotalMatrix scores[COLUMNS / MATRIX_COLUMNS];
    UNROLL for (int across = 0; across < COLUMNS / MATRIX_COLUMNS; across++)
        scores[across] = TotalMatrix(0);
    ROLLED for (uint first = 0; first < size_of(DEPTH_AXES); first += DEPTH) {
        left_share(OPERANDS, first);
        right_share(OPERANDS + left_chunks, first);
        if (first + DEPTH < size_of(DEPTH_AXES)) {
            left_fetch(first + DEPTH);
            right_fetch(first + DEPTH);
        }
        barrier();
        UNROLL for (int depth = 0; depth < DEPTH; depth += MATRIX_DEPTH) {
            LeftMatrix left = left_matrix(OPERANDS, first_own_row(), depth);
            UNROLL for (int across = 0; across < COLUMNS / MATRIX_COLUMNS; across++)
                scores[across] = coopMatMulAdd(left, right_matrix(OPERANDS + left_chunks, across * MATRIX_COLUMNS, depth), scores[across]);
        }
        barrier();
    }
    UNROLL for (int across = 0; across < COLUMNS / MATRIX_COLUMNS; across++)
        coopMatStore(scores[across], pool, first_own_row() * SCORES_LINE + across * MATRIX_COLUMNS / 4, SCORES_LINE, BY_ROWS);
    subgroupBarrier();
}

// A column beyond the last gets no weight.
void finish_inner(Offsets row, uint first_column) {
    const float ABSENT = WEIGHS_BY_SOFTMAX != 0 ? -INFINITY : 0;
    UNROLL for (int first = 0; first < OWN_COLUMNS; first += 4) {
        uint place = own_part() * OWN_COLUMNS + first;
        vec4 scores = uintBitsToFloat(pool[own_row() * SCORES_LINE + place / 4]);
        UNROLL for (int index = 0; index < 4; index++) {
            uint column = first_column + place + index;
            float value = settle_0(scores[index], load_late_0(locate_clamped(row, COLUMN_AXES, column)));
            inner_values[first + index] = RAGGED_COLUMNS == 0 || column < size_of(COLUMN_AXES) ? value : ABSENT;
        }
    }
    subgroupBarrier();
}

#if MATRICES_OF_BF16
uint narrow(vec2 pair) { return encode_bf16(pair.x) | encode_bf16(pair.y) << 16; }
vec2 widen(uint pair) { return vec2(decode_bf16(pair), decode_bf16(pair >> 16)); }
#else
#define narrow packHalf2x16
#define widen unpackHalf2x16
#endif

// Returns the sum of this lane's weights, as they were rounded.
float share_weights() {
    vec2 sum = vec2(0);
    UNROLL for (int first = 0; first < OWN_COLUMNS; first += 8) {
        uvec4 chunk;
        UNROLL for (int pair = 0; pair < 4; pair++) {
            chunk[pair] = narrow(vec2(inner_values[first + 2 * pair], inner_values[first + 2 * pair + 1]));
            sum += widen(chunk[pair]);
        }
        pool[own_row() * SCORES_LINE + (own_part() * OWN_COLUMNS + first) / 8] = chunk;
    }
    return sum.x + sum.y;
}

#if WEIGHS_BY_SOFTMAX
#include "running_softmax.glsl"
float peak = -INFINITY, own_sum = 0; // a row's lanes have the same peak, and each a part of the sum

// Multiplies each row's totals by its lanes' factor.
void scale_totals(float factor) {
    const int OWN_CHUNKS = MATRIX_COLUMNS / 4 / LANES_PER_ROW;
    UNROLL for (int chunk = 0; chunk < OWN_CHUNKS; chunk++)
        pool[own_row() * SCORES_LINE + FACTORS + own_part() * OWN_CHUNKS + chunk] = uvec4(floatBitsToUint(factor));
    subgroupBarrier();
    TotalMatrix factors;
    coopMatLoad(factors, pool, first_own_row() * SCORES_LINE + FACTORS, SCORES_LINE, BY_ROWS);
    UNROLL for (int across = 0; across < WIDTH / MATRIX_COLUMNS; across++)
        totals[across] *= factors;
}

// exp(score - peak) × 2^lift, by the device's own exp2(), whose error is far below that of rounding to 16 bits.
float rough_fall(float score, float lift) {
    const float LEAST = -126;
    float exponent = fma(subtract(score, peak == -INFINITY ? 0 : peak), 1.44269504, lift);
    return exponent < LEAST ? 0 : exp2(exponent);
}

void share_softmax() {
    // The totals of f16 values cannot overflow, so their weights use the top of its range instead.
    float lift = MATRICES_OF_BF16 != 0 ? -float(numbers.w) : 15, before = peak;
    UNROLL for (int column = 0; column < OWN_COLUMNS; column++)
        peak = max(peak, inner_values[column]);
    UNROLL for (int distance = 1; distance < LANES_PER_ROW; distance *= 2)
        peak = higher(peak, subgroupShuffleXor(peak, distance * MATRIX_ROWS));
    UNROLL for (int column = 0; column < OWN_COLUMNS; column++)
        inner_values[column] = rough_fall(inner_values[column], lift);
    float factor = fall_from(peak, before);
    own_sum = multiply_add(own_sum, factor, share_weights());
    scale_totals(factor);
}
#endif

void multiply_outer() {
    UNROLL for (int column = 0; column < COLUMNS; column += MATRIX_DEPTH) {
        LeftMatrix weights;
        coopMatLoad(weights, pool, first_own_row() * SCORES_LINE + column / 8, SCORES_LINE, BY_ROWS);
        UNROLL for (int across = 0; across < WIDTH / MATRIX_COLUMNS; across++)
            totals[across] = coopMatMulAdd(weights, values_matrix(OPERANDS, across * MATRIX_COLUMNS, column), totals[across]);
    }
}

#define STAGED_LINES ROWS
#define OUTPUT_AXES WIDTH_AXES
#define OUTPUT_COLUMNS WIDTH
uint row_of_line(uint line) { return line; }
#include "contract_staged.glsl"

void finish_tile(Offsets start, Tile tile) {
#if WEIGHS_BY_SOFTMAX
    UNROLL for (int distance = 1; distance < LANES_PER_ROW; distance *= 2)
        own_sum = add(own_sum, subgroupShuffleXor(own_sum, distance * MATRIX_ROWS));
    scale_totals(divide(1.0, own_sum));
    barrier();
#endif
    UNROLL for (int across = 0; across < WIDTH / MATRIX_COLUMNS; across++)
        coopMatStore(totals[across], pool, staged_index(first_own_row(), across * MATRIX_COLUMNS) / 4, STAGED_STRIDE / 4, BY_ROWS);
    barrier();
    finish_staged(start, tile.row * ROWS, tile.column * WIDTH);
}

void main() {
    Tile tile = find_tile(); // whose column counts along the width
    Offsets start = locate(origin, BATCH_AXES, tile.batch);
    Offsets row = locate_clamped(start, ROW_AXES, tile.row * ROWS + own_row());
    left_locate(start, tile.row * ROWS);
    right_locate(start, 0);
    values_locate(start, tile.column * WIDTH);
    UNROLL for (int across = 0; across < WIDTH / MATRIX_COLUMNS; across++)
        totals[across] = TotalMatrix(0);

    left_fetch(0);
    right_fetch(0);
    ROLLED for (uint first_column = 0; first_column < size_of(COLUMN_AXES); first_column += COLUMNS) {
        multiply_inner();
        values_fetch(first_column);
        finish_inner(row, first_column);
#if WEIGHS_BY_SOFTMAX
        share_softmax();
#else
        share_weights();
#endif
        values_share(OPERANDS, first_column);
        right_locate(start, first_column + COLUMNS);
        left_fetch(0);
        right_fetch(0);
        barrier();
        multiply_outer();
        barrier();
    }
    finish_tile(start, tile);
}
