#include "shaders/kernels/lavapipe/fetch.h"

enum { NEAR_LINES = 4, FAR_LINES = 8 }; // of a block, along one axis and along another
enum { LEAST_RANK = 3 };                // so that parts of other sizes share a shader

// Gives so many of an axis's positions to the block, and returns the stride between those.
static int64_t take_into_block(struct reached_axis *axis, int count)
{
    int64_t stride = axis->stride;
    *axis = (struct reached_axis){stride * count, divide_up(axis->count, count)};
    return stride;
}

void launch_add_fetch(struct launch *launch, const struct nest *part, int tensor)
{
    launch_define(launch, "FETCHED", tensor);
    if (tensor == 0)
        return;
    launch_define(launch, "FETCHED_NEAR", NEAR_LINES);
    launch_define(launch, "FETCHED_FAR", FAR_LINES);
    struct reached_axis lines[MAX_REACHED_AXES];
    int rank = list_lines(launch, part, tensor, CACHE_LINE_BYTES, lines);
    int near = rank > 1 && 2 * lines[0].count <= NEAR_LINES;
    // A block loads all its lines, even where it overhangs a short axis.
    int far = near + 1;
    while (far < rank && 2 * lines[far].count <= FAR_LINES)
        far++;
    far = far < rank ? far : near;
    int64_t bytes = type_facts[launch->step->tensors[tensor].type].bytes,
            last = launch_reach(launch, tensor).high - launch->step->tensors[tensor].offset;
    int64_t near_stride = take_into_block(&lines[near], NEAR_LINES) / bytes,
            far_stride = take_into_block(&lines[far], FAR_LINES) / bytes;
    struct group *blocks = launch_add_group(launch);
    blocks->is_virtual = true;
    blocks->axes[blocks->rank++] = (struct step_axis){1, {near_stride, far_stride, last, bytes}};
    for (const struct reached_axis *axis = lines; axis < lines + rank; axis++)
        if (axis->count > 1)
            blocks->axes[blocks->rank++] = (struct step_axis){axis->count, {axis->stride / bytes}};
    group_close(blocks);
    blocks->padded_rank = (int)larger(blocks->padded_rank, LEAST_RANK);
}
