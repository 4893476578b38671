// Estimates what a nest of loops over a launch's groups costs in a CPU's caches. The largest inner
// part of the nest whose data fits a cache is taken to fetch each of its lines once.
#pragma once

#include "shaders/kernels/arrange.h"

enum { NEST_MAX_LOOPS = 3 };

struct nest {
    int64_t counts[LAUNCH_MAX_GROUPS]; // the elements of each group that the innermost part covers
    // From the inside out. Each widens one group's count, and one that ends at 0 does nothing.
    struct {
        int group;
        int64_t end;
    } loops[NEST_MAX_LOOPS];
    unsigned tensors;
    // For a tensor that is packed, the group of its lines. It is as large as what is covered.
    int lines_of[STEP_MAX_TENSORS];
};

enum { MAX_REACHED_AXES = STEP_MAX_AXES + 2 };

struct reached_axis {
    int64_t stride, count; // the stride is in bytes
};

// Lists the axes of the lines that the innermost part reaches in a tensor, and returns how many
// those are. The first goes along a run of neighbouring lines, and the others from run to run.
int list_lines(const struct launch *launch, const struct nest *nest, int tensor, int64_t line_bytes,
               struct reached_axis *lines);
// Nanoseconds on one compute unit, for the whole launch.
double traffic_cost(const struct launch *launch, struct nest nest);
// Nanoseconds for one turn of the innermost part, whose stores push one another out of the first
// cache where they are a multiple of its period apart.
double crowded_store_cost(const struct launch *launch, const struct nest *nest);
