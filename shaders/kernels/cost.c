// The cost model that all kernels share.
#include "shaders/kernels/lavapipe/result_view.h"
#include "shaders/kernels/sectors.h"

#include <math.h>

enum {
    SPLIT_FOLD_SIZE = 1024, // about what a fold is split down to, where that fills the device
    INVOCATIONS_PER_GPU_UNIT = 512, // that hide the latency of its loads
};

// Nanoseconds per instruction: about a thousandth of what lavapipe takes to compile one, so that a
// small step gets a small tile.
#define COMPILING_SHARE 100.0

double instruction_cost(const struct launch *launch, const struct rates *rates, double weight)
{
    unsigned uses = 0;
    FOR_EACH_NODE(node, launch->step)
        uses |= type_facts[node->type].uses;
    return weight * rates->instruction * (uses & USES_F64 ? rates->double_scale : 1);
}

// Whether the tensor has neighbours along a folded axis, or a kept one, that span a gap of at most
// `widest` elements.
static bool neighbours_span(const struct step *step, int tensor, bool is_folded, int64_t gap,
                            int64_t widest)
{
    for (const struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++)
        if (axis->is_folded == is_folded && magnitude(axis->strides[tensor]) == 1)
            return gap <= smaller(axis->extent, widest);
    return false;
}

// Whether a fold goes through what lies between the elements of a run, as it does over short rows,
// and the run is short enough for its addresses to stay at hand.
static bool fold_fills_gaps(const struct launch *launch, int tensor, int64_t gap)
{
    enum { WIDEST_GAP = 32 };
    return launch->run <= LONGEST_PICKED_RUN &&
           neighbours_span(launch->step, tensor, true, gap, WIDEST_GAP);
}

// Whether the next few rows go through what lies between the elements of a folded one, as those of
// x, y and z do.
static bool rows_fill_gaps(const struct launch *launch, const struct group *along, int tensor)
{
    enum { WIDEST_GAP = 8 };
    const struct step *step = launch->step;
    int64_t gap = magnitude(along->axes[0].strides[tensor]);
    return along->axes[0].is_folded &&
           gap * type_facts[step->tensors[tensor].type].bytes < CACHE_LINE_BYTES &&
           neighbours_span(step, tensor, false, gap, WIDEST_GAP);
}

// For a strided load where the lanes share a run. Each lane's element is then a plain load, and its
// line is often still in the cache when the group comes to the next element in it.
static double picking_cost(const struct launch *launch, const struct rates *rates,
                           const struct group *along, int tensor, int bytes)
{
    enum { NEAR_CACHES = 2 }; // what a core's second level can spare, over its first
    enum { WAYS_TO_SPARE = 4 };
    const double picked_share = 0.35, near_share = 0.1;
    double lines = 1,
           missed = fmin((double)((magnitude(along->axes[0].strides[tensor]) - 1) * bytes) /
                             CACHE_LINE_BYTES,
                         1);
    // Lines that are a round number of bytes apart compete for a few of the cache's sets.
    int64_t stride = magnitude(along->axes[0].strides[tensor]) * bytes;
    double room =
        (double)larger(smaller(stride & -stride, PAGE_BYTES) / WAYS_TO_SPARE, CACHE_LINE_BYTES);
    if (fold_fills_gaps(launch, tensor, magnitude(along->axes[0].strides[tensor])))
        missed = missed < 1 ? 0 : near_share;
    if (along->lead_turn > 0 || rows_fill_gaps(launch, along, tensor))
        missed *= near_share;
    for (int index = 1; along->lead_turn == 0 && index < along->rank; index++) {
        lines *= (double)along->axes[index - 1].extent;
        if (magnitude(along->axes[index].strides[tensor]) == 1 &&
            lines * room <= NEAR_CACHES * rates->cache_bytes)
            missed *= near_share;
    }
    return rates->load * picked_share + rates->wide_byte * bytes +
           rates->missed_line * fmax(missed, 0);
}

// An element's share of a store that takes two, or four of 16 bits.
static double shared_store_cost(const struct launch *launch, const struct rates *rates)
{
    bool takes_four =
        launch->word_tensors & 1 && type_facts[launch->step->tensors[0].type].bytes == 2;
    return launch->loading->stores != STORES_PAIRS ? 0 : rates->store / (takes_four ? 4 : 2);
}

// The same in a straight launch, which gains little once memory is the limit, or by narrow units.
static double straight_store_cost(const struct launch *launch, const struct rates *rates)
{
    bool gains_little =
        step_bytes(launch->step, 1) > UNCACHED_BYTES || launch->view_unit < SCATTERED_UNIT;
    double share = gains_little ? 0.9 : launch->view_unit < STRAIGHT_UNIT ? 0.6 : 0.4;
    return share * shared_store_cost(launch, rates);
}

