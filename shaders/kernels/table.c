// The kernels and their tiles.
#include "shaders/kernels/arrange.h"
#include "shaders/kernels/lavapipe/tiles.h"

// The largest tiles need about 128 registers a thread, which only NVIDIA and AMD have to spare.
#define LARGE (MAKE_NVIDIA | MAKE_AMD)
#define MEDIUM (LARGE | MAKE_APPLE)

// clang-format off
static const struct tile map_scalar[] = {{.threads = 64, .repeat = 4}};
// In these tables for GPUs, a run of 4 stands for as many elements as make 16 bytes.
static const struct tile map_vector[] = {{.threads = 128, .run = 1, .repeat = 8}, {.threads = 128, .run = 4, .repeat = 2}};

static const struct tile permute_shared[] = {
    {.threads = 256, .rows = 64, .bytes = 4, .makes = LARGE},
    {.threads = 256, .rows = 32},
    {.threads = 128, .rows = 32},
    {.threads = 64, .rows = 16},
};

// A block has `repeat` elements for each thread.
static const struct tile permute_blocks[] = {{.threads = 128, .repeat = 8}, {.threads = 64, .repeat = 4}};
static const struct tile reduce_blocks[] = {{.threads = 128, .repeat = 8}, {.threads = 64, .repeat = 4}};

static const struct tile columns_scalar[] = {{.threads = 64}};
static const struct tile columns_vector[] = {{.threads = 64, .run = 1, .depth = 8}, {.threads = 64, .run = 4, .depth = 4}};

static const struct tile rows_vector[] = {
    {.threads = 512, .run = 4, .depth = 4, .makes = LARGE},
    {.threads = 256, .run = 4, .depth = 4},
    {.threads = 128, .run = 4, .depth = 4},
    {.threads = 256, .rows = 32, .run = 1, .depth = 4, .speed = 0.9, .rows_are_neighbours = true},
    {.threads = 128, .rows = 4, .run = 4, .depth = 2, .speed = 0.9}, // these keep fewer loads in flight
    {.threads = 128, .rows = 16, .run = 4, .depth = 2, .speed = 0.9},
    {.threads = 64, .rows = 16, .run = 4, .speed = 0.7},
};

#define BLOCK(down, across, deep) .run = 4, .rows = (down), .columns = (across), .depth = (deep)
#define THREAD(down, across) .thread_rows = (down), .thread_columns = (across)

static const struct tile contract_shared[] = {
    {.threads = 256, BLOCK(128, 128, 8),  .subgroup_columns = 64, THREAD(8, 8), .bytes = 4, .makes = LARGE},
    {.threads = 128, BLOCK(64, 128, 8),   .subgroup_columns = 64, THREAD(8, 8), .bytes = 4, .makes = LARGE},
    {.threads = 128, BLOCK(64, 64, 16),   .subgroup_columns = 32, THREAD(8, 4), .bytes = 4, .makes = MEDIUM, .speed = 0.8},
    {.threads = 128, BLOCK(128, 32, 16),  .subgroup_columns = 32, THREAD(8, 4), .bytes = 4, .makes = MEDIUM, .speed = 0.8},
    {.threads = 384, BLOCK(96, 128, 16),  .subgroup_columns = 128, THREAD(4, 8), .bytes = 4, .makes = MEDIUM, .speed = 0.8, .fits_rows = true},
    {.threads = 128, BLOCK(32, 64, 16),   .subgroup_columns = 32, THREAD(4, 4), .bytes = 4, .speed = 0.6},
    {.threads = 256, BLOCK(64, 64, 16),   .subgroup_columns = 32, THREAD(4, 4), .bytes = 4, .speed = 0.6},
    {.threads = 128, BLOCK(64, 64, 8),    .subgroup_columns = 32, THREAD(8, 4), .bytes = 8, .makes = LARGE},
    {.threads = 64,  BLOCK(32, 32, 8),    .subgroup_columns = 32, THREAD(4, 4), .speed = 0.5},
};

// Counted in the device's matrices, and a "thread" is a subgroup.
static const struct tile contract_matrices[] = {
    {BLOCK(8, 16, 2), THREAD(4, 4), .makes = MAKE_NVIDIA},
    {BLOCK(8, 8, 4),  THREAD(4, 4), .makes = MAKE_NVIDIA, .speed = 0.9},
    {BLOCK(8, 8, 2),  THREAD(4, 4), .makes = LARGE, .speed = 0.65},
    {BLOCK(1, 8, 4),  THREAD(1, 2), .makes = LARGE, .speed = 0.33},
    {BLOCK(4, 4, 2),  THREAD(2, 2), .speed = 0.4},
    {BLOCK(2, 2, 2),  THREAD(1, 1), .speed = 0.2},
};

