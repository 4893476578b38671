// Arranges a step for reduce_columns.comp or reduce_rows.comp.
#include "shaders/kernels/arrange.h"

#include <math.h>

// An accumulator takes at most BLOCKS blocks of about BLOCK elements; longer folds take several
// passes. Summing equal numbers is the worst common case, and in f32 this keeps it within 5e-7 per
// pass.
enum { BLOCK = 16, BLOCKS = 32 };

// The share of a load's cost that finding its element in the cache saves.
#define CACHE_SAVING 0.75

// Those that a step's broadcast reads or writes.
static unsigned broadcast_tensors(const struct step *step)
{
    return step->kind == STEP_BROADCAST ? 1U | formula_tensors(&step->broadcast) : 0;
}

static int depth_of(const struct arrangement *arrangement)
{
    return (int)larger(arrangement->tile->depth, 1);
}

// Starts the launch that both templates take: the kept axes, then the folded ones, both in the
// order of the largest input. Returns null if the formula is too long to unroll.
static struct launch *start(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement, const char *template_name)
{
    struct launch *launch = arrangement_add(arrangement, step, capabilities, template_name);
    int weight =
        arrangement->weights.body + arrangement->weights.finish + arrangement->weights.broadcast;
    int unrolled = launch->run * depth_of(arrangement);
    if (unrolled > 1 && weight * unrolled > rates_of(capabilities)->code_limit)
        return NULL;
    int input = largest_tensor(step, launch->early_tensors);
    launch_add_axes(launch, step, false, input);
    launch_add_axes(launch, step, true, input);
    launch_define(launch, "DEPTH", depth_of(arrangement));
    return launch;
}

// For one team to fold one run along `along`.
static double run_cost(const struct launch *launch, const struct rates *rates,
                       const struct group *along)
{
    double element = access_cost(launch, rates, along, launch->early_tensors) +
                     instruction_cost(launch, rates, launch->weights.body);
    return (double)along->width * element + locate_cost(launch, rates, &launch->groups[1]);
}

static double finish_cost(const struct launch *launch, const struct rates *rates)
{
    unsigned others = launch->early_tensors | broadcast_tensors(launch->step);
    return access_cost(launch, rates, &launch->groups[0], ~others) +
           instruction_cost(launch, rates, launch->weights.finish);
}

// The inputs of the broadcast that the body has just read.
static unsigned reread_tensors(const struct launch *launch)
{
    unsigned tensors = 0;
    for (int body = 1; launch->early_tensors >> body & 1; body++)
        for (int tensor = 1; tensor < launch->step->tensor_count; tensor++)
            if (launch->step->tensors[tensor].storage == launch->step->tensors[body].storage &&
                launch->step->tensors[tensor].offset == launch->step->tensors[body].offset)
                tensors |= 1U << tensor;
    return tensors & broadcast_tensors(launch->step);
}

// For one team to write one run of a row. More threads to a row mean fewer rows under way at once,
// and so more of each in the cache.
static double broadcast_cost(const struct launch *launch, const struct rates *rates)
{
    const struct group *folded = &launch->groups[1];
    double row_bytes = (double)group_size(folded) * type_facts[launch->step->tensors[0].type].bytes;
    double cached = fmin(launch->threads * rates->cache_bytes / row_bytes, 1);
    double element =
        access_cost(launch, rates, folded, broadcast_tensors(launch->step)) -
        access_cost(launch, rates, folded, reread_tensors(launch)) * cached * CACHE_SAVING +
        instruction_cost(launch, rates, launch->weights.broadcast);
    return (double)folded->width * element + locate_cost(launch, rates, folded);
}

bool arrange_reduce_columns(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    struct launch *launch = start(step, capabilities, arrangement, "reduce_columns.comp");
    if (!launch)
        return false;
    struct group *kept = &launch->groups[0];
    kept->width = (int64_t)launch->lanes * launch->run;
    launch_choose_access(launch, kept, ALL_TENSORS);
    launch_define(launch, "BLOCK", BLOCK);

    int64_t teams = launch->threads / launch->lanes, fold_size = group_size(&launch->groups[1]);
    launch->workgroups = divide_up(group_pieces(kept), teams);
    arrangement->fold_limit = (int64_t)BLOCK * BLOCKS;
    // The parts of a split fold fill the teams that the outputs alone would leave idle.
    int64_t parts = divide_up(fold_size, arrangement->fold_limit);
    double pieces = (double)round_up(group_pieces(kept) * parts, teams) / (double)parts;
    double piece =
        (double)round_up(fold_size, depth_of(arrangement)) * run_cost(launch, rates, kept) +
        (double)kept->width * finish_cost(launch, rates);
    // On a GPU this fold is split into far shorter parts than other kernels' are.
    launch_set_cost(launch, capabilities, pieces * piece,
                    fold_size * (launch->loading == &vector_loading ? BLOCK : 1));
    return true;
}

bool arrange_reduce_rows(const struct step *step, const struct capabilities *capabilities,
                         struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    struct launch *launch = start(step, capabilities, arrangement, "reduce_rows.comp");
    if (!launch)
        return false;
    struct group *folded = &launch->groups[1];
    folded->width = (int64_t)launch->lanes * launch->run;
    bool broadcasts = step->kind == STEP_BROADCAST;
    launch_choose_access(launch, folded, launch->early_tensors | broadcast_tensors(step));
    launch_define(launch, "SHUFFLES",
                  capabilities->subgroup_shuffle && capabilities->full_subgroups &&
                      launch->threads % capabilities->subgroup_size == 0);
    launch_define(launch, "ONE_SUBGROUP", arrangement->tile->threads == 0);
    launch_define(launch, "BROADCASTS", broadcasts);

    int64_t teams = launch->threads / launch->lanes, fold_size = group_size(folded);
    launch->workgroups = group_size(&launch->groups[0]);
    int64_t block = teams * depth_of(arrangement);
    arrangement->fold_limit = block * BLOCKS * smaller(folded->width, folded->axes[0].extent);
    double combining = launch->threads * (finish_cost(launch, rates) + rates->load);
    double row = (double)round_up(group_pieces(folded), block) * run_cost(launch, rates, folded) /
                 tile_speed(arrangement->tile);
    if (broadcasts)
        row += (double)round_up(group_pieces(folded), teams) * broadcast_cost(launch, rates);
    launch_set_cost(launch, capabilities, (double)launch->workgroups * (row + combining),
                    broadcasts ? 0 : fold_size);
    return true;
}
