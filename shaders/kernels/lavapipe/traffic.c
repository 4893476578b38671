#include "shaders/kernels/lavapipe/traffic.h"

#include <math.h>

// Of a typical core. The prices are nanoseconds, fitted to the benchmark: for each line that is
// missed, and beyond that for each run of them that is read or written, whose start no prefetcher
// foresees.
static const struct cache {
    int64_t line_bytes, lines;
    int64_t period; // addresses this far apart compete for the same few lines
    double line, read, written;
    bool ignores_result;
} caches[] = {
    {CACHE_LINE_BYTES, 512, PAGE_BYTES, 0.1, 1.2, 0.8},
    {CACHE_LINE_BYTES, 4096, CACHE_LINE_BYTES, 1.2, 1.8, 2},
    // The same cache, for what is read again: rows that are whole pages apart share a few sets.
    {CACHE_LINE_BYTES, 4096, PAGE_BYTES, 0, 1.2, .ignores_result = true},
    {PAGE_BYTES, 1536, PAGE_BYTES, 3, 6, 12}, // the translations of pages
};

struct footprint {
    double runs, lines;
    double pressure; // the lines, each counted as often as it crowds others out
};

// Lists the axes that the nest's innermost part moves a tensor along, from the fastest.
static int list_axes(const struct launch *launch, const struct nest *nest, int tensor,
                     struct reached_axis *axes)
{
    int count = 0, bytes = type_facts[launch->step->tensors[tensor].type].bytes;
    for (int index = 0; index < launch->group_count; index++) {
        const struct group *group = &launch->groups[index];
        int64_t left = nest->counts[index];
        for (const struct step_axis *axis = group->axes;
             left > 1 && axis < group->axes + group->rank; left = divide_up(left, axis++->extent)) {
            struct reached_axis added = {magnitude(axis->strides[tensor]) * bytes,
                                         smaller(left, axis->extent)};
            int place = count;
            for (; added.stride > 0 && place > 0 && axes[place - 1].stride > added.stride; place--)
                axes[place] = axes[place - 1];
            axes[place] = added;
            count += added.stride > 0;
        }
    }
    return count;
}

int list_lines(const struct launch *launch, const struct nest *nest, int tensor, int64_t line_bytes,
               struct reached_axis *lines)
{
    int count = list_axes(launch, nest, tensor, lines + 1), rank = 1;
    int64_t run = type_facts[launch->step->tensors[tensor].type].bytes;
    bool is_packed = launch->step->tensors[tensor].panel_elements > 0;
    run *= is_packed ? nest->counts[nest->lines_of[tensor]] : 1;
    for (const struct reached_axis *axis = lines + 1; axis <= lines + count; axis++) {
        if (is_packed)
            run *= axis->count;
        else if (axis->stride <= run + line_bytes / 2)
            run += axis->stride * (axis->count - 1);
        else
            lines[rank++] = *axis;
    }
    lines[0] = (struct reached_axis){line_bytes, divide_up(run, line_bytes)};
    return rank;
}

static struct footprint footprint_of(const struct launch *launch, const struct nest *nest,
                                     int tensor, const struct cache *cache)
{
    struct reached_axis axes[MAX_REACHED_AXES];
    int rank = list_lines(launch, nest, tensor, cache->line_bytes, axes);
    double runs = 1;
    int64_t alignment = cache->period;
    for (const struct reached_axis *axis = axes + 1; axis < axes + rank; axis++) {
        runs *= (double)axis->count;
        alignment = smaller(alignment, axis->stride & -axis->stride);
    }
    double lines = runs * (double)axes[0].count;
    return (struct footprint){
        runs, lines,
        runs > 1 ? fmax(lines, runs * (double)alignment / (double)cache->line_bytes) : lines};
}

static bool fits(const struct launch *launch, const struct nest *nest, const struct cache *cache)
{
    double pressure = 0;
    for (int tensor = 0; tensor < launch->step->tensor_count; tensor++)
        if (nest->tensors >> tensor & 1)
            pressure += footprint_of(launch, nest, tensor, cache).pressure;
    return pressure <= (double)cache->lines;
}

static double cache_cost(const struct launch *launch, struct nest nest, const struct cache *cache)
{
    nest.tensors &= cache->ignores_result ? ~1U : ~0U;
    // While one turn of a loop fits, all its turns share what they have in common.
    for (int loop = 0; loop < NEST_MAX_LOOPS && fits(launch, &nest, cache); loop++) {
        int64_t *count = &nest.counts[nest.loops[loop].group], end = nest.loops[loop].end;
        while (*count < end && fits(launch, &nest, cache))
            *count = smaller(4 * *count, end);
    }
    double times = 1, cost = 0;
    for (int group = 0; group < launch->group_count; group++)
        if (!launch->groups[group].is_virtual)
            times *= fmax((double)group_size(&launch->groups[group]) /
                              (double)larger(nest.counts[group], 1),
                          1);
    for (int tensor = 0; tensor < launch->step->tensor_count; tensor++) {
        if (!(nest.tensors >> tensor & 1))
            continue;
        struct footprint footprint = footprint_of(launch, &nest, tensor, cache);
        cost += footprint.lines * cache->line +
                footprint.runs * (tensor == 0 ? cache->written : cache->read);
    }
    return times * cost;
}

double traffic_cost(const struct launch *launch, struct nest nest)
{
    double cost = 0;
    for (const struct cache *cache = caches; cache < caches + COUNT_OF(caches); cache++)
        cost += cache_cost(launch, nest, cache);
    return cost;
}

double crowded_store_cost(const struct launch *launch, const struct nest *nest)
{
    const double crowding_line = 0.2;
    return footprint_of(launch, nest, 0, caches).pressure * crowding_line;
}
