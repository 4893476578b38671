// Each fold over one row, for the templates that fold rows.
const Group KEPT = GROUP_0;
const Group FOLDED = GROUP_1;

// A row has TRIPS blocks, counted up to MANY_TRIPS. Unless TAIL is 0, it then ends in one that has only
// so many vectors, of which those past WHOLE_OF_TAIL are masked.
const Fill BLOCK_FILL = Fill(WHOLE_BLOCKS * RUN, RUN), TAIL_FILL = Fill(WHOLE_OF_TAIL, TAIL);

const uint ROW_THREADS = THREADS / ROWS, ROW_TEAMS = TEAMS / ROWS;
#if ROWS == 1
uint own_row() { return 0; }
uint row_team() { return team_index(); }
#elif ROWS_ARE_NEIGHBOURS
// For a fold down columns, where it is the rows that lie side by side in memory.
uint own_row() { return gl_LocalInvocationIndex % ROWS; }
uint row_team() { return gl_LocalInvocationIndex / ROWS; }
#else
// Counted so that the lanes of a subgroup are neighbours.
uint own_place() { return SHUFFLES != 0 ? gl_SubgroupID * (THREADS / gl_NumSubgroups) + gl_SubgroupInvocationID : gl_LocalInvocationIndex; }
uint own_row() { return own_place() / ROW_THREADS; }
uint row_team() { return own_place() % ROW_THREADS; }
#endif

#if USES_MOMENTS
#define TERMS (DEPTH * RUN)
#include "moments_blocks.glsl"
#endif

#if INNER_FOLDS > 0
#define OWN(name) name##_0
#define LATER_PASSES (INNER_FOLDS + BROADCASTS)
#define IS_SCALED SUMS_EXPONENTIALS_0
#define IS_CENTRED STARTS_MOMENTS_0
#define IS_SQUARED SUMS_SQUARES_0
#include "fold_row.glsl"
#endif
#if INNER_FOLDS > 1
#define OWN(name) name##_1
#define LATER_PASSES (1 + BROADCASTS)
#define IS_SCALED SUMS_EXPONENTIALS_1
#define IS_CENTRED STARTS_MOMENTS_1
#define IS_SQUARED SUMS_SQUARES_1
#include "fold_row.glsl"
#endif
#define OWN(name) name
#define LATER_PASSES BROADCASTS
#define IS_SCALED SUMS_EXPONENTIALS
#define IS_CENTRED STARTS_MOMENTS
#define IS_SQUARED SUMS_SQUARES
#include "fold_row.glsl"
