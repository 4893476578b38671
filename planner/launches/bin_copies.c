#include "planner/launches/bin_copies.h"

#include "planner/launches/excess.h"
#include "planner/steps/split_scatter.h"
#include "shaders/kernels/arrange.h"

#include <math.h>

enum {
    FEWEST_LISTED = 1 << 13,
    WIDEST_ROW = 16,           // whose elements do not yet share the cost of sorting their cell
    BINS_PER_SORTED_CELL = 12, // that are emptied and combined in the time of sorting it
    // Bins are to take about as much memory as a sort.
    SORTING_BYTES = 16,
    SPARE_BYTES = 4 * MIB,
    TEAMS_PER_CORE = 4,
    CORES_PER_COPY = 2, // at most
};

// Whether the elements lie along a kept axis, and not along what is folded.
static bool lies_in_rows(const struct step *step)
{
    int fastest = fastest_axis(step, step_largest_tensor(step, formula_tensors(&step->body)));
    return fastest >= 0 && !step->axes[fastest].is_folded;
}

// A lane has a row to itself if the elements lie in rows, or if there are many rows with few
// elements to a cell. Otherwise it has a copy of the bins.
static struct bin_copies count_copies(const struct capabilities *capabilities,
                                      const struct step *step)
{
    int64_t lanes = capabilities->subgroup_size, cores = capabilities->compute_units;
    int64_t rows = count_rows(step), wanted = TEAMS_PER_CORE * cores;
    struct bin_copies copies = {longest_axis(step, true), lanes, 1, lies_in_rows(step)};
    int64_t extent = step->axes[copies.axis].extent;
    copies.are_rows_fastest &= rows > lanes / 2;
    if (copies.are_rows_fastest || extent < lanes ||
        (rows >= wanted * lanes && step_size(step, true) < lanes * step_places(step)))
        copies.lanes = 1;
    if (rows * copies.lanes / lanes < wanted)
        copies.cores = smaller(cores, extent / copies.lanes);
    return copies;
}

bool choose_bins(const struct capabilities *capabilities, const struct step *step,
                 const struct kernel *wanted, struct step_parts *parts)
{
    if (!scatter_has_bins(step))
        return false;
    struct bin_copies copies = count_copies(capabilities, step);
    double listed = (double)step_tensor_size(step, step->tensor_count - SCATTER_LISTED_CELLS),
           elements = (double)count_rows(step) * (double)step_size(step, true),
           of_core = (double)step_size(step, false) * (double)copies.lanes;
    double most = fmax(listed * BINS_PER_SORTED_CELL, 2 * elements),
           room = fmin(listed * SORTING_BYTES + SPARE_BYTES, MAX_PARTIAL_BYTES) /
                  type_facts[bin_type(step)].bytes;
    // A sort keeps all cores busy, but takes several times the work.
    int64_t fewest = divide_up(copies.cores, CORES_PER_COPY);
    while (copies.cores > fewest && of_core * (double)copies.cores > fmin(most, room))
        copies.cores--;
    double bins = of_core * (double)copies.cores;
    int rows = find_own_rows(step);
    bool pays = capabilities->kind == VKE_DEVICE_CPU && listed >= FEWEST_LISTED &&
                (elements <= listed * WIDEST_ROW || !lies_in_rows(step)) && bins <= most &&
                (bins <= room || rows >= 0);
    if (wanted && wanted->family >= FAMILY_SEGMENTS ? wanted->family != FAMILY_BINS : !pays)
        return false;
    if (bins > room && rows >= 0)
        split_kept(step, rows, excess_along(step, rows, (int64_t)bins, (int64_t)room).length,
                   parts);
    else
        split_bins(step, copies, parts);
    return true;
}