// `depth` is how many folded elements are taken together.
static const struct tile nested_vector[] = {
    {.threads = 64, .run = 4, .depth = 2},
    {.threads = 64, .run = 1, .depth = 4},
    {.threads = 64, .run = 1, .depth = 1, .speed = 0.7},
};

// A thread has 4 × 4 of the inner fold, and up to `repeat` runs of the width.
static const struct tile nested_shared[] = {
    {.threads = 256, BLOCK(64, 64, 16), .repeat = 2, .bytes = 4, .speed = 0.7},
    {.threads = 64,  BLOCK(32, 32, 8),  .repeat = 2, .speed = 0.5},
    {.threads = 16,  BLOCK(16, 16, 8),  .repeat = 1, .speed = 0.2},
};

// Counted in the device's matrices. A subgroup has one of the rows, and up to `repeat` of the width.
static const struct tile nested_matrices[] = {
    {BLOCK(4, 4, 4), .repeat = 8, .speed = 0.47, .makes = LARGE},
    {BLOCK(2, 2, 2), .repeat = 4, .speed = 0.27},
};

static const struct tile scan_scalar[] = {{.threads = 64}};
static const struct tile scan_vector[] = {{.threads = 64, .run = 4, .depth = 4}, {.threads = 64, .run = 1, .depth = 8}};
static const struct tile scan_rows[] = {
    {.threads = 128, .run = 4},
    {.threads = 128, .rows = 4, .run = 4},
    {.threads = 64, .rows = 16, .run = 4},
};

static const struct tile select_scalar[] = {{.threads = 64, .depth = 4}};
static const struct tile select_vector[] = {{.threads = 128, .run = 1, .depth = 8}};
static const struct tile segments_scalar[] = {{.threads = 64, .depth = 8}};
static const struct tile bins_scalar[] = {{.depth = 4}};
static const struct tile segments_vector[] = {{.threads = 64, .run = 4, .depth = 4}};

// `depth` is how many elements a thread takes at once.
static const struct tile digits_private[] = {{.threads = DIGITS_PRIVATE_THREADS, .depth = 4}};
static const struct tile digits_shared[] = {{.threads = DIGITS_SHARED_THREADS, .depth = DIGITS_SHARED_DEPTH}};

#define TILES(tiles) tiles, COUNT_OF(tiles)

