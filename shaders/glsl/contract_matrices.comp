// A sum of f16 products on a GPU's matrix units, with totals in f32. A workgroup owns ROWS × COLUMNS
// outputs and passes DEPTH of each operand at a time through shared memory, one slice ahead of the
// arithmetic; a subgroup keeps MATRICES_DOWN × MATRICES_ACROSS matrices of totals. Those leave
// through shared memory too, so the tensors may have any strides and the finish any formula.
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#pragma use_vulkan_memory_model
#include "contract.glsl"

#define LeftMatrix coopmat<float16_t, gl_ScopeSubgroup, MATRIX_ROWS, MATRIX_DEPTH, gl_MatrixUseA>
#define RightMatrix coopmat<float16_t, gl_ScopeSubgroup, MATRIX_DEPTH, MATRIX_COLUMNS, gl_MatrixUseB>
#define TotalMatrix coopmat<float, gl_ScopeSubgroup, MATRIX_ROWS, MATRIX_COLUMNS, gl_MatrixUseAccumulator>

const int SUBGROUP_ROWS = MATRICES_DOWN * MATRIX_ROWS, SUBGROUP_COLUMNS = MATRICES_ACROSS * MATRIX_COLUMNS;
const int SUBGROUPS_ACROSS = COLUMNS / SUBGROUP_COLUMNS, SUBGROUPS = ROWS / SUBGROUP_ROWS * SUBGROUPS_ACROSS;
const int SUBGROUP_SIZE = THREADS / SUBGROUPS, MATRIX_SIZE = MATRIX_ROWS * MATRIX_COLUMNS;
uint first_own_row() { return gl_SubgroupID / SUBGROUPS_ACROSS * SUBGROUP_ROWS; }
uint first_own_column() { return gl_SubgroupID % SUBGROUPS_ACROSS * SUBGROUP_COLUMNS; }

#define Matrix LeftMatrix
#define OPERAND 1
#define OUTER_AXES ROW_AXES
#define OUTER ROWS
#define ALONG_DEPTH LEFT_ALONG_DEPTH
#define NAME(name) left_##name
#include "contract_chunks.glsl"

#define Matrix RightMatrix
#define OPERAND 2
#define OUTER_AXES COLUMN_AXES
#define OUTER COLUMNS
#define ALONG_DEPTH RIGHT_ALONG_DEPTH
#define NAME(name) right_##name
#include "contract_chunks.glsl"

TotalMatrix totals[MATRICES_DOWN][MATRICES_ACROSS];
// Room for one matrix from each subgroup. Vectors give it the alignment that coopMatStore() needs.
shared vec4 finished[SUBGROUPS * MATRIX_SIZE / 4];

void accumulate_slice() {
    UNROLL for (int depth = 0; depth < DEPTH; depth += MATRIX_DEPTH) {
        RightMatrix right[MATRICES_ACROSS];
        UNROLL for (int across = 0; across < MATRICES_ACROSS; across++)
            right[across] = right_matrix(first_own_column() + across * MATRIX_COLUMNS, depth);
        UNROLL for (int down = 0; down < MATRICES_DOWN; down++) {
            LeftMatrix left = left_matrix(first_own_row() + down * MATRIX_ROWS, depth);
            UNROLL for (int across = 0; across < MATRICES_ACROSS; across++)
                totals[down][across] = coopMatMulAdd(left, right[across], totals[down][across]);
        }
    }
}

void finish_matrix(uint index, Offsets start, Tile tile) {
    uint first_row = tile.row * ROWS + first_own_row() + index / MATRICES_ACROSS * MATRIX_ROWS;
    uint first_column = tile.column * COLUMNS + first_own_column() + index % MATRICES_ACROSS * MATRIX_COLUMNS;
    uint own = gl_SubgroupID * (MATRIX_SIZE / 4);
    // Only constant indices keep the totals in registers.
    UNROLL for (int known = 0; known < MATRICES_DOWN * MATRICES_ACROSS; known++)
        if (known == index)
            coopMatStore(totals[known / MATRICES_ACROSS][known % MATRICES_ACROSS], finished, own, MATRIX_COLUMNS / 4,
                         gl_CooperativeMatrixLayoutRowMajor);
    subgroupBarrier();
    ROLLED for (uint place = gl_SubgroupInvocationID * OUTPUT_RUN; place < MATRIX_SIZE; place += SUBGROUP_SIZE * OUTPUT_RUN) {
        uint row = first_row + place / MATRIX_COLUMNS, column = first_column + place % MATRIX_COLUMNS;
        if (row < size_of(ROW_AXES) && column < size_of(COLUMN_AXES)) {
            uint remaining;
            Offsets at = locate(locate(start, ROW_AXES, row), COLUMN_AXES, column, remaining);
#if OUTPUT_RUN == 1
            finish(finished[own + place / 4][place % 4], at);
#else
            vec4 run = finished[own + place / 4];
            finish_run(Total[RUN](run.x, run.y, run.z, run.w), at, strides_of(COLUMN_AXES), remaining);
#endif
        }
    }
    subgroupBarrier();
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
        left_share(first);
        right_share(first);
        barrier();
        left_fetch(first + DEPTH);
        right_fetch(first + DEPTH);
        accumulate_slice();
        barrier();
    }

    ROLLED for (uint index = 0; index < MATRICES_DOWN * MATRICES_ACROSS; index++)
        finish_matrix(index, start, tile);
}