// Whether lanes that share a run look up elements of a table that they cannot load together.
static bool is_gathered(const struct launch *launch, const struct group *along, int tensor)
{
    return launch->lanes > 1 && launch->step->tensors[tensor].table_elements > 0 &&
           launch->access[tensor] != RUN_WIDE &&
           (along->axes[0].strides[tensor] != 0 ||
            find_scattered_tables(launch->step, along->axes) >> tensor & 1);
}

// Of moving one element. Lanes that share a run spend on converting 16 bits what they save in
// bytes.
static double moving_cost(const struct launch *launch, const struct rates *rates, int tensor)
{
    const struct type_facts *facts = &type_facts[launch->step->tensors[tensor].type];
    bool converts = launch->lanes > 1 && facts->bytes == 2;
    return rates->wide_byte * (converts ? type_facts[facts->loaded].bytes : facts->bytes);
}

double access_cost(const struct launch *launch, const struct rates *rates,
                   const struct group *along, unsigned tensors)
{
    double cost = 0;
    for (int tensor = 0; tensor < launch->step->tensor_count; tensor++) {
        if (!(tensors >> tensor & 1) || !tensor_has_memory(&launch->step->tensors[tensor]))
            continue;
        int bytes = type_facts[launch->step->tensors[tensor].type].bytes;
        double moving = moving_cost(launch, rates, tensor);
        // The axes that a lead has skipped go through the same lines of the cache.
        int64_t gap =
            along->lead_turn > 0 ? 0 : (magnitude(along->axes[0].strides[tensor]) - 1) * bytes;
        if (rates == vector_loading.rates)
            cost += run_request_cost(launch, rates, along, tensor);
        else if (tensor == 0 && launch->subgroups > 0)
            cost += moving + straight_store_cost(launch, rates);
        else if (is_gathered(launch, along, tensor))
            cost += rates->load + moving;
        else if (launch->access[tensor] == RUN_WIDE)
            cost += moving + (tensor == 0 ? shared_store_cost(launch, rates) : 0);
        else if (launch->access[tensor] == RUN_SHIFTED || launch->access[tensor] == RUN_ALTERNATE)
            cost += 2 * moving;
        else if (launch->access[tensor] == RUN_REPEATED)
            cost += rates->load / (launch->run * launch->lanes);
        else if (tensor > 0 && launch->lanes > 1 && along->width > 1)
            cost += picking_cost(launch, rates, along, tensor, bytes);
        else
            cost += (tensor == 0 ? rates->store : rates->load) + moving +
                    rates->missed_line * (double)smaller(larger(gap, 0), CACHE_LINE_BYTES) /
                        CACHE_LINE_BYTES;
    }
    return cost;
}

static int64_t wave_of(const struct launch *launch, const struct capabilities *capabilities)
{
    if (capabilities->kind == VKE_DEVICE_CPU)
        return capabilities->compute_units;
    int invocations = INVOCATIONS_PER_GPU_UNIT / (launch->keeps_many_totals ? 2 : 1);
    return capabilities->compute_units * divide_up(invocations, launch->threads);
}

void launch_set_cost(struct launch *launch, const struct capabilities *capabilities, double work,
                     int64_t fold_size)
{
    launch->wave = wave_of(launch, capabilities);
    int64_t running =
        saturating_product(launch->workgroups, larger(fold_size / SPLIT_FOLD_SIZE, 1));
    double busy_units =
        capabilities->compute_units * (double)smaller(running, launch->wave) / (double)launch->wave;
    const struct rates *rates = rates_of(capabilities);
    work += (double)launch->workgroups * (rates->workgroup + launch->further_turns * rates->turn);
    launch->cost = work / busy_units;
    launch->wave_cost =
        work / (double)launch->workgroups * (double)launch->wave / capabilities->compute_units;
}

double arrangement_cost(const struct arrangement *arrangement,
                        const struct capabilities *capabilities)
{
    const struct rates *rates = rates_of(capabilities);
    double cost = arrangement->kernel->loads == LOADS_SCALAR ? 0 : rates->specialising;
    for (int index = 0; index < arrangement->launch_count; index++)
        cost += arrangement->launches[index].cost + rates->launch +
                arrangement->launches[index].unrolled * COMPILING_SHARE;
    return cost;
}

double locate_cost(const struct launch *launch, const struct rates *rates,
                   const struct group *group)
{
    enum { INSTRUCTIONS_TO_DIVIDE = 8, INSTRUCTIONS_PER_TENSOR = 2 };
    int per_axis = INSTRUCTIONS_TO_DIVIDE + INSTRUCTIONS_PER_TENSOR * launch->step->tensor_count;
    return rates->instruction * launch->lanes * per_axis * group->padded_rank;
}

double least_tiled_cost(const struct capabilities *capabilities)
{
    return rates_of(capabilities)->specialising + rates_of(capabilities)->launch;
}