// Between them the scalar rows take every step that cannot be taken apart, on every device.
const struct kernel kernels[] = {
    {"map_scalar",       FAMILY_MAP,      LOADS_SCALAR,  arrange_map,                TILES(map_scalar)},
    {"map_vector",       FAMILY_MAP,      LOADS_VECTOR,  arrange_map,                TILES(map_vector)},
    {"map_texel",        FAMILY_MAP,      LOADS_TEXEL,   arrange_map,                TILES(map_texel)},
    {"map_uniform",      FAMILY_MAP,      LOADS_UNIFORM, arrange_map,                TILES(map_uniform)},
    {"map_long_rows",    FAMILY_MAP,      LOADS_UNIFORM, arrange_map_long_rows,      TILES(map_long_rows)},
    {"map_short_rows",   FAMILY_MAP,      LOADS_UNIFORM, arrange_map_short_rows,     TILES(map_short_rows)},
    {"permute_shared",   FAMILY_PERMUTE,  LOADS_VECTOR,  arrange_permute_shared,     TILES(permute_shared)},
    {"permute_blocks",   FAMILY_PERMUTE,  LOADS_VECTOR,  arrange_small_blocks,       TILES(permute_blocks)},
    {"permute_texel",    FAMILY_PERMUTE,  LOADS_TEXEL,   arrange_permute_registers,  TILES(permute_texel)},
    {"permute_uniform",  FAMILY_PERMUTE,  LOADS_UNIFORM, arrange_permute_registers,  TILES(permute_uniform)},
    {"columns_scalar",   FAMILY_REDUCE,   LOADS_SCALAR,  arrange_reduce_columns,     TILES(columns_scalar)},
    {"columns_vector",   FAMILY_REDUCE,   LOADS_VECTOR,  arrange_reduce_columns,     TILES(columns_vector)},
    {"columns_texel",    FAMILY_REDUCE,   LOADS_TEXEL,   arrange_reduce_columns,     TILES(columns_texel)},
    {"columns_uniform",  FAMILY_REDUCE,   LOADS_UNIFORM, arrange_reduce_columns,     TILES(columns_uniform)},
    {"rows_vector",      FAMILY_REDUCE,   LOADS_VECTOR,  arrange_reduce_rows,        TILES(rows_vector), .can_broadcast = true},
    {"rows_texel",       FAMILY_REDUCE,   LOADS_TEXEL,   arrange_reduce_rows,        TILES(rows_texel), .can_broadcast = true},
    {"rows_uniform",     FAMILY_REDUCE,   LOADS_UNIFORM, arrange_reduce_rows,        TILES(rows_uniform), .can_broadcast = true},
    {"rows_together",    FAMILY_REDUCE,   LOADS_UNIFORM, arrange_rows_together,      TILES(rows_together), .can_broadcast = true},
    {"reduce_blocks",    FAMILY_REDUCE,   LOADS_VECTOR,  arrange_small_blocks,       TILES(reduce_blocks)},
    {"blocks_texel",     FAMILY_BLOCKS,   LOADS_TEXEL,   arrange_blocks_in_lanes,    TILES(blocks_in_lanes)},
    {"blocks_uniform",   FAMILY_BLOCKS,   LOADS_UNIFORM, arrange_blocks_in_lanes,    TILES(blocks_in_lanes)},
    {"contract_shared",  FAMILY_CONTRACT, LOADS_VECTOR,  arrange_contract_shared,    TILES(contract_shared)},
    {"contract_matrices", FAMILY_CONTRACT, LOADS_VECTOR, arrange_contract_matrices,  TILES(contract_matrices), .uses_matrix_units = true},
    {"contract_texel",   FAMILY_CONTRACT, LOADS_TEXEL,   arrange_contract_texel,     TILES(contract_texel)},
    {"contract_uniform", FAMILY_CONTRACT, LOADS_UNIFORM, arrange_contract_uniform,   TILES(contract_uniform)},
    {"contract_dots",    FAMILY_CONTRACT, LOADS_UNIFORM, arrange_contract_dots,      TILES(contract_dots)},
    {"nested_vector",    FAMILY_NESTED,   LOADS_VECTOR,  arrange_nested_rows,        TILES(nested_vector)},
    {"nested_shared",    FAMILY_NESTED,   LOADS_VECTOR,  arrange_nested_shared,      TILES(nested_shared)},
    {"nested_matrices",  FAMILY_NESTED,   LOADS_VECTOR,  arrange_nested_matrices,    TILES(nested_matrices), .uses_matrix_units = true},
    {"nested_texel",     FAMILY_NESTED,   LOADS_TEXEL,   arrange_nested_rows,        TILES(nested_texel)},
    {"nested_uniform",   FAMILY_NESTED,   LOADS_UNIFORM, arrange_nested_rows,        TILES(nested_uniform)},
    {"scan_scalar",      FAMILY_SCAN,     LOADS_SCALAR,  arrange_scan_columns,       TILES(scan_scalar)},
    {"scan_vector",      FAMILY_SCAN,     LOADS_VECTOR,  arrange_scan_columns,       TILES(scan_vector)},
    {"scan_rows",        FAMILY_SCAN,     LOADS_VECTOR,  arrange_scan_rows,          TILES(scan_rows)},
    {"scan_texel",       FAMILY_SCAN,     LOADS_TEXEL,   arrange_scan_columns,       TILES(scan_texel)},
    {"scan_uniform",     FAMILY_SCAN,     LOADS_UNIFORM, arrange_scan_columns,       TILES(scan_uniform)},
    {"scan_lanes",       FAMILY_SCAN,     LOADS_UNIFORM, arrange_scan_rows,          TILES(scan_lanes)},
    {"select_scalar",    FAMILY_SELECT,   LOADS_SCALAR,  arrange_select,             TILES(select_scalar)},
    {"select_vector",    FAMILY_SELECT,   LOADS_VECTOR,  arrange_select,             TILES(select_vector)},
    {"select_uniform",   FAMILY_SELECT,   LOADS_UNIFORM, arrange_select,             TILES(select_uniform)},
    {"segments_scalar",  FAMILY_SEGMENTS, LOADS_SCALAR,  arrange_segments,           TILES(segments_scalar)},
    {"segments_vector",  FAMILY_SEGMENTS, LOADS_VECTOR,  arrange_segments,           TILES(segments_vector)},
    {"segments_texel",   FAMILY_SEGMENTS, LOADS_TEXEL,   arrange_segments,           TILES(segments_texel)},
    {"segments_uniform", FAMILY_SEGMENTS, LOADS_UNIFORM, arrange_segments,           TILES(segments_uniform)},
    {"bins_scalar",      FAMILY_BINS,     LOADS_SCALAR,  arrange_bins,               TILES(bins_scalar)},
    {"bins_uniform",     FAMILY_BINS,     LOADS_UNIFORM, arrange_bins,               TILES(bins_uniform)},
    {"digits_private",   FAMILY_DIGITS,   LOADS_SCALAR,  arrange_digits_private,     TILES(digits_private)},
    {"digits_shared",    FAMILY_DIGITS,   LOADS_VECTOR,  arrange_digits_shared,      TILES(digits_shared)},
};
// clang-format on

const int kernel_count = COUNT_OF(kernels);
