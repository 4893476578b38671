// What the templates for matrix units share. All that they keep in shared memory is in one pool, whose
// parts serve several ends in turn.
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#pragma use_vulkan_memory_model
#if MATRICES_OF_BF16
#extension GL_EXT_bfloat16 : require
#define Half bfloat16_t
#else
#define Half float16_t
#endif

#define LeftMatrix coopmat<Half, gl_ScopeSubgroup, MATRIX_ROWS, MATRIX_DEPTH, gl_MatrixUseA>
#define RightMatrix coopmat<Half, gl_ScopeSubgroup, MATRIX_DEPTH, MATRIX_COLUMNS, gl_MatrixUseB>
#define TotalMatrix coopmat<float, gl_ScopeSubgroup, MATRIX_ROWS, MATRIX_COLUMNS, gl_MatrixUseAccumulator>
#define BY_ROWS gl_CooperativeMatrixLayoutRowMajor
#define BY_COLUMNS gl_CooperativeMatrixLayoutColumnMajor

shared uvec4 pool[POOL_CHUNKS];

// For contract_staged.glsl, whose indices count f32 elements of the pool.
float staged_total(uint index) { return uintBitsToFloat(pool[index / 4][index % 4]); }
void staged_run(uint index, out float run[RUN]) {
    uvec4 words = OUTPUT_EDGE > 0 ? shift_words(pool[index / 4], pool[index / 4 + 1], index * 4) : pool[index / 4];
    UNROLL for (int place = 0; place < RUN; place++)
        run[place] = uintBitsToFloat(words[place]);
}

#include "contract.glsl"

#define IS_LEFT true
#define Matrix LeftMatrix
#define OPERAND 1
#define OUTER_AXES ROW_AXES
#define OUTER ROWS
#define INNER_AXES DEPTH_AXES
#define INNER DEPTH
#define IS_RAGGED RAGGED_DEPTH
#define ALONG_INNER LEFT_ALONG_DEPTH
#define NAME(name) left_##name
#include "contract_chunks.glsl"

#define IS_LEFT false
#define Matrix RightMatrix
#define OPERAND 2
#define OUTER_AXES COLUMN_AXES
#define OUTER COLUMNS
#define INNER_AXES DEPTH_AXES
#define INNER DEPTH
#define IS_RAGGED RAGGED_DEPTH
#define ALONG_INNER RIGHT_ALONG_DEPTH
#define NAME(name) right_##name
#include "contract_chunks.glsl"
