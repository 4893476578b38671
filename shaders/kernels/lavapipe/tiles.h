// The part of table.c that is tuned on lavapipe.
#pragma once

#include "shaders/kernels/kernel.h"

// No depth of contract_dots may pass the MOST_VECTORS of lanes.glsl.
// clang-format off
static const struct tile map_texel[] = {{.run = 16, .repeat = 32}, {.run = 4, .repeat = 128}};
static const struct tile map_uniform[] = {{.run = 8, .repeat = 64}, {.run = 2, .repeat = 256}};
// A piece of these has at most `repeat` vectors.
static const struct tile map_long_rows[] = {{.repeat = 32}};
static const struct tile map_short_rows[] = {{.columns = 128, .repeat = 128}};
static const struct tile permute_texel[] = {{.run = 4, .rows = 8, .repeat = 8}};
static const struct tile permute_uniform[] = {{.run = 2, .rows = 8, .repeat = 8}};
static const struct tile columns_texel[] = {{.run = 32, .depth = 2, .bytes = 4}, {.run = 16, .depth = 4}, {.run = 4}};
static const struct tile columns_uniform[] = {
    {.run = 8, .depth = 8},
    {.run = 32, .depth = 8, .bytes = 4},
    {.run = 4, .depth = 16},
    {.run = 2, .depth = 16},
    {.run = 1, .depth = 16},
    {.run = 2, .depth = 4},
    {.run = 2, .depth = 32}, // for short rows, which it takes whole
    {.run = 64, .depth = 4, .bytes = 4}, // for narrow elements
    {.run = 1},
};
static const struct tile rows_texel[] = {{.run = 16}, {.run = 4}};
static const struct tile rows_uniform[] = {{.run = 16}, {.run = 8}, {.run = 4}, {.run = 2}, {.run = 1}};
static const struct tile rows_together[] = {{.run = 16}}; // at most
// A block has at most `columns` results, `depth` terms in each, and `repeat` terms in all.
static const struct tile blocks_in_lanes[] = {{.columns = 36, .depth = 32, .repeat = 288}};
static const struct tile contract_texel[] = {
    {.rows = 32, .run = 4, .depth = 8, .bytes = 4},
    {.rows = 16, .run = 4, .depth = 8, .bytes = 8},
    {.rows = 8, .run = 4, .depth = 4, .speed = 0.8},
    {.rows = 8, .run = 4, .depth = 1, .speed = 0.6},
};
// `depth` is the most that is unrolled. A tile's totals must stay in registers, which the first six
// do only where there are 32 of them. Tiles of 8 rows by two or three vectors are slower even there.
static const struct tile contract_uniform[] = {
    {.rows = 4, .run = 4, .depth = 64, .bytes = 4},
    {.rows = 4, .run = 4, .depth = 64, .bytes = 8},
    {.rows = 6, .run = 2, .depth = 64, .bytes = 8},
    {.rows = 4, .run = 3, .depth = 64, .bytes = 8},
    {.rows = 4, .run = 2, .depth = 64, .bytes = 8},
    {.rows = 4, .run = 2, .depth = 32, .bytes = 16},
    {.rows = 6, .run = 2, .depth = 64, .bytes = 4},
    {.rows = 4, .run = 3, .depth = 64, .bytes = 4},
    {.rows = 4, .run = 2, .depth = 64, .bytes = 4},
    {.rows = 2, .run = 4, .depth = 64, .bytes = 4},
    {.rows = 8, .run = 1, .depth = 32, .bytes = 4},
    {.rows = 6, .run = 1, .depth = 64, .bytes = 8},
    {.rows = 4, .run = 1, .depth = 32, .bytes = 8},
    {.rows = 3, .run = 1, .depth = 32, .bytes = 16},
    {.rows = 2, .run = 1, .depth = 32, .bytes = 16},
    {.rows = 4, .run = 1, .depth = 8},
};
static const struct tile contract_dots[] = {{.rows = 2, .columns = 4, .run = 1, .depth = 32, .bytes = 4}, {.rows = 2, .columns = 2, .run = 1, .depth = 8}};
static const struct tile nested_texel[] = {{.run = 8, .depth = 2}, {.run = 4, .depth = 1}};
static const struct tile nested_uniform[] = {
    {.run = 4, .depth = 4},
    {.run = 2, .depth = 4},
    {.run = 1, .depth = 4, .bytes = 8},
    {.run = 1, .depth = 1, .speed = 0.4},
};
static const struct tile scan_texel[] = {{.run = 4, .depth = 2}};
static const struct tile scan_uniform[] = {{.run = 8, .depth = 2}, {.run = 1, .depth = 8}};
static const struct tile scan_lanes[] = {{.run = 8}, {.run = 2}};
static const struct tile select_uniform[] = {{.run = 1, .depth = 16}};
static const struct tile segments_texel[] = {{.run = 4, .depth = 4}};
static const struct tile segments_uniform[] = {{.run = 8, .depth = 4}, {.run = 4, .depth = 8}, {.run = 1, .depth = 16}};
static const struct tile bins_uniform[] = {{.run = 1, .depth = 4}};
// clang-format on
