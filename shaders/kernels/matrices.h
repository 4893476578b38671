// What the kernels for matrix units share, as their templates share matrices.glsl.
#pragma once

#include "shaders/kernels/contract_blocks.h"

enum {
    CHUNK = 8, // elements of 16 bits in 16 bytes
    CHUNK_BYTES = 16,
    MATRIX_UNIT_GAIN = 6, // over f32 arithmetic: low, as underestimates could wake the watchdog
};

static inline bool matrices_take(const struct capabilities *capabilities, enum value_type type)
{
    return type == TYPE_F16 || (type == TYPE_BF16 && capabilities->matrix_takes_bf16);
}

// Of the arithmetic, relative to the best that plain registers do.
static inline double matrices_speed(const struct capabilities *capabilities,
                                    const struct tile *tile)
{
    return tile_speed(tile) * (capabilities->matrix_is_slow ? 1 : MATRIX_UNIT_GAIN);
}

// Whether a fold sums, in f32, the product of two nodes of these kinds, in either order.
bool sums_plain_products(enum reduction_id fold, const struct formula *body, enum node_kind one,
                         enum node_kind other);
// Sets the access of a tensor that is fetched along a group, and returns the chunks that a slice of
// `line` elements that way and `lines` the other takes in the pool.
int matrices_choose_fetch(struct launch *launch, int tensor, const struct group *along, int line,
                          int lines);
// The same for both operands of a block.
int matrices_choose_fetches(struct launch *launch, struct block block);
// Gives the macros of matrices.glsl, once every fetch is chosen.
void matrices_define(struct launch *launch, const struct capabilities *capabilities,
                     struct block block, int pool_chunks);
