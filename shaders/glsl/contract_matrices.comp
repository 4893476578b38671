// A sum of f16 or bf16 products on a GPU's matrix units, with totals in f32. A workgroup owns
// ROWS × COLUMNS outputs and passes DEPTH of each operand at a time through shared memory, one slice
// ahead of the arithmetic; a subgroup keeps MATRICES_DOWN × MATRICES_ACROSS matrices of totals. Those
// leave through shared memory too, so the tensors may have any strides and the finish any formula.
#include "matrices.glsl"

const int SUBGROUP_ROWS = MATRICES_DOWN * MATRIX_ROWS, SUBGROUP_COLUMNS = MATRICES_ACROSS * MATRIX_COLUMNS;
const int SUBGROUPS_ACROSS = COLUMNS / SUBGROUP_COLUMNS;
uint own_band() { return gl_SubgroupID / SUBGROUPS_ACROSS; }
uint first_own_column() { return gl_SubgroupID % SUBGROUPS_ACROSS * SUBGROUP_COLUMNS; }

TotalMatrix totals[MATRICES_DOWN][MATRICES_ACROSS];

void accumulate_slice(uint base) {
    UNROLL for (int depth = 0; depth < DEPTH; depth += MATRIX_DEPTH) {
        RightMatrix right[MATRICES_ACROSS];
        UNROLL for (int across = 0; across < MATRICES_ACROSS; across++)
            right[across] = right_matrix(base + left_chunks, first_own_column() + across * MATRIX_COLUMNS, depth);
        UNROLL for (int down = 0; down < MATRICES_DOWN; down++) {
            LeftMatrix left = left_matrix(base, own_band() * SUBGROUP_ROWS + down * MATRIX_ROWS, depth);
            UNROLL for (int across = 0; across < MATRICES_ACROSS; across++)
                totals[down][across] = coopMatMulAdd(left, right[across], totals[down][across]);
        }
    }
}

// One row of each subgroup's matrices at a time.
#define STAGED_LINES (ROWS / MATRICES_DOWN)
#define OUTPUT_AXES COLUMN_AXES
#define OUTPUT_COLUMNS COLUMNS
uint row_of_line(uint line) { return line / MATRIX_ROWS * SUBGROUP_ROWS + line % MATRIX_ROWS; }
#include "contract_staged.glsl"

void finish_tile(Offsets start, Tile tile) {
    UNROLL for (int down = 0; down < MATRICES_DOWN; down++) {
        barrier();
        UNROLL for (int across = 0; across < MATRICES_ACROSS; across++)
            coopMatStore(totals[0][across], pool, staged_index(own_band() * MATRIX_ROWS, first_own_column() + across * MATRIX_COLUMNS) / 4,
                         STAGED_STRIDE / 4, BY_ROWS);
        MOVE_UP(totals, 1);
        barrier();
        finish_staged(start, tile.row * ROWS + down * MATRIX_ROWS, tile.column * COLUMNS);
    }
}

void main() {
    Tile tile = find_tile();
    Offsets start = locate(origin, BATCH_AXES, tile.batch);
    left_locate(start, tile.row * ROWS);
    right_locate(start, tile.column * COLUMNS);
    UNROLL for (int down = 0; down < MATRICES_DOWN; down++)
        UNROLL for (int across = 0; across < MATRICES_ACROSS; across++)
            totals[down][across] = TotalMatrix(0);

    left_fetch(0);
    right_fetch(0);
    ROLLED for (uint first = 0; first < size_of(DEPTH_AXES); first += DEPTH) {
        // With two BUFFERS one slice is written while the last is still read, which saves a barrier.
        uint base = first / DEPTH % BUFFERS * (left_chunks + right_chunks);
        left_share(base, first);
        right_share(base + left_chunks, first);
        left_fetch(first + DEPTH);
        right_fetch(first + DEPTH);
        barrier();
        accumulate_slice(base);
        if (BUFFERS == 1)
            barrier();
    }
    finish_tile(start, tile);
}
