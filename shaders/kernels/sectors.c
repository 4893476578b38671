#include "shaders/kernels/sectors.h"

enum { MAX_COVERED = 2 * GROUP_MAX_RANK, LANE_BYTES = 16 };

struct covered_axis {
    int64_t stride, count; // the stride is in bytes
};

// The axes that a request moves a tensor along, from the fastest.
struct coverage {
    int count;
    struct covered_axis axes[MAX_COVERED];
};

// Adds the first `count` elements of a group, and returns how many it has of those.
static int64_t cover(struct coverage *coverage, const struct group *group, int64_t count,
                     int64_t gap, int tensor, int bytes)
{
    int64_t covered = 1;
    for (int index = 0; index < group->rank && covered < count; index++) {
        int64_t step = index == 0 ? larger(gap, 1) : 1;
        struct covered_axis added = {
            magnitude(group->axes[index].strides[tensor]) * step * bytes,
            smaller(divide_up(count, covered), divide_up(group->axes[index].extent, step))};
        covered *= added.count;
        if (added.stride == 0)
            continue;
        int place = coverage->count++;
        for (; place > 0 && coverage->axes[place - 1].stride > added.stride; place--)
            coverage->axes[place] = coverage->axes[place - 1];
        coverage->axes[place] = added;
    }
    return covered;
}

// The greatest power of two, up to a sector, at whose multiples all runs of this many bytes start.
static int64_t alignment_of(const struct launch *launch, int tensor, int64_t run_bytes)
{
    const struct step_tensor *facts = &launch->step->tensors[tensor];
    int bytes = type_facts[facts->type].bytes;
    int64_t bits = SECTOR_BYTES | (facts->offset | facts->drift) * bytes;
    for (const struct group *group = launch->groups; group < launch->groups + launch->group_count;
         group++)
        for (int index = 0; index < group->rank; index++) {
            int64_t stride = magnitude(group->axes[index].strides[tensor]) * bytes;
            bits |= stride >= run_bytes ? stride : 0;
        }
    return bits & -bits;
}

double request_bytes(const struct launch *launch, int tensor, struct request_shape shape)
{
    int bytes = type_facts[launch->step->tensors[tensor].type].bytes;
    struct coverage coverage;
    coverage.count = 0;
    int64_t covered = cover(&coverage, shape.along, shape.count_along, shape.gap, tensor, bytes);
    if (shape.across)
        covered *=
            cover(&coverage, shape.across, divide_up(shape.count, covered), 0, tensor, bytes);
    int64_t run_bytes = bytes, runs = 1;
    for (const struct covered_axis *axis = coverage.axes; axis < coverage.axes + coverage.count;
         axis++) {
        if (runs == 1 && axis->stride < run_bytes + SECTOR_BYTES - bytes)
            run_bytes += axis->stride * (axis->count - 1);
        else
            runs *= axis->count;
    }
    // On average over where in a sector a run may start.
    int64_t alignment = alignment_of(launch, tensor, run_bytes);
    return (double)(runs * (round_up(run_bytes, alignment) + SECTOR_BYTES - alignment)) /
           (double)covered;
}

double request_cost(const struct launch *launch, const struct rates *rates, int tensor,
                    struct request_shape shape, int each)
{
    return (tensor == 0 ? rates->store : rates->load) / each +
           rates->wide_byte * request_bytes(launch, tensor, shape);
}

double run_request_cost(const struct launch *launch, const struct rates *rates,
                        const struct group *along, int tensor)
{
    enum { INSTRUCTIONS_TO_SHIFT = 12 };
    int64_t lanes = launch->threads_along ? launch->threads_along : vector_loading.warp;
    int bytes = type_facts[launch->step->tensors[tensor].type].bytes, run = launch->run;
    enum run_access access = launch->access[tensor];
    if (access == RUN_STRIDED || access == RUN_REPEATED) {
        struct request_shape shape = {along, NULL, lanes, .gap = smaller(run, along->width)};
        return request_cost(launch, rates, tensor, shape, 1) / (access == RUN_REPEATED ? run : 1);
    }
    // A run of several requests leaves gaps in each.
    int each = (int)smaller(run, LANE_BYTES / bytes);
    double cost =
        request_cost(launch, rates, tensor, (struct request_shape){along, NULL, lanes * run}, each);
    cost *= each < run ? 2 : 1;
    return cost + (access == RUN_SHIFTED) *
                      (rates->load + INSTRUCTIONS_TO_SHIFT * rates->instruction) / each;
}
