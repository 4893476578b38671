// A cell's values in all the lanes of a workgroup. Most are the same in every lane, or are mere
// copies, and those cost no more than one lane would.
#pragma once

#include "tests/gpu/trace/routine.h"

struct lanes {
    int users;
    struct lanes *next_spare;
    uint64_t each[];
};

struct content {
    bool is_data;
    uint64_t common; // unless there are `lanes`
    struct lanes *lanes;
};

struct lane_pool {
    struct arena arena;
    int count; // of lanes
    struct lanes *spare;
};

static inline uint64_t in_lane(struct content content, int lane)
{
    return content.lanes ? content.lanes->each[lane] : content.common;
}

// Contents are borrowed until a cell takes them.
static inline void cell_take(struct lane_pool *pool, struct content *cell, struct content content)
{
    if (content.lanes)
        content.lanes->users++;
    if (cell->lanes && --cell->lanes->users == 0) {
        cell->lanes->next_spare = pool->spare;
        pool->spare = cell->lanes;
    }
    *cell = content;
}

// With lanes that are yet to be filled. Ends the process when memory runs out.
struct content content_new(struct lane_pool *pool);
// For operands of which at least one has lanes.
struct content content_calculate(struct lane_pool *pool, enum code code, int bits,
                                 struct content left, struct content right);
